// The grid points of a reduced sweep, combined into the figures that their members would give.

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
  stored(name, places) { return places.map((place) => this.results[name].values[place]); }

  reductions(result) {
    if (result.shares) return Object.keys(result.shares).map((value) => SHARE + value);
    if (result.pooled) return Object.keys(REDUCERS).filter((how) => how !== "median");
    return super.reductions(result);
  }

  counts(places) {
    const counts = this.memberCounts.map(() => 0);
    for (const place of places) {
      const each = this.memberCounts.map((name) => this.results[name]?.values[place] || 0);
      if (sum(each) === 0) counts[this.status[place]] += this.members;
      each.forEach((count, status) => { counts[status] += count; });
    }
    return counts;
  }

  value(ok, result, how) {
    if (!result.pooled) return super.value(ok, result, how);
    const filled = ok.filter((place) => this.results[`${result.pooled}_count`].values[place] > 0);
    if (filled.length === 0) return { value: NaN };
    const part = (suffix) => this.stored(`${result.pooled}_${suffix}`, filled);
    const counts = part("count");
    const count = sum(counts);
    const weighted = (values) => sum(values.map((value, i) => value * (counts[i] / count)));
    if (result.shares) {
      const shares = this.stored(result.shares[shareOf(how)], filled);
      const members = this.counts(ok)[OK];
      const value = sum(shares.map((share, i) => Math.round(share * counts[i]))) / members;
      return { value, interval: wilson(value, members) };
    }
    if (how === "minimum" || how === "maximum") return { value: REDUCERS[how](part(how.slice(0, 3))) };
    const means = part("mean");
    const value = means[0] + weighted(means.map((each) => each - means[0]));
    const deviation = Math.sqrt(weighted(part("std").map((s, i) => s ** 2 + (means[i] - value) ** 2)));
    if (how !== "mean") return { value: deviation };
    if (result.yesOrNo) return { value, interval: wilson(value, count) };
    const half = student(count - 1) * deviation / Math.sqrt(count - 1);
    return { value, interval: count > 1 ? [value - half, value + half] : undefined };
  }
}
