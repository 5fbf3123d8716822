// Turns what an address asks for into a view that the page can show exactly, and into its cells.

const ALL = "all";
const NONE = "none";
const SLICE = "at."; // before a parameter's name, which may well be x or result
const MOST_SLICES = 5000;
const MOST_POINTS = 10000;

class Sweep {
  constructor(data) {
    const Kind = data.members ? MemberCube : Cube;
    Object.assign(this, data, {
      cases: data.cases && new Kind(this, data.cases), listed: data.listed && new Kind(this, data.listed),
      groups: data.groups && new GroupCube(this, data.groups),
      grid: (data.grid ?? []).map((parameter) => new Parameter(parameter)),
    });
  }

  get names() { return Object.keys(this.results).filter((name) => this.source(name).has(name)); }

  source(name) { return this.cases?.has(name) || !this.groups ? this.cases : this.groups; }

  // Without all cases, a parameter that the groups do not tell apart can still place single cases.
  axesFor(name) {
    const own = this.source(name).parameters.filter((parameter) => parameter.values.length > 1);
    if (this.source(name) !== this.groups) return own;
    return [...own, ...this.listed.parameters.filter((parameter) => parameter.order.distinct.length > 1
      && !this.groups.parameters.some((other) => other.name === parameter.name))];
  }
}

const oneOf = (options, wanted, otherwise) => (options.includes(wanted) ? wanted : otherwise);

// `choose` takes a key, its options and its usual value, and gives the one that holds.
function chooseAxes(sweep, name, choose) {
  const varied = sweep.axesFor(name);
  const numbers = varied.filter((p) => p.name !== SAMPLE && !p.derived && !p.words);
  const first = [numbers.filter((p) => !p.sampled), numbers, varied].find((some) => some.length) ?? [];
  const options = [...varied.map((parameter) => parameter.name), NONE];
  const names = [...new Set(["x", "y"].map((key, i) => choose(key, options, first[i]?.name ?? NONE)))];
  const among = (cube) => names.flatMap((each) => cube.parameters.filter((p) => p.name === each));
  const single = varied.some((p) => names.includes(p.name) && sweep.listed?.parameters.includes(p));
  const cube = single ? sweep.listed : sweep.source(name);
  return { cube, axes: among(cube), single };
}

function chooseSlice({ cube, axes }, choose) {
  const spanned = new Set(axes.flatMap((shown) => shown.axes));
  const [fixed, slice, over] = [[], [], [...cube.merged ?? []]];
  for (const parameter of cube.parameters.filter((p) => p.values.length > 1 && !p.sampled && !p.derived)) {
    const [a] = parameter.axes;
    if (axes.some((shown) => !shown.sampled && shown.axes[0] === a)) continue;
    if (spanned.has(a) && parameter.name === SAMPLE) continue;
    if (parameter.values.length > MOST_SLICES) {
      if (!spanned.has(a)) over.push(parameter.name);
      continue;
    }
    parameter.texts ??= parameter.values.map((value) => parameter.text(value));
    const chosen = choose(SLICE + parameter.name, [ALL, ...parameter.texts], ALL);
    if (chosen !== ALL) {
      fixed.push([a, parameter.texts.indexOf(chosen)]);
      slice.push(`${parameter.name} = ${chosen}`);
    } else if (!spanned.has(a)) over.push(parameter.name);
  }
  return { sliced: cube.slice(fixed), slice, over };
}

// The places of each cell, in the order of drawing.
function gather({ cube, axes, sliced, single }) {
  const cells = new Map();
  let lost = 0;
  for (const place of sliced) {
    const key = axes.reduce((before, p) =>
      before * p.order.distinct.length + p.order.rank.get(cube.valueOf(p, place)), 0);
    if (Number.isNaN(key)) lost++;
    else if (cells.has(key)) cells.get(key).push(place);
    else cells.set(key, [place]);
  }
  const gathered = [...cells].sort(([a], [b]) => a - b).map(([, places]) => places);
  return { gathered: single ? gathered.flat().map((place) => [place]) : gathered, lost };
}

function chooseMeasure(view, wanted, choose) {
  const { cube, name, result, over } = view;
  const options = cube.reductions(name).filter((how) => over.length || how === WHERE);
  const usual = over.length ? options.find((how) => how.startsWith(SHARE))
    ?? oneOf(options, result.reduction.replace("max", "maximum"), "mean") : "value";
  const how = choose("reduction", over.length ? options : [usual, ...options], usual);
  // A slice with one case a cell has nothing to reduce, but the next one may.
  if (how === "value" && cube.reductions(name).includes(wanted.reduction)) view.state.reduction = wanted.reduction;
  if (how !== WHERE && !how.startsWith(SHARE)) return { name, how: over.length ? how : "maximum" };
  const asked = how === WHERE ? wanted.where ?? "finite" : `=${how.slice(SHARE.length)}`;
  const words = cube.condition(name, asked) ? asked.trim() : "finite";
  if (how === WHERE) choose("where", null, "finite", asked);
  if (words !== asked.trim()) {
    view.refusal = `${parseCondition(asked)
      ? `The page has only sums and extremes of ${name}, which do not tell how many are ${asked}.`
      : `"${asked}" is no condition: give finite, or a number after one of < <= > >= = !=.`
    } Shown is the share that is finite.`;
  }
  return { name, meets: cube.condition(name, words),
           words: words === "finite" ? "is finite" : words.replace(/^([<>!=]+)\s*/, "$1 ") };
}

