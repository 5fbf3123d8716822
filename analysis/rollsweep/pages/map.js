// Draws cells of a Cube: a heat map over two grid axes, a curve over one, points for samples.

const LIMIT_LEVEL = 1 - 1e-7; // a ratio of exactly 1 is too large
const SYMBOLS = {
  ".": "circle", x: "x", "+": "cross", "^": "triangle-up", v: "triangle-down", _: "diamond",
  "*": "star", o: "circle", s: "square", "<": "triangle-left", ">": "triangle-right",
  p: "pentagon", h: "hexagon", D: "diamond-tall",
};

function text(value, digits = 5) {
  if (typeof value === "string" || (Number.isInteger(value) && Math.abs(value) < 1e7)) {
    return String(value);
  }
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e7
    ? rounded.toExponential() : String(rounded);
}

// Plotly reads tags and entities in its texts, and a user's unit or help is neither.
const literal = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// How a cell is shown that has no place on the scale; undefined for the others.
function markOf(cube, { status, value, holds }, log) {
  if (status !== OK) return cube.statusMarks[status];
  if (Number.isNaN(value)) return DATA.valueMarks[["never", "always"][holds] ?? "none"];
  if (!Number.isFinite(value)) return DATA.valueMarks.infinite;
  if (log && value <= 0) return value ? DATA.valueMarks.negative : DATA.valueMarks.zero;
  return undefined;
}

// With the digits that show its width.
function intervalText([low, high]) {
  const digits = Math.ceil(Math.log10(Math.max(-low, high) / (high - low))) + 2;
  return [low, high].map((end) => text(end, high > low ? Math.min(Math.max(digits, 3), 16) : 5))
    .join(" to ");
}

function errorBars(cells) {
  const reach = (end) => cells.map((cell) =>
    (cell.interval && !cell.mark ? Math.abs(cell.interval[end] - cell.value) : null));
  return { type: "data", symmetric: false, arrayminus: reach(0), array: reach(1), thickness: 1,
           width: 2, visible: cells.some((cell) => cell.interval) };
}

function hoverText(cube, view, cell) {
  const lines = view.axes.map((p) =>
    literal(`${p.label}: ${text(cube.valueOf(p, cell.places[0]), 6)}`));
  lines.push(`<b>${cell.mark ? cell.mark.label : `${literal(view.name)}: ${text(cell.value)}`}</b>`);
  if (cell.interval && !cell.mark) lines.push(`95% interval: ${intervalText(cell.interval)}`);
  if (cell.places.length === 1 && !cube.members) lines.push(`case ${cube.caseIndex(cell.places[0])}`);
  else {
    lines.push(cell.counts.flatMap((count, status) =>
      (count ? [`${count} ${cube.statusMarks[status]?.label ?? "ok"}`] : [])).join(", "));
  }
  return lines.join("<br>");
}

// A parameter's distinct values in the order of drawing, and where they are drawn. A few values in
// a heat map are evenly spaced.
function ruler(parameter, heatMap) {
  const values = [...new Set(parameter.values)].filter((value) => value !== null);
  const words = typeof values[0] === "string";
  if (!words) values.sort((a, b) => a - b);
  const listed = words || (heatMap && values.length <= 12);
  const places = listed ? range(values.length) : values;
  const layout = axis(literal(parameter.label), listed
    ? { tickvals: places, ticktext: values.map((value) => text(value, 4)), zeroline: false }
    : { type: parameter.log ? "log" : "linear", zeroline: false });
  return { places, layout, words, rank: new Map(values.map((value, i) => [value, i])) };
}

function colourScale(view, cells) {
  const scaled = cells.filter((cell) => !cell.mark).map((cell) => cell.scaled);
  const colorbar = { title: { text: literal(view.label), side: "right" }, thickness: 16 };
  if (view.log && scaled.length) {
    const [low, high] = [REDUCERS.minimum(scaled), REDUCERS.maximum(scaled)];
    const [first, step] = [Math.ceil(low), Math.ceil((high - low) / 8)];
    const decades = high - low >= 2;
    colorbar.tickvals = decades ? range(9).map((i) => first + i * step)
      : range(5).map((i) => low + (i * (high - low)) / 4);
    colorbar.ticktext = colorbar.tickvals.map((power) =>
      (decades ? `10<sup>${power}</sup>` : text(10 ** power, 3)));
  } else colorbar.exponentformat = "power";
  return { colorscale: "Viridis", colorbar, showscale: scaled.length > 0 };
}

const marksIn = (cells) => [...new Set(cells.map((cell) => cell.mark))].filter(Boolean);

function pointTrace(name, cells, more) {
  return {
    type: "scatter", mode: "markers", name, hoverinfo: "text", x: cells.map((cell) => cell.x),
    y: cells.map((cell) => cell.y), text: cells.map((cell) => cell.text), ...more,
  };
}

function markTraces(cells, more) {
  return marksIn(cells).map((mark) => pointTrace(mark.label,
    cells.filter((cell) => cell.mark === mark), {
      marker: { color: mark.colour, symbol: SYMBOLS[mark.symbol], size: 8,
                line: { color: "#444444", width: 0.7 } },
      showlegend: true, ...more(mark),
    }));
}

