// The cup and the die, in a view that follows the cup.

function fromBody(points, [x, y, angle]) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return {
    x: points.map((p) => x + cos * p[0] - sin * p[1]),
    y: points.map((p) => y + sin * p[0] + cos * p[1]),
  };
}

const closed = (corners) => [...corners, corners[0]];

const scene = {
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
      marks("earlier impacts", "circle", 5),
      marks("impact", "star", 16),
    ];
    return Plotly.newPlot(plot, traces.map((trace) => ({ ...trace, x: [], y: [] })), {
      font: FONT, margin: { l: 80, t: 30 }, legend: { orientation: "h", y: 1.07 },
      xaxis: axis("x (m)", { constrain: "domain", zeroline: false }),
      yaxis: axis("y (m)", { constrain: "domain", zeroline: false, scaleanchor: "x" }),
    }, PLOT_OPTIONS);
  },

  show(plot, frame) {
    const [cup, die] = [DATA.position[frame].slice(0, 3), DATA.position[frame].slice(3)];
    const before = frame ? DATA.logged[frame - 1] : 0;
    const parts = [
      fromBody(closed(DATA.cup), cup), fromBody(DATA.cup.slice(0, 2), cup),
      fromBody(closed(DATA.die), die), fromBody(DATA.die.slice(0, 2), die),
      fromBody(DATA.impacts.slice(0, before), cup),
      fromBody(DATA.impacts.slice(before, DATA.logged[frame]), cup),
    ];
    const half = 1.08 * Math.hypot(...DATA.cup[0]);
    // An empty trace would drop out of the legend.
    const column = (name) => parts.map((part) => (part[name].length ? part[name] : [null]));
    Plotly.update(plot, { x: column("x"), y: column("y") }, {
      "xaxis.range": [cup[0] - half, cup[0] + half], "yaxis.range": [cup[1] - half, cup[1] + half],
    });
  },
};
