/* The largest principal curvature of y = f(x) + f(z) lies on the diagonal x = z, where it is
 * f'' / sqrt(1 + 2 f'^2); docs/ball.md has the proof. In the phase a = k s,
 *
 *     f'  = k (b a / 2 + A sum cos(j a))            "slope"
 *     f'' = k^2 (b / 2 - A sum j sin(j a))          k^2 times "bend"
 *
 * The bend repeats every turn, while the slope gains pi k b. So the maximum is on a flank of one of
 * the bend's crests, between the crest and the nearest level point, in one of the two turns in
 * which that crest is least steep. Crests lower than the best value so far are passed over. */
#define WIDE_NARROW
#include "model/ball/curvature.h"

#include "model/ball/fields.h"
#include "solve/sincos.h"

/* A flank can hold two maxima, one near the crest and one near the level point. This many cells
 * tell them apart. */
enum {
    FLANK_CELLS = 8
};

/* The sum of cos(j a) for j = 1 to n, and its first three derivatives. */
struct wave {
    double value, first, second, third;
};

static struct wave wave_at(int harmonics, double phase) {
    wide sine, cosine;
    wide_sincos(wide_all(phase), &sine, &cosine);
    struct wave sum = {0};
    double s = sine[0], c = cosine[0];
    for (int j = 1; j <= harmonics; j++) {
        sum.value += c;
        sum.first -= j * s;
        sum.second -= j * j * c;
        sum.third += j * j * j * s;
        const double turned = c * cosine[0] - s * sine[0];
        s = s * cosine[0] + c * sine[0];
        c = turned;
    }
    return sum;
}

/* A function that is positive at `above` and not at `below`, and Newton's way to its root. */
struct bracket {
    double above, below, guess;
};

/* Takes the function and its derivative at the guess, and gives the next guess, or false once that
 * has settled. A step that would leave the bracket bisects it. */
static bool bracket_narrow(struct bracket *root, double value, double derivative) {
    *(value > 0 ? &root->above : &root->below) = root->guess;
    const double step = -value / derivative, next = root->guess + step;
    if (fabs(step) < 1e-15 || fabs(root->above - root->below) < 2e-15)
        return false;
    const bool inside = (next - root->above) * (next - root->below) < 0;
    root->guess = inside ? next : (root->above + root->below) / 2;
    return true;
}

enum {
    MAX_NARROWINGS = 80
};

/* The phases at which the bend turns, for A > 0: trough, crest, trough, ..., from -pi on through a
 * whole turn. They depend on the number of harmonics alone. */
struct crests {
    int harmonics;
    double turns[2 * MAX_HARMONICS + 2];
};

static void crests_find(struct crests *crests, int harmonics) {
    /* The second derivative has its 2 n roots more than pi / (2 n + 1) apart. */
    const double cell = M_PI / (2 * harmonics + 1);
    int count = 0;
    bool rising = wave_at(harmonics, -M_PI).second > 0;
    if (rising)
        count++; /* the first root is a crest, and the trough before it comes from the last */
    const int first = count;
    for (int i = 1; count < first + 2 * harmonics; i++) {
        const double right = -M_PI + i * cell, left = right - cell;
        if ((wave_at(harmonics, right).second > 0) == rising)
            continue;
        struct bracket root = {rising ? left : right, rising ? right : left, (left + right) / 2};
        for (int tries = 0; tries < MAX_NARROWINGS; tries++) {
            const struct wave wave = wave_at(harmonics, root.guess);
            if (!bracket_narrow(&root, wave.second, wave.third))
                break;
        }
        crests->turns[count++] = root.guess;
        rising = !rising;
    }
    if (first)
        crests->turns[0] = crests->turns[count - 1] - 2 * M_PI;
    else
        crests->turns[count] = crests->turns[0] + 2 * M_PI;
    crests->harmonics = harmonics;
}

static const double *crests_turns(int harmonics) {
    static _Thread_local struct crests known[MAX_HARMONICS];
    struct crests *crests = &known[harmonics - 1];
    if (crests->harmonics != harmonics)
        crests_find(crests, harmonics);
    return crests->turns;
}

struct street {
    double amplitude, frequency, bowl;
    int harmonics;
};

/* The street around one crest, in a turn where the slope at the crest is `slope`. */
struct flank {
    const struct street *street;
    double crest, wave_at_crest, slope;
};

struct point {
    double slope, bend, curvature; /* the last in units of k^2 */
    double climb, climb_rate;      /* a positive multiple of the curvature's derivative */
};