function heatMapTraces(cube, view, cells, [x, y]) {
  const matrix = (of) => {
    const rows = y.places.map(() => Array(x.places.length).fill(null));
    for (const cell of cells) rows[cell.ranks[1]][cell.ranks[0]] = of(cell);
    return rows;
  };
  const layer = (name, of, more) => ({
    type: "heatmap", name, x: x.places, y: y.places, z: matrix(of), hoverinfo: "skip",
    showscale: false, ...more,
  });
  const flat = (colour) => ({ colorscale: [[0, colour], [1, colour]] });
  const traces = [
    layer("values", (cell) => (cell.mark ? null : cell.scaled), colourScale(view, cells)),
    ...marksIn(cells).map((mark) =>
      layer(mark.label, (cell) => (cell.mark === mark ? 1 : null), flat(mark.colour))),
    layer("hover", () => 1, { ...flat("rgba(0,0,0,0)"), hoverinfo: "text",
                              text: matrix((cell) => cell.text) }),
    // Symbols where they fit, and in the legend in any case.
    ...markTraces(cells, () => ({ hoverinfo: "skip",
                                  ...(cells.length > 1024 && { x: [null], y: [null] }) })),
  ];
  const mixed = cells.filter((cell) => cell.status === OK && cell.counts[OK] < sum(cell.counts));
  if (mixed.length) {
    traces.push(pointTrace("not all cases ok", mixed, {
      hoverinfo: "skip", showlegend: true,
      marker: { color: "#e0443e", size: cells.length > 1024 ? 2 : 5,
                line: { color: "white", width: 0.5 } },
    }));
  }
  const known = cells.filter((cell) => cell.ratio !== null);
  if (known.some((c) => c.ratio < LIMIT_LEVEL) && known.some((c) => c.ratio > LIMIT_LEVEL)) {
    traces.push(layer(cube.limit.label, (cell) => cell.ratio, {
      type: "contour", autocontour: false, showlegend: true, line: { color: "black", width: 2 },
      contours: { start: LIMIT_LEVEL, end: LIMIT_LEVEL, size: 1, coloring: "none" },
    }));
  }
  return traces;
}

// `view` has axes (up to two parameters), places, result, how, log, name and label.
function drawMap(plot, cube, view) {
  const scattered = view.axes.some((parameter) => parameter.sampled);
  const heatMap = view.axes.length === 2 && !scattered;
  const rulers = view.axes.map((parameter) => ruler(parameter, heatMap));
  const groups = new Map();
  for (const place of view.places) {
    const key = view.axes.reduce((before, parameter, a) =>
      before * rulers[a].places.length + rulers[a].rank.get(cube.valueOf(parameter, place)), 0);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(place);
  }
  const cells = [...groups].sort(([a], [b]) => a - b).map(([, places]) => {
    const cell = cube.cell(places, view.result, view.how);
    cell.mark = markOf(cube, cell, view.log);
    cell.scaled = view.log ? Math.log10(cell.value) : cell.value;
    cell.ranks = view.axes.map((p, a) => rulers[a].rank.get(cube.valueOf(p, places[0])));
    [cell.x = 0, cell.y = cell.mark ? null : cell.value] =
      cell.ranks.map((rank, a) => rulers[a].places[rank]);
    cell.text = hoverText(cube, view, cell);
    return cell;
  });

  const layout = {
    font: FONT, height: 520, margin: { t: 40 }, hovermode: "closest",
    legend: { orientation: "h", y: 1.01, yanchor: "bottom" },
    xaxis: rulers[0]?.layout ?? { visible: false }, yaxis: rulers[1]?.layout,
  };
  let traces;
  if (heatMap) {
    traces = heatMapTraces(cube, view, cells, rulers);
    // Left to itself, Plotly would pad the map to make room for symbols.
    for (const { layout: along, places } of rulers) {
      along.showgrid = false;
      if (along.tickvals) along.range = [-0.5, places.length - 0.5];
    }
  } else if (view.axes.length === 2) {
    const shown = cells.filter((cell) => !cell.mark);
    const marker = { color: shown.map((cell) => cell.scaled), size: 7, ...colourScale(view, cells) };
    traces = [...markTraces(cells, () => ({})),
              pointTrace("values", shown, { marker, showlegend: false })];
  } else {
    // Marks get a strip of their own, where they cannot be read as values.
    const mode = scattered || rulers[0]?.words ? "markers" : "lines+markers";
    traces = [pointTrace("values", cells, { mode, showlegend: false, error_y: errorBars(cells) }),
              ...markTraces(cells, (mark) => ({
                yaxis: "y2", y: cells.filter((cell) => cell.mark === mark).map(() => 0) }))];
    layout.yaxis = axis(literal(view.label), {
      type: view.log ? "log" : "linear", domain: [0, 0.93],
      showticklabels: cells.some((cell) => !cell.mark),
    });
    layout.yaxis2 = { domain: [0.95, 1], visible: false };
  }
  Plotly.react(plot, traces, layout, PLOT_OPTIONS);
  return cells;
}
