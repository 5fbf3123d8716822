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
const EYE = { x: 0.8, y: -1.35, z: 1.5 }; // as far off as Plotly's own, which one button restores
const MIDDLE = { x: 0, y: 0, z: 0 };
const HALF_ANGLE = Math.PI / 8; // of Plotly's camera, from the middle to the top
const LABEL_ROOM = 20; // pixels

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

// The points of a profile that cover a range.
function within({ places, heights }, [low, high]) {
  const place = (at) => ((at - places[0]) / (places.at(-1) - places[0])) * (places.length - 1);
  const [first, end] = [Math.max(0, Math.floor(place(low))), Math.ceil(place(high)) + 1];
  return [places.slice(first, end), heights.slice(first, end)];
}

// A mesh, since Plotly would resample a surface at every frame.
function streetWithin(bounds) {
  const profiles = follow.checked ? DATA.street.near : DATA.street.whole;
  const [[xs, alongX], [zs, alongZ]] = profiles.map((profile, n) => within(profile, bounds[2 * n]));
  const mesh = { x: [], y: [], z: [], i: [], j: [], k: [] };
  zs.forEach((z, row) => xs.forEach((x, column) => {
    const here = mesh.x.push(x) - 1;
    mesh.y.push(z);
    mesh.z.push(alongX[column] + alongZ[row]);
    if (!row || !column) return;
    mesh.i.push(here, here);
    mesh.j.push(here - 1, here - xs.length - 1);
    mesh.k.push(here - xs.length - 1, here - xs.length);
  }));
  return { ...mesh, intensity: mesh.z };
}

// What is shown: all of the street, or a box with the ball in its middle, where the camera aims.
function boxAt(frame) {
  if (!follow.checked) return DATA.bounds;
  const reach = [DATA.reach, 0.6 * DATA.reach + (DATA.free?.clearance[frame] ?? 0), DATA.reach];
  return DATA.centre[frame].map((centre, c) => [centre - reach[c], centre + reach[c]]);
}

// Equal scales, at which the box fits the picture from every side.
function fitted(plot, bounds) {
  const { w, h } = plot._fullLayout._size;
  const room = Math.max(Math.min(w, h) - 2 * LABEL_ROOM, LABEL_ROOM);
  const angle = Math.atan((Math.tan(HALF_ANGLE) * room) / h);
  const diagonal = 2 * Math.hypot(EYE.x, EYE.y, EYE.z) * Math.sin(angle);
  const sizes = bounds.map(([low, high]) => high - low);
  const [x, z, y] = sizes.map((size) => (diagonal * size) / Math.hypot(...sizes));
  return { x, y, z };
}

const ranges = (bounds) =>
  ({ xaxis: bounds[0], yaxis: [bounds[2][1], bounds[2][0]], zaxis: bounds[1] });

// At every redraw, Plotly plans the camera's next half second, and drops any drag or turn of the
// wheel that comes within it. This has the plan end at once.
function keepCameraAlert(plot) {
  const controller = plot._fullLayout.scene._scene?.camera?.view?._active;
  const lookAt = controller?.lookAt?.bind(controller);
  if (!lookAt) return;
  controller.lookAt = (time, ...view) =>
    lookAt(Math.min(time, Math.max(performance.now(), controller.lastT())), ...view);
}

const follow = Object.assign(document.createElement("input"), { type: "checkbox", id: "follow" });
const modeLabel = Object.assign(document.createElement("output"), { id: "mode" });

