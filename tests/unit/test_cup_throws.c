/* Seeded throws with friction. Usage: test_cup_throws [CASES [SEED]] */
#include "unit/check.h"
#include "unit/cup_cases.h"

#include <stdlib.h>
#include <string.h>

/* The sanitizers make a case ten times slower. */
#ifdef __SANITIZE_ADDRESS__
enum {
    CASES = 300
};
#else
enum {
    CASES = 10000
};
#endif
enum {
    COMPARED = 8, /* impacts */
    LOGGED = 2000
};

static const double G = 9.81;

static void draw_start(struct trial *t, gsl_rng *rng) {
    const double size = trial_param(t, "die_size"), speed = sqrt(G * size);
    const double play_x = (trial_param(t, "cup_width") - size) / 2;
    const double play_y = (trial_param(t, "cup_height") - size) / 2;
    const bool flat = chance(rng, 0.4), thrown = chance(rng, 0.6);
    const double x = between(rng, -play_x, play_x);
    const double y = flat && chance(rng, 0.7) ? -play_y : between(rng, -play_y, play_y);
    const double tilt = chance(rng, 0.2) ? between(rng, -0.8, 0.8) : 0;
    *t = VARY(*t, {"initial_cup_angle", tilt}, {"initial_die_x", x * cos(tilt) - y * sin(tilt)},
              {"initial_die_y", x * sin(tilt) + y * cos(tilt)},
              {"initial_die_angle", flat ? tilt : between(rng, -M_PI, M_PI)});
    maybe_set(t, rng, 0.7 * thrown, "initial_die_vx", -2 * speed, 2 * speed);
    maybe_set(t, rng, 0.7 * thrown, "initial_die_vy", -2 * speed, 2 * speed);
    maybe_set(t, rng, 0.7 * thrown, "initial_die_spin", -4 * speed / size, 4 * speed / size);
}

/* Shaken for 50 sqrt(size / g). A moved cup is then watched for long enough to see the die rest. */
static struct trial random_throw(gsl_rng *rng) {
    const double size = log_between(rng, 0.005, 0.5), unit = sqrt(size / G);
    const double mass = 1200 * pow(size, 3), a = between(rng, 0, 4 * G);
    const bool moved = chance(rng, 0.5);
    struct trial t =
        CUP({"drive", moved}, {"die_size", size}, {"die_mass", mass}, {"max_steps", 1e6},
            {"shake_duration", 50 * unit}, {"duration", (moved ? 2000 : 60) * unit});
    trial_set(&t, "cup_width", size * between(rng, 1.5, 8));
    trial_set(&t, "cup_height", size * between(rng, 1.5, 8));
    trial_set(&t, "friction", chance(rng, 0.05) ? 0 : between(rng, 0, 2));
    trial_set(&t, "restitution", chance(rng, 0.15) ? 0 : between(rng, 0, 0.95));
    trial_set(&t, "shake_omega", between(rng, 0.2, 3) / unit);
    maybe_set(&t, rng, 0.7, "shake_phase", -M_PI, M_PI);
    maybe_set(&t, rng, 0.7, "shake_elevation", -M_PI, M_PI);
    if (moved) {
        trial_set(&t, "shake_acceleration", a);
    } else {
        trial_set(&t, "cup_mass", mass * log_between(rng, 1, 100));
        trial_set(&t, "shake_force", a * trial_param(&t, "cup_mass"));
    }
    for (;;) {
        struct trial trial = t;
        draw_start(&trial, rng);
        if (model_screen(trial.model, trial.job.params, NULL) == STATUS_OK)
            return trial;
    }
}

static struct trial mirrored(struct trial t) {
    static const char *const ODD[] = {"initial_cup_angle", "initial_die_angle", "initial_die_x",
                                      "initial_die_vx", "initial_die_spin"};
    for (size_t i = 0; i < COUNT_OF(ODD); i++)
        trial_set(&t, ODD[i], -trial_param(&t, ODD[i]));
    return VARY(t, {"shake_elevation", M_PI - trial_param(&t, "shake_elevation")});
}

/* The walls and corners that take part in each of the first impacts. */
struct events {
    int count;
    double time[COMPARED];
    unsigned gaps[COMPARED];
};

static struct events events_of(struct trial trial, bool mirror) {
    const double shaken = trial_param(&trial, "shake_duration");
    struct trial t = traced(VARY(trial, {"duration", shaken}, {"max_steps", 500}), 0, 4 * COMPARED);
    struct events e = {0};
    for (size_t row = 0; row < t.recorded[1]; row++) {
        const double time = *trial_row(&t, "impact_time", row) / shaken;
        const int corner = (int)*trial_row(&t, "impact_corner", row);
        const int wall = (int)*trial_row(&t, "impact_wall", row);
        if (e.count == 0 || time > e.time[e.count - 1] * (1 + 1e-12)) {
            if (e.count == COMPARED)
                break;
            e.time[e.count++] = time;
        }
        e.gaps[e.count - 1] |= 1U << (mirror ? 4 * (corner ^ 1) + (-wall & 3) : 4 * corner + wall);
    }
    trials_free(&t, 1);
    return e;
}

