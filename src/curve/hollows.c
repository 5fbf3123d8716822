/* The curvature is b / (1 + p^2)^(3/2), for the slope p and the bend b = p'. Whatever the scale, a
 * place cannot have the largest if another bends more and is less steep. */
#include "curve/hollows.h"

#include <math.h>

enum {
    GRADES = 1024 /* of steepness */
};

/* Of equal waves, only one is listed. */
static const double ROUND_OFF = 1e-9;

/* Within a piece the bend is linear, and its square is `level2` + 2 `jerk` p. */
struct hollow {
    double slope[2], bend[2]; /* at the two knots */
    double jerk, level2;
};

static struct hollow hollow_of(const struct curve *curve, size_t number, double scale) {
    const double *c = curve->c[number], length = curve->x[number + 1] - curve->x[number];
    const double slope = scale * c[1], bend = 2 * scale * c[2], jerk = 6 * scale * c[3];
    return (struct hollow){{slope, slope + length * (bend + 0.5 * length * jerk)},
                           {bend, bend + length * jerk},
                           jerk,
                           bend * bend - 2 * jerk * slope};
}

static double hollow_deepest(const struct hollow *h) {
    return h->bend[0] > h->bend[1] ? h->bend[0] : h->bend[1];
}

/* The bend where it is positive and the slope is p; 0 if there is no such place. */
static double hollow_bend_at(const struct hollow *h, double p) {
    const double bend2 = h->level2 + 2 * h->jerk * p;
    const bool within =
        (h->bend[0] <= 0 || p >= h->slope[0]) && (h->bend[1] <= 0 || p <= h->slope[1]);
    return within && bend2 > 0 && hollow_deepest(h) > 0 ? fmin(sqrt(bend2), hollow_deepest(h)) : 0;
}

/* The least size of the slope where the bend is positive, which is where the slope rises. */
static double hollow_least_slope(const struct hollow *h) {
    const double turn = -h->level2 / (2 * h->jerk);
    const double low = h->bend[0] > 0 ? h->slope[0] : turn,
                 high = h->bend[1] > 0 ? h->slope[1] : turn;
    return low > 0 ? low : high < 0 ? -high : 0;
}

/* Grade 0 is level, and the others divide the sizes that the curve's slope has. */
static size_t grade_of(const struct curve *curve, double slope) {
    const double least = curve->least[1] > 0  ? curve->least[1]
                         : curve->most[1] < 0 ? -curve->most[1]
                                              : 0;
    const double share = (fabs(slope) - least) / (curve_peak(curve, 1) - least);
    return slope == 0     ? 0
           : !(share > 0) ? 1
           : share < 1    ? 1 + (size_t)(share * (GRADES - 1))
                          : GRADES;
}

/* The largest bend that is known to occur in a grade, and its piece. */
struct record {
    double bend;
    size_t piece;
};

static void record_raise(struct record *record, double bend, size_t piece) {
    if (bend > record->bend)
        *record = (struct record){bend, piece};
}

size_t hollows_list(const struct curve *curve, double sign, uint32_t *pieces) {
    struct record records[GRADES + 1] = {{0}};
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const struct hollow h = hollow_of(curve, i, sign);
        record_raise(&records[0], hollow_bend_at(&h, 0), i);
        record_raise(&records[grade_of(curve, h.slope[0])], h.bend[0], i);
    }
    for (size_t grade = 1; grade <= GRADES; grade++)
        if (records[grade].bend <= records[grade - 1].bend)
            records[grade] = records[grade - 1];

    size_t count = 0;
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const struct hollow h = hollow_of(curve, i, sign);
        if (!(hollow_deepest(&h) > 0))
            continue;
        const size_t grade = grade_of(curve, hollow_least_slope(&h));
        const struct record rival = records[grade - (grade > 0)];
        if (hollow_deepest(&h) > (1 + ROUND_OFF) * rival.bend || rival.piece == i)
            pieces[count++] = (uint32_t)i;
    }
    return count;
}

static double curvature_of(double slope, double bend) {
    const double stretch2 = 1 + slope * slope;
    return bend / stretch2 / sqrt(stretch2);
}

/* Between the knots it turns where 5 jerk p^2 + 3 level2 p = jerk. */
static double hollow_curvature(const struct hollow *h) {
    const double b = 3 * h->level2;
    const double q = -0.5 * (b + copysign(sqrt(b * b + 20 * h->jerk * h->jerk), b));
    const double turns[] = {q / (5 * h->jerk), -h->jerk / q};
    double most = 0;
    for (int i = 0; i < 2; i++) {
        most = fmax(most, curvature_of(h->slope[i], h->bend[i]));
        most = fmax(most, curvature_of(turns[i], hollow_bend_at(h, turns[i])));
    }
    return most;
}

double hollows_curvature(const struct curve *curve, double scale) {
    /* A circle's arc has many pieces on the list. */
    static _Thread_local struct {
        uint64_t checksum;
        double scale, curvature;
    } last;
    if (last.checksum == curve->checksum && last.scale == scale)
        return last.curvature;
    const int side = scale < 0;
    double most = 0;
    for (size_t i = 0; i < curve->hollow_count[side]; i++) {
        const struct hollow h = hollow_of(curve, curve->hollows[side][i], scale);
        if (hollow_deepest(&h) > most)
            most = fmax(most, hollow_curvature(&h));
    }
    /* It is 0 in spite of a hollow only after an overflow, on a street too rough for any ball. */
    last.curvature = most == 0 && hollows_bend(curve, scale) > 1 ? INFINITY : most;
    last.checksum = curve->checksum;
    last.scale = scale;
    return last.curvature;
}
