/* Users' events, as docs/model-files.md gives their rules, over the guards of solve/events.h. */
#ifndef ROLLSWEEP_OWN_KERNEL_EVENTS_H
#define ROLLSWEEP_OWN_KERNEL_EVENTS_H

#include <float.h>

enum {
    MAX_ROUNDS = 200,   /* of events that set each other off at one instant */
    LEAST_HEIGHT = 256, /* of a bounce that can be followed, in units of round-off */
};

/* Events are simultaneous within this share of the time. */
#define SAME_TIME 1e-12

WIDE_INLINE wide event_noise(wide size) {
    return 4 * DBL_EPSILON * wide_only(own_is_finite(size), size);
}

WIDE_INLINE wide_mask system_eventful(UNUSED const struct system *system) {
    return ~(wide_mask){0};
}

static inline struct guards system_guards(const struct system *system,
                                          const struct segment *segment, const state *y,
                                          UNUSED const state *rate) {
    struct guards guards;
    wide sizes[FORMULAS];
    own_sizes(system->k, segment->t + segment->h, y->all, sizes);
    FOR_EACH_GUARD (j) {
        const wide slope = segment->watched[FORMULAS + FIRST_GUARD + j][NODES - 1];
        guards.noise[j] = event_noise(sizes[FIRST_GUARD + j]);
        guards.slope[j] = wide_only(own_is_finite(slope), slope);
    }
    return guards;
}

static inline wide_mask system_guard_is_rough(const struct segment *segment, int guard,
                                              wide noise) {
    const struct interval range = samples_range(segment->watched[FIRST_GUARD + guard]);
    const wide misfit = formula_misfit(segment, FIRST_GUARD + guard),
               spread = range.high - range.low;
    return (misfit > SMOOTH_MISFIT * spread + 64 * noise) & (range.high + spread + misfit >= 0);
}

static inline void system_rewind(struct system *system, wide_mask lanes, UNUSED const state *y) {
    FOR_EACH_GUARD (j) {
        wide_update(&system->sense[j], lanes, wide_all(1));
        wide_update(&system->level[j], lanes, wide_all(0));
    }
}

/* The formulas at one instant. */
struct sighting {
    wide energy;
    struct event_sighting {
        wide when, slope, noise;
        wide band; /* within this of 0, `when` is at 0 */
    } events[GUARDS];
};

/* The outputs' extremes take it in, in these lanes. */
OWN_APART void events_sight(const struct system *system, struct notes *notes, wide_mask lanes,
                            wide t, const state *y, struct sighting *seen) {
    wide rate[STATES], energy[2], watched[WATCHED], sizes[FORMULAS], slope_sizes[GUARDS];
    own_evaluate(system->k, t, y->all, false, false, NULL, rate, energy, watched);
    own_sizes(system->k, t, y->all, sizes);
    own_slope_sizes(system->k, t, y->all, rate, slope_sizes);
    seen->energy = energy[0] + energy[1];
#pragma GCC unroll 1
    for (int i = 0; i < OWN_OUTPUTS; i++)
        output_take(notes, i, lanes, watched[i]);
    FOR_EACH_GUARD (j) {
        /* A slope that is mere round-off neither rises nor falls. */
        wide slope = watched[FORMULAS + FIRST_GUARD + j];
        wide_update(&slope, wide_abs(slope) < event_noise(slope_sizes[j]), wide_all(0));
        const wide noise = event_noise(sizes[FIRST_GUARD + j]);
        const wide drift = wide_only(own_is_finite(slope), wide_abs(slope)) * SAME_TIME * t;
        seen->events[j] =
            (struct event_sighting){watched[FIRST_GUARD + j], slope, noise, 4 * noise + drift};
    }
}

WIDE_INLINE wide_mask event_is_up(const struct event_sighting *now, wide level, wide band) {
    return (now->when - level > band) | ((now->when - level >= -band) & (now->slope > 0));
}

/* Arms or disarms an event, in these lanes. Its guard then starts from 0 at the most. */
static inline void event_arm(struct system *system, int j, wide_mask lanes, wide_mask armed,
                             const struct event_sighting *now) {
    const wide sense = wide_select(armed, wide_all(-1), wide_all(1));
    wide_update(&system->sense[j], lanes, sense);
    wide_update(&system->level[j], lanes,
                wide_only(sense * now->when > 0.5 * now->noise, now->when));
}

/* After its own jump. One that has taken all of the slope, as a plastic impact does, stays armed.
 */
