/* The extremes of outputs. The quartic only says where to look: a record is always a value that the
 * formula has on the solution, so one with a kink or a jump never overshoots. */
#ifndef ROLLSWEEP_OWN_KERNEL_OUTPUTS_H
#define ROLLSWEEP_OWN_KERNEL_OUTPUTS_H

/* A formula is smooth within a segment if the quartic's misfit is under this share of its range. */
#define SMOOTH_MISFIT 0.03

/* How far the quartic's slopes at the ends of a segment are from the formula's own. */
WIDE_INLINE wide formula_misfit(const struct segment *segment, int formula) {
    const struct quartic quartic = quartic_through(segment->watched[formula]);
    const wide *slopes = segment->watched[FORMULAS + formula];
    return wide_abs(quartic.c[1] - segment->h * slopes[0]) +
           wide_abs(quartic_at(&quartic, wide_all(1)).slope - segment->h * slopes[NODES - 1]);
}

WIDE_INLINE void output_take(struct notes *notes, int output, wide_mask lanes, wide value) {
    wide *records = notes->records[output];
    wide_update(&records[0], lanes, own_max(records[0], -value));
    wide_update(&records[1], lanes, own_max(records[1], value));
}

/* The largest value of sign times an output: a scan, and then golden sections around its best. */
static wide output_search(int output, double sign, struct probe probe) {
    enum {
        CELLS = 12,
        SECTIONS = 40
    };
    struct peak best = {wide_all(0), wide_all(-INFINITY)};
#pragma GCC unroll 1
    for (int i = 0; i <= CELLS; i++) {
        const wide at = wide_all((double)i / CELLS);
        best = peak_higher(best, at, sign * probe.value(probe.context, output, at));
    }
    wide left = wide_max(best.at - 1.0 / CELLS, wide_all(0));
    wide right = wide_min(best.at + 1.0 / CELLS, wide_all(1));
    for (int i = 0; i < SECTIONS; i++) {
        const wide far = wide_select(right - best.at > best.at - left, right, left);
        const wide at = best.at + 0.381966 * (far - best.at), before = best.at;
        best = peak_higher(best, at, sign * probe.value(probe.context, output, at));
        const wide loser = wide_select(best.at == at, before, at);
        wide_update(&left, loser < best.at, loser);
        wide_update(&right, loser > best.at, loser);
    }
    return best.value;
}

/* Raises the record of sign times an output by what lies inside the segment. */
OWN_APART void output_refine(const struct system *system, wide *record, wide_mask lanes,
                             const struct segment *segment, const state *y, int output, double sign,
                             struct probe probe) {
    wide samples[NODES];
    for (int node = 0; node < NODES; node++)
        samples[node] = sign * segment->watched[output][node];
    const struct interval range = samples_range(samples);
    const wide *slopes = segment->watched[FORMULAS + output], spread = range.high - range.low;
    const wide first = sign * segment->h * slopes[0], last = sign * segment->h * slopes[NODES - 1];
    const wide misfit = formula_misfit(segment, output);
    const wide bulge = range.high - wide_max(samples[0], samples[NODES - 1]);
    wide_mask turns = lanes & (first > 0) & (last < 0) & (first - last > 1e-3 * spread);
    wide_mask rough = lanes & ~(misfit <= SMOOTH_MISFIT * spread);
    if (wide_any(~turns & (rough | (lanes & (bulge > 0))))) {
        /* The samples of a conserved quantity differ only by the errors of the inner stages. */
        wide sizes[FORMULAS + 1];
        own_sizes(system->k, segment->t + segment->h, y->all, sizes);
        const wide noise =
            wide_sqrt(system->tolerance) * wide_only(own_is_finite(sizes[output]), sizes[output]);
        rough &= turns | (spread > noise);
        turns |= lanes & (bulge > noise);
    }
    turns &= ~rough;
    if (wide_any(turns)) {
        const wide value = sign * probe.value(probe.context, output, peak_of(samples).at);
        wide_update(record, turns, wide_max(value, *record));
    }
    if (wide_any(rough))
        wide_update(record, rough, wide_max(output_search(output, sign, probe), *record));
}

/* A segment's end may lie a little past an event, so it counts only as the start of the next. */
WIDE_INLINE void outputs_follow(const struct system *system, struct notes *notes, wide_mask lanes,
                                const struct segment *segment, const state *y, struct probe probe) {
#pragma GCC unroll 1
    for (int i = 0; i < OWN_OUTPUTS; i++) {
        output_take(notes, i, lanes, segment->watched[i][0]);
        wide *records = notes->records[i];
        const struct interval range = samples_range(segment->watched[i]);
        const wide reach = 0.5 * (range.high - range.low);
        const wide_mask low = lanes & (reach - range.low > records[0]);
        const wide_mask high = lanes & (reach + range.high > records[1]);
        if (wide_any(low))
            output_refine(system, &records[0], low, segment, y, i, -1, probe);
        if (wide_any(high))
            output_refine(system, &records[1], high, segment, y, i, 1, probe);
    }
}

#endif
