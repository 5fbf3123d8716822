// The cases that a report holds: slices them, and reduces them to cells.

const [PENDING, OK] = [0, 1];
const SAMPLE = "sample";
const SHARE = "share of ";
const WHERE = "share that meets a condition";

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

// The first item with the highest score; undefined if none has one.
function best(items, score) {
  let [found, highest] = [undefined, NaN];
  for (const item of items) {
    const value = score(item);
    if (!Number.isNaN(value) && !(value <= highest)) [found, highest] = [item, value];
  }
  return found;
}

class Parameter {
  constructor(data) {
    Object.assign(this, data);
    // Null where a formula has no value.
    this.values = Array.from(data.values, (value) =>
      data.words?.[value] ?? (Number.isFinite(value) ? value : null));
  }

  // The distinct values in the order of drawing, and the place of each among them.
  get order() {
    if (!this.known) {
      const distinct = [...new Set(this.values)].filter((value) => value !== null);
      if (!this.words) distinct.sort((a, b) => a - b);
      this.known = { distinct, rank: new Map(distinct.map((value, i) => [value, i])) };
    }
    return this.known;
  }

  text(value, digits = 6) {
    const rank = this.order.rank.get(value);
    if (!this.ends) return textApart(this.order.distinct, rank, digits);
    return [...new Set(this.ends.map((ends) => textApart(ends, rank, digits)))].join(" to ");
  }
}

// A `measure` says what a cell shows: the result's `name`, and `how` to reduce it, or the `meets`
// of a share.
class Cube {
  constructor(sweep, data) {
    Object.assign(this, data, { sweep, parameters: data.parameters.map((p) => new Parameter(p)) });
    this.strides = this.shape.map((_, a) => this.shape.slice(a + 1).reduce((n, m) => n * m, 1));
  }

  position(place, a) { return Math.floor(place / this.strides[a]) % this.shape[a]; }

  // Of the case, or of the grid point in a reduced sweep.
  number(place) {
    return this.firstCase + sum(this.caseSteps.map((steps, a) => steps[this.position(place, a)]));
  }

  placeOf(number) {
    if (number < this.status.length && this.number(number) === number) return number;
    return this.status.findIndex((_, place) => this.number(place) === number);
  }

  valueOf(parameter, place) {
    return parameter.values[
      parameter.axes.reduce((before, a) => before * this.shape[a] + this.position(place, a), 0)];
  }

  // `fixed` holds pairs of an axis and a position along it.
  slice(fixed) {
    return range(this.status.length).filter((place) =>
      fixed.every(([a, position]) => this.position(place, a) === position));
  }

  reductions(name) {
    return [...this.sweep.results[name].classes.map((value) => SHARE + value),
            ...Object.keys(REDUCERS), WHERE];
  }

  // Null if the page cannot tell exactly which cases meet it.
  condition(name, words) {
    const rounded = this.single && this.columns[name] instanceof Float32Array;
    return parseCondition(words, rounded ? Math.fround : undefined);
  }

  counts(places) {
    const counts = this.sweep.statuses.map(() => 0);
    for (const place of places) counts[this.status[place]]++;
    return counts;
  }

  // With the number of cases that have a value, and for a share the number that meet its condition.
  value(ok, { name, how, meets }) {
    const values = ok.map((place) => this.columns[name][place]).filter((value) => !Number.isNaN(value));
    if (!meets) return { value: values.length ? REDUCERS[how](values) : NaN, count: values.length };
    const hits = values.filter(meets).length;
    return { value: hits / ok.length, count: values.length, hits, among: ok.length };
  }

  get ratios() { return this.columns[this.sweep.limit?.result]; }

  // A cell's status is ok if any case is, and otherwise the commonest.
  cell(places, measure) {
    const counts = this.counts(places);
    const ok = places.filter((place) => this.status[place] === OK);
    const { ratios } = this;
    const known = ratios ? places.map((place) => ratios[place]).filter(Number.isFinite) : [];
    const { holds } = this.sweep.results[measure.name];
    return {
      places, ok, counts,
      status: counts[OK] ? OK : counts.indexOf(Math.max(...counts)),
      ...this.value(ok, measure),
      holds: holds && this.has(holds) && this.value(ok, { name: holds, how: "mean" }).value,
      ratio: known.length ? REDUCERS.maximum(known) : null,
    };
  }

  has(name) { return name in this.columns; }

  // The place that a cell leads to, if any has a value, and what marks it out.
  telling({ ok, value }, { name, how, meets }) {
    const of = (place) => this.columns[name][place];
    if (meets) return [ok.find((place) => meets(of(place))), "the first that meets the condition"];
    if (how === "minimum") return [best(ok, (place) => -of(place)), "the one with the smallest value"];
    if (how === "maximum" || !Number.isFinite(value)) {
      return [best(ok, of), "the one with the largest value"];
    }
    if (how !== "standard deviation") {
      return [best(ok, (place) => -Math.abs(of(place) - value)), `the one nearest to the ${how}`];
    }
    const middle = this.value(ok, { name, how: "mean" }).value;
    return [best(ok, (place) => Math.abs(of(place) - middle)), "the one farthest from the mean"];
  }

  behind(cell, measure) {
    const [place, why] = this.telling(cell, measure);
    if (place !== undefined) return { number: this.number(place), why };
    return { number: this.number(cell.places.find((each) => this.status[each] === cell.status)
                                 ?? cell.places[0]),
             why: `the first that is ${this.sweep.statusMarks[cell.status]?.label ?? "ok"}` };
  }
}