static inline void event_rearm(struct system *system, struct event_notes *notes, int j,
                               wide_mask lanes, const struct event_sighting *before,
                               const struct event_sighting *now) {
    const wide band = wide_max(before->band, now->band), level = system->level[j];
    const wide_mask at_zero = wide_abs(now->when - level) <= band;
    const wide_mask turned = at_zero & (before->slope < 0) & (now->slope >= 1e-6 * before->slope);
    event_arm(system, j, lanes, turned | event_is_up(now, level, band), now);
    wide_update(&notes->height, lanes, wide_select(turned, wide_all(0), wide_all(INFINITY)));
}

/* After another's jump. Gives the lanes in which that has set this one off. */
static inline wide_mask event_follow(struct system *system, int j, wide_mask lanes,
                                     const struct event_sighting *before,
                                     const struct event_sighting *now) {
    lanes &= (now->when != before->when) | (now->slope != before->slope);
    const wide_mask armed = system->sense[j] < 0;
    const wide band = wide_max(before->band, now->band), level = system->level[j];
    const wide_mask up = event_is_up(now, level, band);
    const wide_mask falls =
        (now->when - level < -band) | (now->slope < 0) | (before->when - level > band);
    event_arm(system, j, lanes & ~armed, up, now);
    return lanes & armed & ~up & falls;
}

/* Carries out event j in the lanes where it is due, and gives whether it stops them. */
static bool event_fire(struct system *system, struct notes *notes, int j, wide_mask *due, wide t,
                       state *y, struct sighting *seen) {
    const wide_mask lanes = due[j];
    struct event_notes *own = &notes->events[j];
    wide_update(&own->first_time, lanes & (own->count == 0), t);
    own->count += own_truth(lanes);

    state after = *y;
    const bool stops = own_set(system->k, t, y->all, j, after.all);
    WIDE_UPDATE_ALL(y, lanes, &after);
    const struct sighting before = *seen;
    events_sight(system, notes, lanes, t, y, seen);
    wide_update(&y->dissipated, lanes, y->dissipated + (before.energy - seen->energy));

    due[j] = (wide_mask){0};
    event_rearm(system, own, j, lanes, &before.events[j], &seen->events[j]);
    FOR_EACH_GUARD (i)
        if (i != j)
            due[i] |= event_follow(system, i, lanes & ~due[i], &before.events[i], &seen->events[i]);
    return stops;
}

/* Finds the events that are due along with that of the guard, and arms those that rise. Gives the
 * lanes in which bounces have become too low to follow. */
static wide_mask events_gather(struct system *system, const struct notes *notes, wide_mask lanes,
                               wide guard, const struct sighting *seen, wide_mask *due) {
    wide_mask piled = {0};
    FOR_EACH_GUARD (j) {
        const struct event_sighting *now = &seen->events[j];
        const wide_mask armed = lanes & (system->sense[j] < 0), own = guard == (double)j;
        const wide above = now->when - system->level[j];
        due[j] = armed & (own | ((above <= now->band) & (now->slope < 0)));
        piled |= armed & own & (notes->events[j].height <= LEAST_HEIGHT * now->noise);
        const wide_mask rises = own | event_is_up(now, system->level[j], now->band);
        event_arm(system, j, lanes & ~armed & (rises | (guard == (double)GUARD_START)), rises, now);
    }
    FOR_EACH_GUARD (j)
        due[j] &= ~piled;
    return piled;
}

OWN_APART struct jump system_jump(struct system *system, UNUSED struct needs needs,
                                  struct notes *notes, wide_mask lanes, wide guard, wide t,
                                  state *y) {
    struct jump jump = {.branch = wide_all(0)};
    struct sighting seen;
    wide_mask due[GUARDS], left = lanes;
    events_sight(system, notes, lanes, t, y, &seen);
    wide_mask piled = events_gather(system, notes, lanes, guard, &seen, due);
    for (int round = 0; round < MAX_ROUNDS && wide_any(left); round++) {
        FOR_EACH_GUARD (j) {
            const wide_mask fires = due[j];
            wide_update(&jump.branch, fires, 0.7 * jump.branch + (double)(j + 1));
            if (wide_any(fires) && event_fire(system, notes, j, due, t, y, &seen))
                jump.stops |= fires;
        }
        left = (wide_mask){0};
        FOR_EACH_GUARD (j)
            left |= due[j];
    }
    piled |= left & ~jump.stops;
    wide_update(&notes->piled_up, piled, wide_all(1));
    jump.stops |= piled;
    return jump;
}

#endif
