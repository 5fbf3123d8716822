// Draws the cells of a view: a heat map over two grid axes, a curve over one, points for samples.

const LIMIT_LEVEL = 1 - 1e-7; // a ratio of exactly 1 is too large
const SYMBOLS = {
  ".": "circle", x: "x", "+": "cross", "^": "triangle-up", v: "triangle-down", _: "diamond",
  "*": "star", o: "circle", s: "square", "<": "triangle-left", ">": "triangle-right",
  p: "pentagon", h: "hexagon", D: "diamond-tall",
};

const MOST_SYMBOLS = 1024;

function errorBars(cells) {
  const reach = (end) => cells.map((cell) =>
    (cell.interval && !cell.mark ? Math.abs(cell.interval[end] - cell.value) : null));
  return { type: "data", symmetric: false, arrayminus: reach(0), array: reach(1), thickness: 1,
           width: 2, visible: cells.some((cell) => cell.interval) };
}

const marksIn = (cells) => [...new Set(cells.map((cell) => cell.mark))].filter(Boolean);

function pointTrace(name, cells, more) {
  return {
    type: "scatter", mode: "markers", name, hoverinfo: "text", x: cells.map((cell) => cell.x),
    y: cells.map((cell) => cell.y), text: cells.map((cell) => cell.text),
    customdata: cells.map((cell) => cell.index), ...more,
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

function heatMapTraces(view, [x, y], narrow) {
  const { cells } = view;
  const scale = colourScale(view);
  const matrix = (of) => {
    const rows = y.places.map(() => Array(x.places.length).fill(null));
    for (const cell of cells) rows[cell.ranks[1]][cell.ranks[0]] = of(cell);
    return rows;
  };
  const layer = (name, of, more) => ({
    type: "heatmap", name, x: x.places, y: y.places, z: matrix(of), hoverinfo: "skip",
    showscale: false, ...more,
  });
  const line = (name, of, level, style) => layer(name, of, {
    type: "contour", autocontour: false, showlegend: true, connectgaps: false,
    line: { color: "black", ...style },
    contours: { start: level, end: level, size: 1, coloring: "none" },
  });
  const flat = (colour) => ({ colorscale: [[0, colour], [1, colour]] });
  const traces = [
    layer("values", (cell) => (cell.mark ? null : scale.place(cell.value)),
      colouring(view, scale, "z", narrow)),
    ...marksIn(cells).map((mark) =>
      layer(mark.label, (cell) => (cell.mark === mark ? 1 : null), flat(mark.colour))),
    layer("hover", (cell) => cell.index, { ...flat("rgba(0,0,0,0)"), hoverinfo: "text",
                                           hoverongaps: false, text: matrix((cell) => cell.text) }),
    // Symbols where they fit, and in the legend in any case.
    ...markTraces(cells, () => ({ hoverinfo: "skip", ...(cells.length > MOST_SYMBOLS
      && { x: [null], y: [null], text: [], customdata: [] }) })),
  ];
  const isMixed = (cell) => cell.status === OK && cell.counts[OK] < sum(cell.counts);
  const mixed = cells.filter(isMixed);
  if (mixed.length) {
    const many = mixed.length > MOST_POINTS;
    if (many) traces.push(layer("tint", (cell) => (isMixed(cell) ? 1 : null), flat("rgba(224,68,62,0.3)")));
    traces.push(pointTrace("not all cases ok", many ? mixed.slice(0, 1) : mixed, {
      hoverinfo: "skip", showlegend: true,
      marker: { color: "#e0443e", size: cells.length > MOST_SYMBOLS ? 2 : 5,
                line: { color: "white", width: 0.5 } },
    }));
  }
  if (scale.signed) {
    traces.push(line("zero", (cell) => (cell.mark ? null : cell.value), 0, { width: 1.5, dash: "dash" }));
  }
  const known = cells.filter((cell) => cell.ratio !== null);
  if (known.some((c) => c.ratio < LIMIT_LEVEL) && known.some((c) => c.ratio > LIMIT_LEVEL)) {
    traces.push(line(view.sweep.limit.label, (cell) => cell.ratio, LIMIT_LEVEL, { width: 2 }));
  }
  return traces;
}

function scatterTraces(view, narrow) {
  const scale = colourScale(view);
  // The largest value is drawn last, so that no other point hides it.
  const shown = view.cells.filter((cell) => !cell.mark);
  const top = best(shown, (cell) => cell.value);
  if (shown.length > MOST_SYMBOLS) shown.push(...shown.splice(shown.indexOf(top), 1));
  const marker = { color: shown.map((cell) => scale.place(cell.value)),
                   size: shown.length > MOST_SYMBOLS ? 5 : 7, ...colouring(view, scale, "c", narrow) };
  return [...markTraces(view.cells, () => ({})), pointTrace("values", shown, { marker, showlegend: false })];
}

// Marks get a strip of their own, where they cannot be read as values.
function curveTraces({ cells, axes, scattered }) {
  const mode = scattered || axes[0]?.words ? "markers"
    : cells.length > MOST_POINTS ? "lines" : "lines+markers";
  const marked = cells.filter((cell) => cell.mark);
  const drawn = marked.filter((cell, i) =>
    i % Math.ceil(marked.length / MOST_POINTS) === 0 || cell.mark !== marked[i - 1].mark);
  return [pointTrace("values", cells, { mode, showlegend: false, error_y: errorBars(cells) }),
          ...markTraces(drawn, (mark) => ({
            yaxis: "y2", y: drawn.filter((cell) => cell.mark === mark).map(() => 0) }))];
}

// Gives the cells their places and texts, and returns what a Figure draws.
function mapPicture(view) {
  const { cells, axes } = view;
  const heatMap = axes.length === 2 && !view.scattered;
  const rulers = axes.map((parameter) => ruler(parameter, heatMap));
  cells.forEach((cell, index) => {
    [cell.x = 0, cell.y = cell.mark ? null : cell.value] =
      cell.ranks.map((rank, a) => rulers[a].places[rank]);
    cell.index = index;
    cell.text = cellLines(view, cell).map(literal)
      .map((line, i) => (i === axes.length ? `<b>${line}</b>` : line)).join("<br>");
  });
  return (narrow) => {
    const layout = {
      hovermode: "closest", legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" },
      xaxis: structuredClone(rulers[0]?.layout) ?? { visible: false },
      yaxis: structuredClone(rulers[1]?.layout),
    };
    if (axes.length === 2) {
      return { layout, data: heatMap ? heatMapTraces(view, rulers, narrow) : scatterTraces(view, narrow) };
    }
    layout.yaxis = axis(narrow ? "" : wrapped(view.label, 60).map(literal).join(" <br>"), {
      type: view.log ? "log" : "linear", domain: [0, 0.93], zerolinecolor: "black",
      showticklabels: cells.some((cell) => !cell.mark),
    });
    layout.yaxis2 = { domain: [0.95, 1], visible: false, fixedrange: true };
    return { layout, data: curveTraces(view) };
  };
}
