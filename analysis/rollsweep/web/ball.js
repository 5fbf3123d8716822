// The ball in 3-D. Plotly's vertical axis is its z, so a world point (x, y, z) is drawn at
// (x, z, y), and the second axis is reversed to keep the scene right-handed.

const drawn = (points) => ({
  x: points.map((p) => p[0]), y: points.map((p) => p[2]), z: points.map((p) => p[1]),
});

// A unit sphere with alternating octants, so that its turning shows.
function chequeredSphere(bands) {
  const sphere = { points: [], i: [], j: [], k: [], facecolor: [] };
  const around = 2 * bands;
  for (const a of range(bands + 1)) {
    for (const b of range(around)) {
      const [polar, azimuth] = [(Math.PI * a) / bands, (Math.PI * b) / bands];
      const sine = Math.sin(polar);
      sphere.points.push([sine * Math.cos(azimuth), Math.cos(polar), sine * Math.sin(azimuth)]);
      if (a === bands) continue;
      const [here, next] = [a * around + b, a * around + ((b + 1) % around)];
      sphere.i.push(here, next);
      sphere.j.push(next, next + around);
      sphere.k.push(here + around, here + around);
      const dark = (Math.floor((2 * a) / bands) + Math.floor((2 * b) / bands)) % 2;
      sphere.facecolor.push(...Array(2).fill(dark ? "#30363d" : "#f5f5f5"));
    }
  }
  return sphere;
}

const sphere = chequeredSphere(12);
const AXIS_LENGTH = 1.7; // in radii

function fromBody(point, frame) {
  const axes = DATA.axes[frame];
  return DATA.centre[frame].map((centre, c) =>
    centre + DATA.radius * (point[0] * axes[0][c] + point[1] * axes[1][c] + point[2] * axes[2][c]));
}

function movingParts(frame) {
  const tips = range(3).map((a) => fromBody(range(3).map((c) => (c === a) * AXIS_LENGTH), frame));
  return [
    sphere.points.map((point) => fromBody(point, frame)),
    ...tips.map((tip) => [DATA.centre[frame], tip]),
    [DATA.observer[frame]],
    DATA.contact.slice(0, frame + 1),
  ].map(drawn);
}

const scene = {
  start(plot) {
    const { points, ...faces } = sphere;
    const line = (name, color, width) =>
      ({ type: "scatter3d", mode: "lines", name, line: { color, width } });
    const looks = [
      { type: "mesh3d", name: "ball", ...faces, opacity: 0.7, lighting: { ambient: 0.9 } },
      ...["x", "y", "z"].map((name, a) => line(`body axis ${name}`, DATA.palette[a], 7)),
      { type: "scatter3d", mode: "markers", name: "observer",
        marker: { color: "#e6007e", size: 6 } },
      line("path of the contact point", "#000000", 3),
    ];
    const parts = movingParts(0).map((part, n) => ({ ...looks[n], ...part, hoverinfo: "skip" }));
    const street = {
      type: "surface", name: "street", x: DATA.street.x, y: DATA.street.z, z: DATA.street.height,
      colorscale: "Viridis", colorbar: { title: { text: "height (m)" }, len: 0.6, thickness: 14 },
      hovertemplate: "x %{x:.3g} m<br>z %{y:.3g} m<br>height %{z:.3g} m<extra></extra>",
    };
    const [x, y, z] = DATA.bounds;
    const size = (bounds) => (1.6 * (bounds[1] - bounds[0])) /
      Math.max(...DATA.bounds.map(([low, high]) => high - low));
    return Plotly.newPlot(plot, [...parts, street], {
      font: FONT, margin: { l: 0, r: 0, t: 0, b: 0 }, legend: { orientation: "h", y: 0 },
      scene: {
        xaxis: axis("x (m)", { range: x }),
        yaxis: axis("z (m)", { range: [z[1], z[0]] }),
        zaxis: axis("y (m)", { range: y, nticks: 4 }),
        aspectmode: "manual", aspectratio: { x: size(x), y: size(z), z: size(y) },
        camera: { eye: { x: 0.9, y: -1.5, z: 1.1 }, center: { x: 0, y: 0, z: -0.2 } },
      },
    }, PLOT_OPTIONS);
  },

  show(plot, frame) {
    const parts = movingParts(frame);
    const column = (name) => parts.map((part) => part[name]);
    Plotly.restyle(plot, { x: column("x"), y: column("y"), z: column("z") }, range(parts.length));
  },
};
