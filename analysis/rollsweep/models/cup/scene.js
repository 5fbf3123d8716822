// The cup and the die, in a view that follows the cup.

function fromBody(points, [x, y, angle]) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return {
    x: points.map((p) => x + cos * p[0] - sin * p[1]),
    y: points.map((p) => y + sin * p[0] + cos * p[1]),
  };
}

const closed = (corners) => [...corners, corners[0]];

const HALF_VIEW = 1.08 * Math.hypot(...DATA.cup[0]);

// The ranges that were shown, moved along with the cup. Resetting the axes shows the whole cup.
function ranges(plot, from, to) {
  return Object.fromEntries(["xaxis", "yaxis"].map((name, c) => {
    const { autorange, range: ends } = plot.layout[name];
    const around = autorange ? [-HALF_VIEW, HALF_VIEW] : ends.map((end) => end - from[c]);
    return [`${name}.range`, around.map((end) => end + to[c])];
  }));
}

const scene = {
  cup: DATA.position[0],

  start(plot) {
    const line = (name, color, width, more) =>
      ({ name, mode: "lines", line: { color, width }, ...more });
    const marks = (name, symbol, size) =>
      ({ name, mode: "markers", marker: { color: DATA.palette[1], symbol, size } });
    const traces = [
      line("cup", "#333333", 2),
      line("cup's bottom", "#000000", 5),
      line("die", "#000000", 1, { fill: "toself", fillcolor: DATA.palette[5] }),
      line("face 0", DATA.palette[0], 5),
      marks("past impacts", "circle", 5),
      marks("impact", "star", 16),
    ];
    return Plotly.newPlot(plot, traces.map((trace) => ({ ...trace, x: [], y: [] })), {
      font: FONT, margin: { l: 60, r: 30, t: 30, b: 40 }, modebar: { orientation: "v" },
      legend: { orientation: "h", y: 1.02, yanchor: "bottom", font: { size: 11 } },
      xaxis: axis("x (m)", { constrain: "domain", zeroline: false }),
      yaxis: axis("y (m)", { constrain: "domain", zeroline: false, scaleanchor: "x" }),
    }, PLOT_OPTIONS).then(() => plot.on("plotly_relayout", (change) => {
      if (change["xaxis.autorange"]) Plotly.relayout(plot, ranges(plot, this.cup, this.cup));
    }));
  },

  show(plot, frame, since) {
    const [cup, die] = [DATA.position[frame].slice(0, 3), DATA.position[frame].slice(3)];
    const before = DATA.logged[since] ?? 0;
    const parts = [
      fromBody(closed(DATA.cup), cup), fromBody(DATA.cup.slice(0, 2), cup),
      fromBody(closed(DATA.die), die), fromBody(DATA.die.slice(0, 2), die),
      fromBody(DATA.impacts.slice(0, before), cup),
      fromBody(DATA.impacts.slice(before, DATA.logged[frame]), cup),
    ];
    // An empty trace would drop out of the legend.
    const column = (name) => parts.map((part) => (part[name].length ? part[name] : [null]));
    Plotly.update(plot, { x: column("x"), y: column("y") }, ranges(plot, this.cup, cup));
    this.cup = cup;
  },
};
