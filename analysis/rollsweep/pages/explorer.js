// A sweep's map with its controls and its chosen case. All it shows follows from one state, which is
// that in the address.

const ZOOMS = { xaxis: "zoom.x", yaxis: "zoom.y" };
const KEYS = "Click a cell or point for its case. On the map, the arrow keys move, Home and End go to " +
  "the smallest and largest value, Enter shows the case, + and − zoom, and 0 shows all.";
const MARK_STRIP = 1.048; // where a curve has its marks, in heights of its frame
// What a choice makes meaningless.
const OUTDATES = {
  result: ["reduction", "where", "scale"], reduction: ["where"],
  x: Object.values(ZOOMS), y: Object.values(ZOOMS),
};

class Explorer {
  constructor(parent, sweep) {
    this.sweep = sweep;
    add(parent, "h3", { textContent: "Map" });
    this.controls = add(parent, "div", { className: "controls" });
    this.notice = add(parent, "p", { className: "notice limitation" });
    this.heading = add(parent, "p", { className: "caption heading" });
    this.figure = new Figure(parent, "map");
    const { plot, buttons } = this.figure;
    Object.assign(plot, { tabIndex: 0, role: "application", ariaLabel: `Map. ${KEYS}`,
                          onkeydown: (event) => this.press(event) });
    addButton(buttons, "Show all", () => this.zoom(() => undefined), { name: "unzoom" });
    this.number = add(add(buttons, "label", { textContent: "case " }), "input", {
      name: "case", size: 10, inputMode: "numeric", onchange: () => this.typed() });
    this.ring = add(parent, "div", { className: "ring", hidden: true });
    this.readout = add(parent, "p", { className: "readout", ariaLive: "polite" });
    this.explanation = add(parent, "p", { className: "caption explanation" });
    add(parent, "p", { className: "caption", textContent: KEYS });
    this.panel = add(parent, "div", { className: "case", tabIndex: -1 });
  }

  // Whatever makes no sense in `wanted` gets its usual value.
  show(wanted) {
    const { case: chosen, "zoom.x": x, "zoom.y": y, ...choices } = wanted;
    const isOld = (state) => JSON.stringify(state) === JSON.stringify(choices);
    const fresh = !this.view || !isOld(this.view.state);
    if (fresh) {
      this.view = makeView(this.sweep, choices);
      this.picture = mapPicture(this.view);
      this.cursor = undefined;
      this.readout.textContent = "";
    }
    const before = this.state ?? {};
    this.state = { ...this.view.state, "zoom.x": parseRange(x) && x, "zoom.y": parseRange(y) && y,
                   case: this.knows(chosen) ? chosen : undefined };
    const cell = this.showChosen();
    if (cell && (fresh || before.case !== chosen)) this.cursor = cell;
    if (fresh || Object.values(ZOOMS).some((key) => before[key] !== this.state[key])) this.draw();
    this.placeRing();
  }

  change(changes) {
    this.show(Object.fromEntries(Object.entries({ ...this.state, ...changes })
      .filter(([, value]) => value !== undefined)));
    writeAddress(this.sweep.name, this.state);
  }

  choose(key, value) {
    const outdated = [...OUTDATES[key] ?? []];
    if (this.view.axes.length < 2 && !key.startsWith(SLICE)) outdated.push(ZOOMS.yaxis);
    this.change({ ...Object.fromEntries(outdated.map((name) => [name, undefined])), [key]: value });
  }

  draw() {
    const { view, figure } = this;
    showControls(this.controls, view.controls, (key, value) => this.choose(key, value));
    this.notice.textContent = [view.refusal, limitation(view)].filter(Boolean).join(" ");
    this.heading.textContent = view.label;
    this.explanation.textContent = explanation(view);
    const listening = Boolean(figure.picture);
    const how = view.over.length && view.measure.how ? `${view.measure.how} of ` : "";
    figure.show((narrow) => {
      const { data, layout } = this.picture(narrow);
      for (const [along, key] of Object.entries(ZOOMS)) {
        const ends = parseRange(this.state[key]);
        const drawable = layout[along].type !== "log" || ends?.every((end) => Math.abs(end) < 300);
        if (ends && drawable) layout[along].range = ends;
        layout[along].autorange = !layout[along].range;
      }
      return { data, layout };
    }, [this.sweep.name, how + view.title, ...view.slice], `${explanation(view)} ${limitation(view)}`);
    if (!listening) this.listen(figure.plot);
  }

  listen(plot) {
    plot.append(this.ring);
    plot.on("plotly_afterplot", () => this.placeRing());
    plot.on("plotly_click", ({ points: [point] }) =>
      this.open(this.view.cells[point.data.name === "hover" ? point.z : point.customdata]));
    plot.on("plotly_relayout", (changed) => {
      const touched = (along) => Object.keys(changed).some((key) => key.startsWith(`${along}.`));
      if (!Object.keys(ZOOMS).some(touched)) return;
      this.zoom((ends, along) => (changed[`${along}.autorange`] ? undefined
        : touched(along) ? ends : parseRange(this.state[ZOOMS[along]])));
      if (Object.keys(ZOOMS).some((along) => changed[`${along}.autorange`])) this.figure.draw();
    });
  }

