// The ball in 3-D. Plotly's vertical axis is its z, so a world point (x, y, z) is drawn at
// (x, z, y), and the second axis is reversed to keep the scene right-handed.

const drawn = (points) => ({
  x: points.map((p) => p[0]), y: points.map((p) => p[2]), z: points.map((p) => p[1]),
});

// A unit sphere. Its shell lets the observer be seen, and two solid octants show it turning.
function makeSphere(bands) {
  const sphere = { points: [], shell: { i: [], j: [], k: [] }, octants: { i: [], j: [], k: [] } };
  const around = 2 * bands;
  for (const a of range(bands + 1)) {
    for (const b of range(around)) {
      const [polar, azimuth] = [(Math.PI * a) / bands, (Math.PI * b) / bands];
      const sine = Math.sin(polar);
      sphere.points.push([sine * Math.cos(azimuth), Math.cos(polar), sine * Math.sin(azimuth)]);
      if (a === bands) continue;
      const [here, next] = [a * around + b, a * around + ((b + 1) % around)];
      const [half, quarter] = [Math.floor((2 * a) / bands), Math.floor((2 * b) / bands)];
      const faces = quarter === 2 * half + 1 ? sphere.octants : sphere.shell;
      faces.i.push(here, next);
      faces.j.push(next, next + around);
      faces.k.push(here + around, here + around);
    }
  }
  return sphere;
}

const sphere = makeSphere(12);
const AXIS_LENGTH = 1.7; // in radii
const FORCE_SCALE = 2.8; // so that the usual arrow comes out of the ball
const FOLLOW_BOX = [5, 3, 5]; // half its sides, in radii

function fromBody(point, frame) {
  const axes = DATA.axes[frame];
  return DATA.centre[frame].map((centre, c) =>
    centre + DATA.radius * (point[0] * axes[0][c] + point[1] * axes[1][c] + point[2] * axes[2][c]));
}

// What only a free ball has: its contact, the street's force as an arrow, and its bounces so far.
function freeParts(frame) {
  const { names, mode, force, bounces, bounce_times: times } = DATA.free;
  const past = bounces.filter((_, n) => times[n] <= DATA.time[frame]);
  if (names[mode[frame]] === "flies") return [[], [], past];
  const [contact, push] = [DATA.contact[frame], force[frame].map((f) => FORCE_SCALE * f)];
  const along = (share, aside = 0) => contact.map((start, c) =>
    start + share * push[c] + aside * [push[1], -push[0], 0][c]);
  return [[contact], [contact, along(1), along(0.88, 0.05), along(0.88, -0.05), along(1)], past];
}

function movingParts(frame) {
  const tips = range(3).map((a) => fromBody(range(3).map((c) => (c === a) * AXIS_LENGTH), frame));
  const surface = sphere.points.map((point) => fromBody(point, frame));
  return [
    surface,
    surface,
    ...tips.map((tip) => [DATA.centre[frame], tip]),
    [DATA.observer[frame]],
    DATA.contact.slice(0, frame + 1),
    ...(DATA.free ? freeParts(frame) : []),
  ].map(drawn);
}

// The points of a profile that cover a range. Every `stride`th would still show its bumps.
function within({ places, heights, stride }, [low, high]) {
  const place = (at) => ((at - places[0]) / (places.at(-1) - places[0])) * (places.length - 1);
  const [first, end] = [Math.max(0, Math.floor(place(low))), Math.ceil(place(high)) + 1];
  const part = { places: places.slice(first, end), heights: heights.slice(first, end), stride };
  const flat = part.heights.every((height) => height === part.heights[0]);
  const count = part.places.length;
  return { ...part, wanted: Math.min(count, flat ? 2 : Math.max(60, (2 * count) / stride)) };
}

// As street.py does: what is too fine for so many points is averaged away.
function thinned({ places, heights, stride }, count) {
  const step = (places.length - 1) / Math.max(count - 1, 1);
  const half = step > Math.max(stride, 1) ? Math.round(2 * step) : 0;
  const kept = range(count).map((n) => Math.round(n * step));
  return [kept.map((i) => places[i]), kept.map((i) => {
    let [sum, weights] = [0, 0];
    for (let j = Math.max(0, i - half); j <= Math.min(places.length - 1, i + half); j++) {
      const weight = 1 + Math.cos((Math.PI * (j - i)) / (half + 1));
      [sum, weights] = [sum + weight * heights[j], weights + weight];
    }
    return sum / weights;
  })];
}

function streetWithin(bounds) {
  const parts = DATA.street.map((profile, n) => within(profile, bounds[2 * n]));
  const fewer = Math.min(...parts.map((part) => part.wanted), Math.sqrt(DATA.cells));
  const [[x, alongX], [z, alongZ]] = parts.map((part) =>
    thinned(part, Math.floor(Math.min(part.wanted, DATA.cells / Math.max(fewer, 1)))));
  return { x, y: z, z: alongZ.map((across) => alongX.map((along) => along + across)) };
}

