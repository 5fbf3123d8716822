/* Every step that the cup's kernel plans, against the 16 gaps at dense times within it. */
#include "curve/spline.h"
#include "model/create.h"
#include "model/cup/kernel.h"
#include "model/cup/playback.h"
#include "model/cup/world.h"
#include "unit/check.h"
#include "unit/cup_cases.h"

#include <stdlib.h>

enum {
    CASES = 5000,
    ROUNDS = 40,  /* of a case */
    SAMPLES = 48, /* of a step */
    KNOTS = 40,
};

/* One case, alone in the first lane of a kernel. */
struct solo {
    const struct kernel *kernel;
    struct column column;
    struct system sys;
    struct flight flight;
};

static void solo_start(struct solo *solo, const struct trial *t, enum isa isa) {
    static const struct kernel *const KERNELS[] = {ISA_LIST(cup_kernel)};
    const struct kernel *kernel = solo->kernel = KERNELS[isa];
    struct cup_params params;
    struct motion motion;
    memcpy(&params, t->job.params, sizeof params);
    cup_world_start(&params, t->model->curves, &solo->sys, &motion);
    solo->flight = (struct flight){.motion = motion, .until = params.duration};

    const size_t size = kernel->packs * kernel->pack_size;
    solo->column = (struct column){memset(aligned_alloc(64, size), 0, size), (size_t)kernel->lanes};
    const struct pack pack = {solo->sys, solo->flight, {{&solo->sys}}};
    column_put(solo->column, 0, &pack, sizeof pack);
}

/* False once the case is over, or needs the scalar path. */
static bool solo_round(struct solo *solo) {
    struct flight *f = &solo->flight;
    solo->kernel->advance(solo->column.first, 1, 1);
    column_get(solo->column, offsetof(struct pack, flight), f, sizeof *f);
    return f->stuck == 0 && f->motion.time < f->until;
}

static double least_gap(const struct solo *solo, double h) {
    struct motion m = solo->flight.motion;
    if (is_recorded(&solo->sys))
        cup_playback_kick(&solo->sys, &m, h, NULL);
    fly(&solo->sys, &m, h);
    const struct pose pose = pose_of(&solo->sys, m.q);
    double least = INFINITY;
    for (int gap = 0; gap < GAPS; gap++)
        least = fmin(least, gap_width(solo->sys.half, &pose, gap));
    return least;
}

/* Gives the number of steps that it has checked. */
static int check_steps(const struct trial *t, enum isa isa) {
    struct solo solo;
    solo_start(&solo, t, isa);
    int round = 0;
    for (; round < ROUNDS && solo_round(&solo); round++) {
        const double allowed = fmin(least_gap(&solo, 0), 0) - 2 * solo.sys.closed;
        double least = INFINITY;
        for (int i = 1; i <= SAMPLES; i++)
            least = fmin(least, least_gap(&solo, solo.flight.step * i / SAMPLES));
        if (!CHECK(least >= allowed)) {
            fprintf(stderr, "    round %d: a gap of %g times round-off\n", round,
                    least / solo.sys.closed);
            describe(t);
            break;
        }
    }
    free(solo.column.first);
    return round;
}

static void test_cosines(gsl_rng *rng, int cases) {
    int steps = 0;
    for (int i = 0; i < cases; i++) {
        const struct trial t = cup_rescaled(random_cup_case(rng), log_between(rng, 1e-3, 3));
        steps += check_steps(&t, i % (isa_best() + 1));
    }
    CHECK(steps > cases * ROUNDS / 3);
}

static void test_records(gsl_rng *rng, int cases) {
    double x[KNOTS], y[KNOTS];
    for (int i = 0; i < KNOTS; i++) {
        x[i] = (i + between(rng, 0, 0.7)) / KNOTS;
        y[i] = i == KNOTS - 1 ? y[0] : between(rng, -1, 1);
    }
    struct model *model = model_create("cup");
    const struct curve *curve = spline_create(x, y, KNOTS, true);
    model_add_curve(model, "noise", curve);
    spline_release(curve);
    int steps = 0;
    for (int i = 0; i < cases; i++) {
        struct trial t = cup_rescaled(random_cup_case(rng), log_between(rng, 1e-3, 3));
        t.model = model;
        trial_set(&t, "shake_curve", 1);
        steps += check_steps(&t, i % (isa_best() + 1));
    }
    CHECK(steps > cases * ROUNDS / 3);
    model_free(model);
}

/* Safe steps alone would take over four. */
static void test_rounds_of_an_impact(void) {
    const struct trial t = CUP({"duration", 200});
    for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT && isa <= isa_best(); isa++) {
        struct solo solo;
        solo_start(&solo, &t, isa);
        while (solo_round(&solo))
            continue;
        CHECK(solo.flight.impacts.count > 500);
        CHECK(solo.flight.searches < 2.2 * solo.flight.impacts.count);
        free(solo.column.first);
    }
}

int main(int argc, char **argv) {
    const int cases = argc > 1 ? (int)strtol(argv[1], NULL, 10) : CASES;
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, argc > 2 ? strtoul(argv[2], NULL, 10) : 1);
    test_cosines(rng, cases);
    test_records(rng, cases / 5);
    test_rounds_of_an_impact();
    gsl_rng_free(rng);
    return check_report();
}