  // `to` takes an axis's range and name, and gives its new range, or undefined for all of it.
  zoom(to) {
    this.change(Object.fromEntries(Object.entries(ZOOMS).map(([along, key]) =>
      [key, to(this.figure.plot.layout[along].range, along)?.join("_")])));
  }

  knows(words) {
    const number = pointOf(this.sweep, words);
    return !Number.isNaN(number) && rowOf(this.sweep, number) !== null;
  }

  typed() {
    const words = this.number.value.trim();
    this.change({ case: words });
    if (words && !this.state.case) this.readout.textContent = `This sweep has no case ${words}.`;
  }

  open(cell) {
    if (!cell) return;
    this.change({ case: caseAt(this.sweep, this.view.cube.behind(cell, this.view.measure).number) });
    this.moveTo(cell);
    this.readout.textContent += `. Case ${this.state.case} is shown below.`;
  }

  // Gives the cell that leads to the chosen case, if one does.
  showChosen() {
    const { sweep, view: { cube, cells, measure }, state } = this;
    this.number.value = state.case ?? "";
    this.panel.replaceChildren();
    if (!state.case) return undefined;
    const number = pointOf(sweep, state.case);
    const place = cube === sweep.groups ? -1 : cube.placeOf(number);
    const cell = cells.find((each) => (cube === sweep.groups || each.places.includes(place))
      && cube.behind(each, measure).number === number);
    const several = cell && (cell.places.length > 1 || cube === sweep.groups);
    showCase(this.panel, sweep, state.case, several && `Of the ${sweep.members ? "grid points"
      : `${counted(sum(cell.counts))} cases`} in its cell, this is ${cube.behind(cell, measure).why}. ` +
      `The cell has ${cellLines(this.view, cell).slice(0, this.view.axes.length + 1).join(", ")}.`);
    return cell;
  }

  // It lies over the plot, since Plotly would draw all points anew for a shape.
  placeRing() {
    const { cursor, ring, figure: { plot } } = this;
    const area = plot.querySelector(".nsewdrag");
    ring.hidden = !cursor || !area;
    if (ring.hidden) return;
    const [x, y] = ["x", "y"].map((along) => {
      const { type, range: [low, high] } = plot.layout[`${along}axis`];
      return ((type === "log" ? Math.log10(cursor[along]) : cursor[along]) - low) / (high - low);
    });
    const marked = cursor.y === null;
    ring.hidden = !(x >= 0 && x <= 1 && (marked || (y >= 0 && y <= 1)));
    const [inner, outer] = [area, plot].map((element) => element.getBoundingClientRect());
    ring.style.left = `${inner.left - outer.left + x * inner.width}px`;
    ring.style.top = `${inner.bottom - outer.top - (marked ? MARK_STRIP : y) * inner.height}px`;
  }

  moveTo(cell) {
    this.cursor = cell;
    this.readout.textContent = cellLines(this.view, cell).join("; ");
    this.placeRing();
  }

  // In a heat map, the next cell of the row or column. Otherwise the next point along that axis.
  neighbour(a, step) {
    const { cursor, view: { cells, axes, scattered } } = this;
    if (!cursor) return cells[0];
    if (axes.length < 2 || (scattered && a === 0)) return cells[cursor.index + step];
    return best(cells, ({ ranks }) => {
      const ahead = (ranks[a] - cursor.ranks[a]) * step;
      return ahead > 0 ? -ahead - (scattered ? 0 : cells.length) * Math.abs(ranks[1 - a] - cursor.ranks[1 - a]) : NaN;
    });
  }

  zoomBy(factor) {
    this.zoom(([low, high], along) => {
      const at = this.cursor?.[along[0]] ?? null;
      const centre = at === null ? (low + high) / 2
        : this.figure.plot.layout[along].type === "log" ? Math.log10(at) : at;
      return [low, high].map((end) => centre + (end - centre) * factor);
    });
  }

  press(event) {
    const move = (cell) => cell && this.moveTo(cell);
    const open = () => this.open(this.cursor ?? this.view.cells[0]);
    const extreme = (sign) => move(best(this.view.cells, (cell) => sign * cell.value));
    const action = {
      ArrowLeft: () => move(this.neighbour(0, -1)), ArrowRight: () => move(this.neighbour(0, 1)),
      ArrowDown: () => move(this.neighbour(1, -1)), ArrowUp: () => move(this.neighbour(1, 1)),
      Home: () => extreme(-1), End: () => extreme(1), Enter: open, " ": open,
      "+": () => this.zoomBy(0.5), "-": () => this.zoomBy(2), 0: () => this.zoom(() => undefined),
    }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
}