static bool same_events(struct events a, struct events b) {
    bool same = a.count == b.count;
    for (int i = 0; i < a.count && same; i++)
        same = a.gaps[i] == b.gaps[i] && fabs(a.time[i] - b.time[i]) <= 1e-6 * a.time[i];
    for (int i = 0; i < COMPARED && !same; i++)
        fprintf(stderr, "    %04x at %.12f, %04x at %.12f\n", a.gaps[i], a.time[i], b.gaps[i],
                b.time[i]);
    return same;
}

/* Of the relative motion, from the velocities of both bodies. */
static double kinetic(const struct trial *t, const double *v) {
    const double m = trial_param(t, "die_mass"), cup = trial_param(t, "cup_mass");
    const struct shape s = shape_of(t);
    const double reduced = trial_param(t, "drive") == 1 ? m : m * cup / (m + cup);
    return (reduced * (pow(v[DIE_X] - v[CUP_X], 2) + pow(v[DIE_Y] - v[CUP_Y], 2)) +
            m * pow(s.size * v[DIE_ANGLE], 2) / 6 +
            cup * (s.width * s.width + s.height * s.height) * pow(v[CUP_ANGLE], 2) / 6) /
           2;
}

/* Without the shaking, the energy after each impact is at most that after the one before. */
static bool never_gains(struct trial trial, size_t *impacts) {
    const double unit = sqrt(trial_param(&trial, "die_size") / G);
    struct trial t =
        traced(VARY(trial, {"shake_duration", 5 * unit}, {"duration", 25 * unit}), 0, LOGGED);
    const double m = trial_param(&t, "die_mass"), cup = trial_param(&t, "cup_mass");
    const double weight = G * (trial_param(&t, "drive") == 1 ? m : m * cup / (m + cup));
    const double scale = weight * trial_param(&t, "cup_height");
    double last = INFINITY;
    bool holds = true;
    for (size_t row = 0; row < t.recorded[1]; row++) {
        if (*trial_row(&t, "impact_time", row) < 5 * unit)
            continue;
        const double *q = trial_row(&t, "impact_position", row);
        const double moving = kinetic(&t, trial_row(&t, "impact_velocity", row));
        const double energy = moving + weight * (q[DIE_Y] - q[CUP_Y]);
        holds &= energy <= last + 1e-9 * (moving + scale);
        last = energy;
        ++*impacts;
    }
    trials_free(&t, 1);
    return holds;
}

int main(int argc, char **argv) {
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : CASES;
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, argc > 2 ? strtoul(argv[2], NULL, 10) : 1);
    struct trial *trials = malloc(count * sizeof *trials);
    for (size_t i = 0; i < count; i++)
        trials[i] = random_throw(rng);
    trials_solve(trials, count, isa_best());

    size_t ok = 0, accurate = 0, jammed = 0, should_rest = 0, impacts = 0;
    double worst = 0, deepest = 0;
    for (size_t i = 0; i < count; i++) {
        const struct trial *t = &trials[i];
        if (t->status != STATUS_OK) {
            describe(t);
            continue;
        }
        const double error = trial_result(t, "energy_error_max");
        const double depth = trial_result(t, "penetration_max") / trial_param(t, "die_size");
        const bool rests = trial_param(t, "drive") == 1 && trial_param(t, "friction") >= 0.1 &&
                           trial_param(t, "initial_cup_angle") == 0;
        ok++;
        accurate += error < 1e-7;
        jammed += trial_result(t, "jams") > 0;
        should_rest += rests;
        worst = fmax(worst, error);
        deepest = fmax(deepest, depth);
        const struct events events = events_of(*t, false);
        if (!CHECK(depth < 1e-8) || !CHECK(!rests || trial_result(t, "rest_time") >= 0) ||
            !CHECK(never_gains(*t, &impacts)) ||
            !CHECK(same_events(events, events_of(mirrored(*t), true))) ||
            !CHECK(
                same_events(events, events_of(cup_rescaled(*t, log_between(rng, 0.1, 10)), false))))
            describe(t);
    }
    printf("%zu of %zu throws are ok, %zu jam, and %zu must rest; %zu have an energy error under "
           "1e-7, the largest is %.1e; no corner is deeper than %.1e sizes; %zu impacts checked\n",
           ok, count, jammed, should_rest, accurate, worst, deepest, impacts);
    CHECK((double)ok >= 0.999 * (double)count);
    CHECK((double)accurate >= 0.99 * (double)ok);
    free(trials);
    gsl_rng_free(rng);
    return check_report();
}