// How a cell is shown that has no place on the scale; undefined for the others.
function markOf({ sweep, marks, log }, { status, value, holds }) {
  if (status !== OK) return sweep.statusMarks[status];
  if (Number.isNaN(value)) return DATA.valueMarks[["never", "always"][holds]] ?? marks.missing;
  if (!Number.isFinite(value)) return marks.infinite;
  if (log && value <= 0) return value ? DATA.valueMarks.negative : DATA.valueMarks.zero;
  return undefined;
}

// Points that would only hide each other. The extremes stay, and one of each mark.
function thinned(cells) {
  const first = [...cells].sort((a, b) => a.places[0] - b.places[0]).slice(0, MOST_POINTS);
  const shown = cells.filter((cell) => !cell.mark);
  const kept = new Set([...first, best(shown, (cell) => cell.value), best(shown, (cell) => -cell.value),
                        ...new Map(cells.map((cell) => [cell.mark, cell])).values()]);
  return cells.filter((cell) => kept.has(cell));
}

// `controls` lists each choice with its options, and `state` has those that are not the usual.
function makeView(sweep, wanted) {
  const [controls, state] = [[], {}];
  function choose(key, options, usual, value = oneOf(options, wanted[key], usual)) {
    controls.push({ key, options, value });
    if (value !== usual) state[key] = value;
    return value;
  }
  const name = choose("result", sweep.names, oneOf(sweep.names, sweep.mainResult, sweep.names[0]));
  const result = sweep.results[name];
  const view = { sweep, controls, state, name, result, ...chooseAxes(sweep, name, choose) };
  Object.assign(view, chooseSlice(view, choose));
  const { gathered, lost } = gather(view);
  const { cube, axes, over } = view;
  if (axes.some((p) => p.ends)) over.push("the range of each cell");
  if (!over.length && gathered.some((places) => places.length > 1)) {
    over.push(`the ${axes.some((p) => p.derived) ? "cases" : "samples"} at each point`);
  }
  if (result.pooled) over.push(`${counted(sweep.members)} samples`);
  const measure = view.measure = chooseMeasure(view, wanted, choose);
  Object.assign(view, {
    lost, scattered: axes.some((parameter) => parameter.sampled), total: gathered.length,
    log: choose("scale", ["linear", "log"], result.error && !measure.meets ? "log" : "linear") === "log",
    title: measure.meets ? `${SHARE}${name} ${measure.words}` : name,
    marks: { missing: { ...DATA.valueMarks.none, label: result.missing },
             infinite: { ...DATA.valueMarks.infinite, label: result.infinite } },
  });
  view.label = measure.meets ? view.title : result.label;
  view.cells = gathered.map((places) => {
    const cell = cube.cell(places, measure);
    cell.mark = markOf(view, cell);
    cell.ranks = axes.map((p) => p.order.rank.get(cube.valueOf(p, places[0])));
    return cell;
  });
  view.digits = digitsFor(view.cells.map((cell) => cell.value), cube.columns?.[name] instanceof Float32Array);
  if (view.scattered && view.total > MOST_POINTS) view.cells = thinned(view.cells);
  return view;
}

const unitOf = ({ sweep, result }) => (sweep.members && !result.pooled ? "grid points" : "cases");

function cellLines(view, cell) {
  const { sweep, cube, measure } = view;
  const lines = view.axes.map((p) => `${p.label}: ${p.text(cube.valueOf(p, cell.places[0]))}`);
  lines.push(cell.mark ? cell.mark.label : `${view.title}: ${text(cell.value, view.digits)}`);
  if (cell.interval && !cell.mark) lines.push(`95% interval: ${intervalText(cell.interval)}`);
  if (cell.places.length === 1 && !(cube instanceof MemberCube)) {
    return [...lines, `case ${cube.number(cell.places[0])}`];
  }
  if (cell.status === OK) {
    const unit = unitOf(view) === "cases" ? "" : " among the grid points";
    lines.push(measure.meets ? `met by ${cell.hits} of ${cell.among}${unit}`
      : `${cell.count} with a value${unit}`);
  }
  return [...lines, `cases: ${cell.counts.flatMap((count, status) =>
    (count ? [`${count} ${sweep.statusMarks[status]?.label ?? "ok"}`] : [])).join(", ")}`];
}

function explanation(view) {
  const { measure, over, result, cells } = view;
  const among = `among the ok ${unitOf(view)}${measure.meets ? "" : " that have one"}`;
  return [
    over.length && `Shown: the ${measure.meets ? "" : `${measure.how} of `}${view.title} ${among}, ` +
      `over ${over.join(", ")}.`,
    ["mean", "standard deviation"].includes(measure.how) && cells.some((c) => c.mark === view.marks.infinite)
      && "A cell is infinite if any of its cases is.",
    result.about && `The threshold is ${result.about}.`,
    cells.some((cell) => cell.interval) && "Hover for the 95% intervals.",
    view.lost && `Not shown: ${view.lost} without a place on these axes.`,
  ].filter(Boolean).join(" ");
}

// What the size of the sweep has cost this view.
function limitation(view) {
  const { sweep, cube, cells } = view;
  if (view.single || cells.length < view.total) {
    return `Drawn are ${counted(cells.length)} of ${counted(view.single ? sweep.size : view.total)} ` +
      "points, with the extremes among them. rollsweep-plot map draws all.";
  }
  return cube !== sweep.groups ? "" : `To keep the page small, it holds ${view.name} as exact figures ` +
    `of ${counted(cube.status.length)} groups that cover all cases. For a median, any condition, or ` +
    "finer cells and slices, use rollsweep-plot map.";
}
