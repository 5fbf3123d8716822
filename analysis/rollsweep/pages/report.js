// Adds the plots to each sweep's section, and keeps the page at what its address says.

function drawHistogram(parent, { name, histogram: { counts, edges, zeros, counted: what, open } }) {
  if (counts.length === 0) return;
  const title = `largest relative energy error${zeros ? ` (and ${zeros} at exactly 0)` : ""}` +
    (open ? "<br>(the first bin also has all that are smaller)" : "");
  new Figure(parent, "").show(() => ({
    data: [{ x: counts.flatMap((_, i) => [edges[i], edges[i + 1]]), y: counts.flatMap((n) => [n, n]),
             mode: "lines", fill: "tozeroy", line: { color: DATA.palette[0], width: 1 }, hoverinfo: "x+y" }],
    layout: { xaxis: axis(title, { type: "log", hoverformat: ".2e" }),
              yaxis: axis(`number of ${what.replace(", ", ",<br>")}`, { rangemode: "tozero" }) },
  }), [name, "energy errors"]);
}

// A band is drawn as its outline, there and back.
function curveTrace(time, { name, low, high }, i) {
  const there = (first, back) => [...first, ...(high ? [...back].reverse() : [])];
  return { name: literal(name), x: there(time, time), y: there(low, high), mode: "lines",
           fill: high ? "toself" : "none", hoveron: "points",
           line: { color: DATA.palette[i % DATA.palette.length], width: 1.3 } };
}

function drawTraces(parent, { name, trace }) {
  const banded = trace.frames > trace.time.length
    ? `Bands span the smallest and largest values of ${counted(trace.frames)} frames.` : "";
  for (const [textContent, className] of [[trace.warning, "notice"], [banded, "caption"]]) {
    if (textContent) parent.before(add(parent, "p", { textContent, className }));
  }
  // All have their places before any is drawn, since each takes its width from the others.
  const figures = trace.plots.map(() => new Figure(add(parent, "div"), ""));
  trace.plots.forEach((plot, i) => figures[i].show(() => ({
    data: plot.curves.map((curve, place) => curveTrace(trace.time, curve, place)),
    layout: { xaxis: axis("time (s)"), legend: { orientation: "h", y: 1, yanchor: "bottom" },
              yaxis: axis(literal(plot.label + (figures.length > 1 ? "" : ` of case ${trace.case}`))) },
  }), [name, `case ${trace.case}`, plot.name], `${trace.warning} ${banded}`));
}

function linkCases(section, explorer) {
  for (const cell of section.querySelectorAll(":is(.worst, .failed) td:first-child")) {
    const words = cell.textContent;
    cell.replaceChildren();
    addButton(cell, words, () => {
      explorer.change({ case: words.split(" ")[0] });
      explorer.panel.focus();
    }, { className: "link" });
  }
}

// Gives the section's Explorer, if it has a map.
function setUpSection(section, data) {
  if (data.histogram) drawHistogram(section.querySelector(".histogram"), data);
  if (data.trace) drawTraces(section.querySelector(".worst-error, .trajectory"), data);
  const sweep = data.results && new Sweep(data);
  if (!sweep?.names.length) return undefined;
  const explorer = new Explorer(section.querySelector(".explorer"), sweep);
  linkCases(section, explorer);
  return explorer;
}

// Each of these two gives a function that shows the states of an address.
async function showAll(main, sweeps) {
  const explorers = (await Promise.all(sweeps.map(withColumns)))
    .map((data, i) => setUpSection(main.children[i], data));
  return (states) => explorers.forEach((explorer) => explorer?.show(states.get(explorer.sweep.name) ?? {}));
}

function showOneAtATime(main, sweeps, follow) {
  const [controls, place] = [add(main, "div", { className: "controls" }), add(main, "div")];
  let [shown, explorer] = [];
  return async (states) => {
    const sweep = sweeps.find(({ name }) => name === [...states.keys()][0]) ?? sweeps[0];
    showControls(controls, [{ key: "sweep", options: sweeps.map(({ name }) => name), value: sweep.name }],
      (_, name) => {
        writeAddress(name, readAddress().get(name) ?? {});
        follow();
      });
    if (sweep !== shown) {
      const data = await withColumns(sweep);
      place.querySelectorAll(".chart").forEach((plot) => Plotly.purge(plot));
      place.innerHTML = sweep.html;
      [shown, explorer] = [sweep, setUpSection(place.firstChild, data)];
    }
    explorer?.show(states.get(sweep.name) ?? {});
  };
}

async function start(main) {
  const sweeps = await readSweeps();
  let work = Promise.resolve();
  function follow() {
    main.ariaBusy = true;
    const mine = work = work.then(() => show(readAddress())).catch(reportError).then(() => {
      if (work === mine) main.ariaBusy = false;
    });
    return mine;
  }
  const show = sweeps[0].html ? showOneAtATime(main, sweeps, follow) : await showAll(main, sweeps);
  addEventListener("popstate", follow);
  await follow();
  const [linked] = readAddress().keys();
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    [...main.querySelectorAll("section")].find((section) => section.firstChild.textContent === linked)
      ?.querySelector(".explorer")?.scrollIntoView();
  }
}

start(document.querySelector("main")).catch((error) => {
  document.querySelector("main").ariaBusy = false;
  document.querySelector("h1").after(add(document.body, "p", {
    className: "notice", textContent: `This browser cannot show the plots: ${error.message}` }));
  reportError(error);
});
