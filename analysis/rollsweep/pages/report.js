// Adds the controls and the plots to each sweep's section.

const ALL = "all";
const NONE = "none";

// Options are pairs of a value and its text, or just texts.
function fill(select, options, chosen) {
  select.replaceChildren(...options.map((option) =>
    (Array.isArray(option) ? new Option(option[1], option[0]) : new Option(option, option))));
  select.value = chosen;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

function addSelect(parent, name, options, chosen) {
  const label = parent.appendChild(document.createElement("label"));
  label.append(name);
  const select = label.appendChild(document.createElement("select"));
  select.name = name;
  fill(select, options, chosen);
  return select;
}

function setUpMap(section, cube) {
  const controls = section.querySelector(".controls");
  const varied = cube.parameters.filter((parameter) => parameter.values.length > 1);
  const numbers = varied.filter((p) =>
    p.name !== SAMPLE && !p.derived && typeof p.values[0] !== "string");
  const onGrid = numbers.filter((parameter) => !parameter.sampled);
  const first = [onGrid, numbers, varied, []].find((some, i) => some.length || i === 3);
  const names = varied.map((parameter) => parameter.name);

  const result = addSelect(controls, "result", Object.keys(cube.results), cube.mainResult);
  const x = addSelect(controls, "x", [...names, NONE], first[0]?.name ?? NONE);
  const y = addSelect(controls, "y", [...names, NONE], first[1]?.name ?? NONE);
  const slices = varied.filter((p) => !p.sampled && !p.derived).map((parameter) => [
    parameter,
    addSelect(controls, parameter.name,
      [ALL, ...parameter.values.map((value, i) => [i, text(value, 6)])], ALL),
  ]);
  const reduction = addSelect(controls, "reduction", [], "");
  const scale = addSelect(controls, "scale", ["linear", "log"], "linear");

  function resultChanged() {
    const chosen = cube.results[result.value];
    const options = cube.reductions(chosen);
    fill(reduction, options,
      options.find((how) => how.startsWith(SHARE)) ?? chosen.reduction.replace("max", "maximum"));
    scale.value = chosen.error ? "log" : "linear";
  }

  function draw() {
    const axes = [...new Set([x.value, y.value])].flatMap((name) =>
      varied.filter((parameter) => parameter.name === name));
    const fixed = [];
    const reduced = [];
    const spanned = new Set(axes.flatMap((shown) => shown.axes));
    for (const [parameter, select] of slices) {
      const [a] = parameter.axes;
      select.parentNode.hidden = axes.some((shown) => !shown.sampled && shown.axes[0] === a);
      if (select.parentNode.hidden) continue;
      if (select.value !== ALL) fixed.push([a, Number(select.value)]);
      else if (!spanned.has(a)) reduced.push(parameter.name);
    }
    const sliced = cube.slice(fixed);
    const places = sliced.filter((place) => axes.every((p) => cube.valueOf(p, place) !== null));
    const distinct = (of) => new Set(places.map((place) => of(place).join())).size;
    const repeats = axes.some((shown) => shown.sampled || shown.derived) &&
      distinct((place) => [...spanned].map((a) => cube.position(place, a))) >
      distinct((place) => axes.map((shown) => cube.valueOf(shown, place)));
    if (repeats) reduced.push(`the ${axes.some((p) => p.derived) ? "cases" : "samples"} at each point`);
    const chosen = cube.results[result.value];
    if (chosen.pooled) reduced.push(`${cube.members.toLocaleString("en")} samples`);
    reduction.parentNode.hidden = reduced.length === 0;
    const how = reduced.length ? reduction.value : "maximum";
    const share = shareOf(how);
    const name = share === null ? result.value : `${SHARE}${result.value} = ${share}`;
    const cells = drawMap(section.querySelector(".map"), cube, {
      axes, name, places, result: chosen, log: scale.value === "log",
      label: share === null ? chosen.label : name, how,
    });
    const lost = sliced.length - places.length;
    const remarks = (chosen.about ? ` The threshold is ${chosen.about}.` : "") +
      (cells.some((cell) => cell.interval) ? " Hover for the 95% intervals." : "") +
      (lost ? ` Not shown: ${lost} without a place on these axes.` : "");
    section.querySelector(".explanation").textContent = (reduced.length
      ? `Shown: the ${share === null ? `${how} of ` : ""}${name} among the ok ` +
        `${cube.members && !chosen.pooled ? "grid points" : "cases"} that have one, ` +
        `over ${reduced.join(", ")}.` +
        (["mean", "standard deviation"].includes(how) && !chosen.pooled && chosen.values.includes(Infinity)
          ? " A cell is infinite if any of its cases is." : "")
      : "") + remarks;
  }

  controls.addEventListener("change", (event) => {
    if (event.target === result) resultChanged();
    draw();
  });
  resultChanged();
  draw();
}

function drawHistogram(plot, { counts, edges, zeros, counted, open }) {
  if (counts.length === 0) return;
  const title = `largest relative energy error${zeros ? ` (and ${zeros} at exactly 0)` : ""}` +
    (open ? " (the first bin also has all that are smaller)" : "");
  Plotly.newPlot(plot, [{
    x: counts.flatMap((_, i) => [edges[i], edges[i + 1]]), y: counts.flatMap((n) => [n, n]),
    mode: "lines", fill: "tozeroy", line: { color: "#0072b2", width: 1 }, hoverinfo: "x+y",
  }], {
    font: FONT, height: 230, margin: { t: 25, b: 45, l: 60, r: 10 },
    xaxis: axis(title, { type: "log", hoverformat: ".2e" }),
    yaxis: axis(`number of ${counted.replace(", ", ",<br>")}`, { rangemode: "tozero" }),
  }, PLOT_OPTIONS);
}

function drawTrace(plot, trace) {
  Plotly.newPlot(plot, [{ x: trace.time, y: trace.energy_error, mode: "lines" }], {
    font: FONT, height: 260, margin: { t: 25, b: 45, r: 10 }, xaxis: axis("time (s)"),
    yaxis: axis(`energy error of case ${trace.case}`),
  }, PLOT_OPTIONS);
}

document.querySelectorAll("section").forEach((section, number) => {
  const sweep = DATA.sweeps[number];
  drawHistogram(section.querySelector(".histogram"), sweep.histogram);
  if (sweep.mainResult in sweep.results) {
    setUpMap(section, new (sweep.members ? MemberCube : Cube)(sweep));
  }
  if (sweep.trace) drawTrace(section.querySelector(".worst-error"), sweep.trace);
});
