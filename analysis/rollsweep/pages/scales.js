// Where a view's values are drawn: along the axes, and on the scale of colours.

// A few values in a heat map are evenly spaced.
function ruler(parameter, heatMap) {
  const values = parameter.order.distinct;
  const listed = parameter.words || (heatMap && values.length <= 12);
  const places = listed ? range(values.length) : values;
  const layout = axis(literal(parameter.label), listed
    ? { type: "linear", tickvals: places, zeroline: false,
        ticktext: values.map((value) => literal(parameter.text(value, 4))) }
    : { type: parameter.log ? "log" : "linear", zeroline: false });
  if (heatMap) {
    // Left to itself, Plotly would pad the map to make room for symbols.
    const along = places.map((place) => (layout.type === "log" ? Math.log10(place) : place));
    const beyond = (end, next = end + 1) => end - (next - end) / 2;
    Object.assign(layout, { showgrid: false, range: [beyond(along[0], along[1]),
                                                     beyond(along.at(-1), along.at(-2) ?? along[0] - 1)] });
  }
  return { places, layout };
}

const changesSign = (low, high) => Math.min(-low, high) > DATA.roundOff * Math.max(-low, high);

function logScale(low, high) {
  const [from, to] = [low, high].map(Math.log10);
  const decades = to - from >= 2;
  const tickvals = decades ? range(9).map((i) => Math.ceil(from) + i * Math.ceil((to - from) / 8))
    : range(5).map((i) => from + (i * (to - from)) / 4);
  const values = tickvals.map((power) => 10 ** power);
  return { place: Math.log10, ticks: { tickvals, ticktext: tickvals.map((power, i) =>
    (decades ? `10<sup>${power}</sup>` : textApart(values, i, 3))) } };
}

function classScale(classes) {
  const colours = classes.flatMap((_, i) => [i, i + 1].map((edge) =>
    [edge / classes.length, DATA.palette[i % DATA.palette.length]]));
  return { place: (value) => classes.indexOf(value), colours, ends: [-0.5, classes.length - 0.5],
           ticks: { tickvals: range(classes.length), ticktext: classes.map(String) } };
}

// Each side of zero is stretched to its own extreme.
function divergingScale(low, high) {
  return { place: (value) => value / (value < 0 ? -low : high), colours: DATA.diverging,
           ends: [-1, 1], signed: true, ticks: {
             tickvals: [-1, -0.5, 0, 0.5, 1],
             ticktext: [low, low / 2, 0, high / 2, high].map((value) => text(value, 3)) } };
}

// `place` gives the number that stands for a value's colour.
function colourScale({ cells, log, result, measure }) {
  const values = cells.filter((cell) => !cell.mark).map((cell) => cell.value);
  const plain = { place: (value) => value, ticks: { exponentformat: "power" } };
  if (values.length === 0) return { ...plain, empty: true };
  const [low, high] = [REDUCERS.minimum(values), REDUCERS.maximum(values)];
  if (log) return logScale(low, high);
  if (["maximum", "minimum"].includes(measure.how) && result.classes.length
      && values.every((value) => result.classes.includes(value))) return classScale(result.classes);
  return changesSign(low, high) ? divergingScale(low, high) : plain;
}

// `prefix` is z for a heat map and c for markers. A narrow map has its label above it.
function colouring(view, scale, prefix, narrow) {
  const title = narrow ? "" : wrapped(view.label, 60).map(literal).join(" <br>");
  return {
    colorscale: scale.colours ?? "Viridis", showscale: !scale.empty,
    colorbar: { ...scale.ticks, title: { text: title, side: "right" }, thickness: narrow ? 8 : 16,
                xpad: narrow ? 0 : 10 },
    ...(scale.ends && { [`${prefix}min`]: scale.ends[0], [`${prefix}max`]: scale.ends[1] }),
  };
}
