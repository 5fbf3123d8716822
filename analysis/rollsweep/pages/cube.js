// The cases that a report holds: slices them, and reduces them to cells.

const OK = 1;
const SAMPLE = "sample";
const SHARE = "share of ";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const mean = (values) => sum(values) / values.length;
const REDUCERS = {
  maximum: (values) => values.reduce((a, b) => Math.max(a, b)),
  minimum: (values) => values.reduce((a, b) => Math.min(a, b)),
  mean,
  median(values) {
    const sorted = Float64Array.from(values).sort();
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  },
  "standard deviation"(values) {
    if (!values.every(Number.isFinite)) return Infinity;
    const middle = mean(values);
    return Math.sqrt(mean(values.map((value) => (value - middle) ** 2)));
  },
};

const shareOf = (how) => (how.startsWith(SHARE) ? Number(how.slice(SHARE.length)) : null);

class Cube {
  constructor(sweep) {
    Object.assign(this, sweep);
    this.status = unpack(sweep.status, Int8Array);
    this.strides = this.shape.map((_, a) => this.shape.slice(a + 1).reduce((n, m) => n * m, 1));
    for (const result of Object.values(this.results)) {
      result.values &&= unpack(result.values, this.members ? Float64Array : Float32Array);
    }
  }

  // Cases are known by their place in the cube, which is their index only if nothing was left out.
  position(place, a) { return Math.floor(place / this.strides[a]) % this.shape[a]; }
  caseIndex(place) {
    return this.firstCase + sum(this.caseSteps.map((steps, a) => steps[this.position(place, a)]));
  }

  // Null where a formula has no value.
  valueOf(parameter, place) {
    return parameter.values[
      parameter.axes.reduce((before, a) => before * this.shape[a] + this.position(place, a), 0)];
  }

  // `fixed` holds pairs of an axis and a position along it.
  slice(fixed) {
    return range(this.status.length).filter((place) =>
      fixed.every(([a, position]) => this.position(place, a) === position));
  }

  reductions(result) {
    const classes = result.class ? [...new Set(result.values)].filter(Number.isFinite).sort() : [];
    return [...classes.map((value) => SHARE + value), ...Object.keys(REDUCERS)];
  }

  counts(places) {
    const counts = range(Object.keys(this.statusMarks).length + 1).map(() => 0);
    for (const place of places) counts[this.status[place]]++;
    return counts;
  }

  value(ok, result, how) {
    const values = ok.map((place) => result.values[place]).filter((value) => !Number.isNaN(value));
    if (values.length === 0) return { value: NaN };
    return { value: REDUCERS[how]?.(values) ?? mean(values.map((value) => value === shareOf(how))) };
  }

  // A cell's status is ok if any case is, and otherwise the commonest.
  cell(places, result, how) {
    const counts = this.counts(places);
    const ok = places.filter((place) => this.status[place] === OK);
    const ratios = this.limit && this.results[this.limit.result]?.values;
    const known = ratios ? places.map((place) => ratios[place]).filter(Number.isFinite) : [];
    return {
      places, counts,
      status: counts[OK] ? OK : counts.indexOf(Math.max(...counts)),
      ...this.value(ok, result, how),
      holds: result.holds && this.value(ok, this.results[result.holds], "mean").value,
      ratio: known.length ? REDUCERS.maximum(known) : null,
    };
  }
}