const scene = {
  start(plot) {
    const label = Object.assign(document.createElement("label"), { className: "option" });
    document.querySelector(".controls").appendChild(label).append(follow, "follow the ball");
    if (DATA.free) label.before(modeLabel);
    follow.autocomplete = "off";
    follow.checked = DATA.bounds.some(([low, high]) => high - low > 25 * DATA.radius);

    const line = (name, color, width) =>
      ({ type: "scatter3d", mode: "lines", name, line: { color, width } });
    const looks = [
      { type: "mesh3d", name: "ball", ...sphere.shell, color: "#e8edf2", opacity: 0.4,
        lighting: { ambient: 1, diffuse: 0, specular: 0 } },
      { type: "mesh3d", name: "octants", ...sphere.octants, color: "#14181d" },
      ...["x", "y", "z"].map((name, a) => line(`body axis ${name}`, DATA.palette[a], 5)),
      { type: "scatter3d", mode: "markers", name: "observer",
        marker: { color: "#e6007e", size: 4 } },
      line("contact path", DATA.free ? "#14181d" : DATA.palette[4], 4),
      { type: "scatter3d", mode: "markers", name: "contact", showlegend: false,
        marker: { color: "white", size: 5, line: { color: "black", width: 1 } } },
      { ...line("force of the street", "#d7191c", 6), showlegend: false },
      { type: "scatter3d", mode: "markers", name: "bounces", showlegend: false,
        marker: { color: "#7b2d8e", size: 5, symbol: "diamond" } },
    ];
    const parts = movingParts(0).map((part, n) => ({ ...looks[n], ...part, hoverinfo: "skip" }));
    const street = {
      type: "mesh3d", name: "street", ...streetWithin(boxAt(0)),
      cmin: DATA.heights[0], cmax: DATA.heights[1],
      colorscale: DATA.free ? [[0, "#7d838a"], [1, "#e4e6e9"]] : "Viridis", // colour means the mode
      colorbar: { title: { text: "height (m)", side: "right" }, len: 0.6, thickness: 10, xpad: 0,
                  x: 1, exponentformat: "power" },
      lighting: { ambient: 0.85, diffuse: 0.25, specular: 0, vertexnormalsepsilon: 0,
                  facenormalsepsilon: 0 },
      hovertemplate: "x %{x:.3g} m<br>z %{y:.3g} m<br>height %{z:.3g} m<extra></extra>",
    };
    const small = { ...FONT, size: 11 };
    const sides = ranges(boxAt(0));
    const side = (name, title, nticks) => ({
      [name]: axis("", { title: { text: title, font: small }, tickfont: small, nticks,
                         range: sides[name], showspikes: false }),
    });
    return Plotly.newPlot(plot, [...parts, street], {
      font: FONT, margin: { l: 0, r: 0, t: 0, b: 0 },
      legend: { orientation: "h", y: 0, yanchor: "top", font: small },
      scene: {
        ...side("xaxis", "x (m)", 6), ...side("yaxis", "z (m)", 6), ...side("zaxis", "y (m)", 4),
        aspectmode: "manual", camera: { eye: EYE, center: MIDDLE },
      },
    }, { ...PLOT_OPTIONS, plotGlPixelRatio: Math.min(2, window.devicePixelRatio) }).then(() => {
      keepCameraAlert(plot);
      follow.addEventListener("change", () => this.aim(plot));
      plot.on("plotly_relayout", () => this.refit(plot));
    });
  },

  camera: (plot) => plot._fullLayout.scene._scene?.getCamera?.() ?? plot.layout.scene.camera,

  // Takes back a pan, which would leave the ball off the middle.
  aim(plot) {
    const { eye, center, up } = this.camera(plot);
    const moved = { x: eye.x - center.x, y: eye.y - center.y, z: eye.z - center.z };
    this.draw(plot, { eye: moved, center: MIDDLE, up });
  },

  // Resizing changes what fits, and Plotly's reset buttons bring scales of their own.
  refit(plot) {
    const { aspectmode, aspectratio } = plot._fullLayout.scene;
    const wanted = fitted(plot, boxAt(this.frame));
    if (aspectmode !== "manual" || [..."xyz"].some((c) => aspectratio[c] !== wanted[c])) {
      this.draw(plot, this.camera(plot));
    }
  },

  show(plot, frame) {
    this.frame = frame;
    // A redraw resets the camera to the layout's, which lags behind a quick drag.
    this.draw(plot, this.camera(plot));
  },

  draw(plot, camera) {
    const bounds = boxAt(this.frame);
    const parts = [...movingParts(this.frame), streetWithin(bounds)];
    const columns = ["x", "y", "z", "i", "j", "k", "intensity"].map((name) =>
      [name, parts.map((part) => part[name])]);
    if (DATA.free) {
      const mode = DATA.free.mode[this.frame];
      modeLabel.textContent = DATA.free.names[mode];
      modeLabel.style.background = plot.data[0].color = DATA.free.colours[mode];
    }
    plot.layout.scene.camera = structuredClone(camera);
    const sides = Object.entries(ranges(bounds)).map(([name, ends]) =>
      [`scene.${name}.range`, ends]);
    Plotly.update(plot, Object.fromEntries(columns), {
      ...Object.fromEntries(sides),
      "scene.aspectmode": "manual", "scene.aspectratio": fitted(plot, bounds),
    });
  },
};