static struct point flank_at(const struct flank *flank, double phase) {
    const struct street *street = flank->street;
    const double A = street->amplitude, k = street->frequency, b = street->bowl;
    const struct wave wave = wave_at(street->harmonics, phase);
    const double p = flank->slope +
                     k * (b / 2 * (phase - flank->crest) + A * (wave.value - flank->wave_at_crest));
    const double bend = b / 2 + A * wave.first, w2 = 1 + 2 * p * p;
    return (struct point){
        .slope = p,
        .bend = bend,
        .curvature = bend / sqrt(w2),
        .climb = A * wave.second * w2 - 2 * k * bend * bend * p,
        .climb_rate = A * wave.third * w2 - 2 * k * k * bend * bend * bend,
    };
}

static double flank_polish(const struct flank *flank, double left, double right) {
    struct bracket root = {left, right, (left + right) / 2};
    double best = 0;
    for (int tries = 0; tries < MAX_NARROWINGS; tries++) {
        const struct point point = flank_at(flank, root.guess);
        best = fmax(best, point.curvature);
        if (!bracket_narrow(&root, point.climb, point.climb_rate))
            break;
    }
    return best;
}

/* Walks down from the crest to the trough, the way in which the street levels off. */
static double flank_search(const struct flank *flank, double trough, double best) {
    const double cell = (trough - flank->crest) / FLANK_CELLS;
    bool climbing = true;
    for (int i = 1; i <= FLANK_CELLS; i++) {
        const double phase = flank->crest + i * cell, before = phase - cell;
        const struct point point = flank_at(flank, phase);
        const bool past_level = point.slope * cell >= 0;
        const bool was_climbing = climbing;
        climbing = point.climb * cell > 0 && !past_level;
        if (was_climbing && !climbing)
            best = fmax(best, flank_polish(flank, fmin(before, phase), fmax(before, phase)));
        if (past_level || point.bend <= best)
            break;
    }
    return best;
}

/* turns[1] is the crest, between two troughs. */
static double crest_search(const struct street *street, const double *turns, double best) {
    const double A = street->amplitude, k = street->frequency, b = street->bowl;
    const struct wave wave = wave_at(street->harmonics, turns[1]);
    const double bend = b / 2 + A * wave.first;
    if (bend <= best)
        return best;
    struct flank flank = {street, turns[1], wave.value, k * (b / 2 * turns[1] + A * wave.value)};
    const double gain = M_PI * k * b;
    if (gain > 0)
        flank.slope = remainder(flank.slope, gain);
    for (int side = 0; side < (gain > 0 ? 2 : 1); side++) {
        best = fmax(best, bend / hypot(1, M_SQRT2 * flank.slope));
        best = flank_search(&flank, turns[flank.slope > 0 ? 0 : 2], best);
        flank.slope += flank.slope > 0 ? -gain : gain;
    }
    return best;
}

static double largest_curvature(const struct street *street) {
    const int n = street->harmonics;
    const double *turns = crests_turns(n);
    /* The highest crest, which rules out most others, is the last before phase 0. */
    const int highest = (n - 1) / 2;
    double best = 0;
    for (int i = 0; i < n; i++)
        best = crest_search(street, &turns[2 * ((highest + i) % n)], best);
    return best;
}

double curvature_min_radius(double amplitude, double frequency, int harmonics, double bowl) {
    if (frequency == 0)
        return INFINITY;
    if (amplitude == 0 || harmonics == 0)
        return bowl > 0 ? 2 / bowl / frequency / frequency : INFINITY;

    /* Changing the amplitude's sign mirrors the street. */
    const struct street street = {fabs(amplitude), frequency, bowl, harmonics};
    static _Thread_local struct street last;
    static _Thread_local double radius;
    if (street.amplitude != last.amplitude || street.frequency != last.frequency ||
        street.bowl != last.bowl || street.harmonics != last.harmonics) {
        const double curvature = largest_curvature(&street);
        /* It is 0 only after an overflow, on a street too rough for any ball. */
        radius = curvature > 0 ? 1 / curvature / frequency / frequency : 0;
        last = street;
    }
    return radius;
}

double curvature_max_bend(double amplitude, double frequency, int harmonics, double bowl) {
    double bend = bowl / 2;
    if (amplitude != 0 && harmonics > 0) {
        const double highest = crests_turns(harmonics)[2 * ((harmonics - 1) / 2) + 1];
        bend += fabs(amplitude) * wave_at(harmonics, highest).first;
    }
    return frequency * frequency * bend;
}