// The box that is shown, and the street within it: all of it, or what is around the ball.
function view(frame) {
  const bounds = follow.checked
    ? DATA.centre[frame].map((centre, c) =>
      [-1, 1].map((side) => centre + side * FOLLOW_BOX[c] * DATA.radius))
    : DATA.bounds;
  if (follow.checked && DATA.free) bounds[1][0] -= DATA.free.clearance[frame];
  const sizes = bounds.map(([low, high]) => high - low);
  const [width, height, depth] = sizes.map((size) => (1.4 * size) / Math.max(...sizes));
  return {
    street: streetWithin(bounds),
    layout: { "scene.xaxis.range": bounds[0], "scene.yaxis.range": [bounds[2][1], bounds[2][0]],
              "scene.zaxis.range": bounds[1],
              "scene.aspectratio": { x: width, y: depth, z: height } },
  };
}

const follow = Object.assign(document.createElement("input"), { type: "checkbox", id: "follow" });
const modeLabel = Object.assign(document.createElement("output"), { id: "mode" });

const scene = {
  start(plot) {
    const label = Object.assign(document.createElement("label"), { className: "option" });
    document.querySelector(".controls").appendChild(label).append(follow, "follow the ball");
    if (DATA.free) label.before(modeLabel);
    follow.checked = DATA.bounds.some(([low, high]) => high - low > 25 * DATA.radius);
    follow.addEventListener("change", () => this.show(plot, this.frame));

    const line = (name, color, width) =>
      ({ type: "scatter3d", mode: "lines", name, line: { color, width } });
    const looks = [
      { type: "mesh3d", name: "ball", ...sphere.shell, color: "#e8edf2", opacity: 0.4,
        lighting: { ambient: 1, diffuse: 0, specular: 0 } },
      { type: "mesh3d", name: "octants", ...sphere.octants, color: "#14181d" },
      ...["x", "y", "z"].map((name, a) => line(`body axis ${name}`, DATA.palette[a], 7)),
      { type: "scatter3d", mode: "markers", name: "observer",
        marker: { color: "#e6007e", size: 5 } },
      line("path of the contact point", DATA.free ? "#14181d" : DATA.palette[4], 4),
      { type: "scatter3d", mode: "markers", name: "contact", showlegend: false,
        marker: { color: "white", size: 5, line: { color: "black", width: 1 } } },
      { ...line("force of the street", "#d7191c", 6), showlegend: false },
      { type: "scatter3d", mode: "markers", name: "bounces", showlegend: false,
        marker: { color: "#7b2d8e", size: 5, symbol: "diamond" } },
    ];
    const parts = movingParts(0).map((part, n) => ({ ...looks[n], ...part, hoverinfo: "skip" }));
    const street = {
      type: "surface", name: "street", ...view(0).street,
      cmin: DATA.heights[0], cmax: DATA.heights[1],
      colorscale: DATA.free ? [[0, "#7d838a"], [1, "#e4e6e9"]] : "Viridis", // colour means the mode
      colorbar: { title: { text: "height (m)" }, len: 0.6, thickness: 14 },
      hovertemplate: "x %{x:.3g} m<br>z %{y:.3g} m<br>height %{z:.3g} m<extra></extra>",
    };
    return Plotly.newPlot(plot, [...parts, street], {
      font: FONT, margin: { l: 0, r: 0, t: 0, b: 0 }, legend: { orientation: "h", y: 0 },
      scene: {
        xaxis: axis("x (m)"), yaxis: axis("z (m)"), zaxis: axis("y (m)", { nticks: 4 }),
        aspectmode: "manual",
        camera: { eye: { x: 0.8, y: -1.3, z: 1.65 }, center: { x: 0, y: 0, z: -0.3 } },
      },
    }, PLOT_OPTIONS);
  },

  show(plot, frame) {
    // A redraw resets the camera to the layout's, which lags behind a quick drag.
    const camera = plot._fullLayout.scene._scene?.getCamera?.();
    if (camera) plot.layout.scene.camera = camera;
    this.frame = frame;
    const { street, layout } = view(frame);
    const parts = [...movingParts(frame), street];
    const column = (name) => parts.map((part) => part[name]);
    if (DATA.free) {
      const mode = DATA.free.mode[frame];
      modeLabel.textContent = DATA.free.names[mode];
      modeLabel.style.background = plot.data[0].color = DATA.free.colours[mode];
    }
    Plotly.update(plot, { x: column("x"), y: column("y"), z: column("z") }, layout);
  },
};
