// A plot that follows the width of its place on the page, and saves itself with a title.

const NARROW = 560;
const SAVED_WIDTH = 1000;

function addButton(parent, label, onclick, more = {}) {
  return add(parent, "button", { type: "button", textContent: label, onclick, ...more });
}

class Figure {
  constructor(parent, className) {
    this.plot = add(parent, "div", { className: `chart ${className}` });
    this.buttons = add(parent, "div", { className: "buttons" });
    for (const format of ["png", "svg"]) {
      addButton(this.buttons, `Save ${format.toUpperCase()}`, () => this.save(format), { name: format });
    }
    new ResizeObserver(() => {
      if (this.picture && this.plot.clientWidth && this.plot.clientWidth !== this.width) this.draw();
    }).observe(this.plot);
  }

  // `picture` takes whether it must be narrow, and gives Plotly's data and layout. `names` say what
  // it shows, and `caption` the rest.
  show(picture, names, caption = "") {
    Object.assign(this, { picture, names: [DATA.file, ...names], caption });
    this.draw();
  }

  draw() {
    this.width = this.plot.clientWidth;
    const narrow = this.width < NARROW;
    const { data, layout } = this.picture(narrow);
    if (narrow) for (const along of [layout.xaxis, layout.yaxis]) if (along.title) along.title.standoff = 4;
    Plotly.react(this.plot, data, {
      font: { ...FONT, size: narrow ? 11 : FONT.size }, width: this.width, height: this.plot.clientHeight,
      margin: { t: 28, b: 40, l: narrow ? 36 : 60, r: 8 }, ...layout,
    }, { ...PLOT_OPTIONS, responsive: false, doubleClick: "autosize", showTips: false,
         displayModeBar: !narrow && "hover",
         modeBarButtonsToRemove: [...PLOT_OPTIONS.modeBarButtonsToRemove, "toImage", "resetScale2d"] });
  }

  async save(format) {
    const { data, layout } = this.picture(false);
    const lines = [this.names.join(", "), this.caption].flatMap((words) => wrapped(words, 115));
    const top = 60 + 20 * lines.length;
    const height = top + 560;
    const title = { text: lines.map(literal).join("<br>"), font: { size: 14 }, x: 0.02, xanchor: "left",
                    y: 1 - 24 / height, yanchor: "top" };
    const href = await Plotly.toImage(
      { data, layout: { ...layout, font: FONT, title, margin: { t: top } } },
      { format, width: SAVED_WIDTH, height, scale: format === "png" ? 2 : 1 });
    const stem = this.names.map((name, i) => (i ? name : name.replace(/\.h5$/, ""))
      .replaceAll(" = ", "=").replaceAll("<", "lt").replaceAll(">", "gt").replaceAll("!=", "ne")
      .replace(/[^\p{L}\p{N}_.=+-]+/gu, "_")).join("-");
    Object.assign(document.createElement("a"), { href, download: `${stem.slice(0, 200)}.${format}` }).click();
  }
}
