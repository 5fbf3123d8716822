// Places that stand for many cases: the grid points of a reduced sweep, and the groups of a large
// one. They are combined into the figures that their members would give.

function wilson(share, count) {
  const weight = DATA.normal ** 2 / count;
  const centre = (share + weight / 2) / (1 + weight);
  const half = Math.sqrt(weight * share * (1 - share) + weight ** 2 / 4) / (1 + weight);
  return [share ? centre - half : 0, share < 1 ? centre + half : 1];
}

// Past its table, Student's t nears the normal value as one over the degrees of freedom.
function student(freedom) {
  const last = DATA.student.length - 1;
  return DATA.student[freedom] ?? DATA.normal + (DATA.student[last] - DATA.normal) * last / freedom;
}

class MemberCube extends Cube {
  isPooled(name) { return this.sweep.results[name].pooled; }

  has(name) { return super.has(name) || super.has(`${name}_count`); }

  hits(name, value, place) {
    const shares = this.columns[this.sweep.results[name].shares[value]];
    return Math.round(shares[place] * this.columns[`${name}_count`][place]) || 0;
  }

  finite(name) { return this.columns[`${name}_count`]; }

  reductions(name) {
    if (!this.isPooled(name)) return super.reductions(name);
    return super.reductions(name).filter((how) =>
      (this.sweep.results[name].shares ? !(how in REDUCERS) : how !== "median"));
  }

  condition(name, words) {
    const known = !this.isPooled(name) || this.sweep.results[name].classes.length;
    return known || words.trim() === "finite" ? super.condition(name, words) : null;
  }

  counts(places) {
    const columns = this.sweep.statuses.map((name) => this.columns[`members_${name}`]);
    const counts = columns.map(() => 0);
    for (const place of places) {
      const each = columns.map((members) => members?.[place] || 0);
      if (sum(each) === 0) counts[this.status[place]] += this.sweep.members;
      each.forEach((count, status) => { counts[status] += count; });
    }
    return counts;
  }

  meeting(place, { name, meets }) {
    const { classes } = this.sweep.results[name];
    return classes.length ? sum(classes.filter(meets).map((value) => this.hits(name, value, place)))
      : this.finite(name)[place];
  }

  value(ok, measure) {
    const { name, how, meets } = measure;
    if (!this.isPooled(name)) return super.value(ok, measure);
    const filled = ok.filter((place) => this.columns[`${name}_count`][place] > 0);
    const part = (suffix) => filled.map((place) => this.columns[`${name}_${suffix}`][place]);
    const counts = part("count");
    const count = sum(counts);
    if (meets) {
      const [hits, among] = [sum(ok.map((place) => this.meeting(place, measure))), this.counts(ok)[OK]];
      return { value: hits / among, count, hits, among, interval: wilson(hits / among, among) };
    }
    if (count === 0) return { value: NaN, count };
    if (how === "minimum" || how === "maximum") return { value: REDUCERS[how](part(how.slice(0, 3))), count };
    const means = part("mean");
    if (!means.every(Number.isFinite)) return { value: how === "mean" ? sum(means) : Infinity, count };
    const weighted = (values) => sum(values.map((value, i) => value * (counts[i] / count)));
    const value = means[0] + weighted(means.map((each) => each - means[0]));
    const deviation = Math.sqrt(weighted(part("std").map((s, i) => s ** 2 + (means[i] - value) ** 2)));
    if (how !== "mean") return { value: deviation, count };
    if (this.sweep.results[name].yesOrNo) return { value, count, interval: wilson(value, count) };
    const half = student(count - 1) * deviation / Math.sqrt(count - 1);
    return { value, count, interval: count > 1 ? [value - half, value + half] : undefined };
  }

  // Of the members, only the extremes are known.
  extreme(ok, { name, how }) {
    const [end, sign, word] = how === "minimum" ? ["min", -1, "smallest"] : ["max", 1, "largest"];
    return [best(ok, (place) => sign * this.columns[`${name}_${end}`][place]),
            `the one with the ${word} value`, end];
  }

  telling(cell, measure) {
    if (!this.isPooled(measure.name)) return super.telling(cell, measure);
    if (!measure.meets) return this.extreme(cell.ok, measure);
    return [best(cell.ok, (place) => this.meeting(place, measure)),
            "the one with the most members that meet the condition"];
  }
}

class GroupCube extends MemberCube {
  isPooled() { return true; }

  has(name) { return `${name}_count` in this.columns; }

  hits(name, value, place) { return this.columns[`${name}_hits_${value}`][place]; }

  finite(name) { return this.columns[`${name}_finite`]; }

  get ratios() { return this.columns["largest ratio"]; }

  // Intervals are for the members of a reduced sweep; the cases of a grid are no sample.
  value(ok, measure) {
    const found = super.value(ok, measure);
    return this.sweep.results[measure.name].pooled ? found : { ...found, interval: undefined };
  }

  behind({ ok, places }, measure) {
    const [place, why, end] = this.extreme(ok, measure);
    return place === undefined ? { number: this.columns["first case"][places[0]], why: "the first" }
      : { number: this.columns[`${measure.name} at ${end}`][place], why };
  }
}
