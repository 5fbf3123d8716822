/* Built for each instruction set. */
#include "unit/sincos_errors.h"

#include "solve/waves.h"

static void take_error(double *worst, struct wave wave, wide angle, wide_mask lanes) {
    FOR_EACH_LANE (i, lanes) {
        const double error =
            fmax(fabs(wave.sine[i] - sin(angle[i])), fabs(wave.cosine[i] - cos(angle[i])));
        *worst = fmax(*worst, isfinite(wave.sine[i] + wave.cosine[i]) ? error : INFINITY);
    }
}

static bool differ(struct wave a, struct wave b, int lane) {
    return a.sine[lane] != b.sine[lane] || a.cosine[lane] != b.cosine[lane];
}

static struct wave near_alone(double from, double angle) {
    const struct wave_anchor anchor = {wide_all(from), wave_of(wide_all(from))}, *given = &anchor;
    const wide angles = wide_all(angle);
    struct wave wave;
    waves_near(1, &given, &angles, &wave);
    return wave;
}

/* In odd rounds, some lanes are out of reach or have no anchor. */
static void measure_anchored(struct sincos_errors *worst, int round) {
    struct wave_anchor anchors[ABREAST];
    const struct wave_anchor *given[ABREAST];
    wide angles[ABREAST];
    struct wave waves[ABREAST];
    for (int v = 0; v < ABREAST; v++) {
        for (int lane = 0; lane < LANES; lane++) {
            const int n = (round * ABREAST + v) * LANES + lane;
            const double from = n * (lane % 2 ? 0.999 : -1e-4);
            angles[v][lane] = from + (round % 2 ? 0.6 : 0.4999) * sin(n);
            anchors[v].angle[lane] = round % 2 && n % 97 == 0 ? NAN : from;
        }
        anchors[v].wave = wave_of(anchors[v].angle);
        given[v] = &anchors[v];
    }
    waves_near(ABREAST, given, angles, waves);
    for (int v = 0; v < ABREAST; v++) {
        const wide_mask near = wide_abs(angles[v] - anchors[v].angle) <= WAVE_REACH;
        take_error(&worst->near, waves[v], angles[v], near);
        for (int lane = 0; lane < LANES; lane++)
            worst->strays += differ(waves[v],
                                    near[lane] ? near_alone(anchors[v].angle[lane], angles[v][lane])
                                               : wave_of(angles[v]),
                                    lane);
    }
}

/* The angles have few bits, so that their sum and difference are exact. */
static void measure_compound(struct sincos_errors *worst, int round) {
    wide a, b;
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = (round + lane) / 1024.0, b[lane] = round * (lane + 37) % 9973 / 64.0;
    const wide_mask all = ~(wide_mask){0};
    take_error(&worst->compound, wave_sum(wave_of(a), wave_of(b)), a + b, all);
    take_error(&worst->compound, wave_difference(wave_of(a), wave_of(b)), a - b, all);
    worst->strays += wide_any(wave_difference(wave_of(a), wave_of(a)).sine != 0) +
                     wide_any(wave_sum(wave_of(a), wave_of(-a)).sine != 0);
}

/* Over the whole range, and densely from 1 to 4, after which the seed's error repeats. A flat
 * street needs exactly 1. */
static void measure_root(struct sincos_errors *worst, double fraction) {
    wide x;
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = lane % 2 ? pow(10, 600 * fraction - 300) : 1 + 3 * fraction + 1e-5 * lane;
    const wide root = wide_inverse_root(x);
    for (int lane = 0; lane < LANES; lane++) {
        const double error = (double)fabsl(root[lane] * sqrtl(x[lane]) - 1);
        const bool sound = isfinite(error) && (x[lane] != 1 || root[lane] == 1);
        worst->root = fmax(worst->root, sound ? error : INFINITY);
    }
}

struct sincos_errors WIDE_NAME(sincos_errors)(void) {
    struct sincos_errors worst = {0};
    for (int i = -200000; i <= 200000; i++) {
        /* Densely over the first turns, and sparsely out to a million. */
        wide x, sine, cosine;
        for (int lane = 0; lane < LANES; lane++)
            x[lane] = i * (lane % 2 ? 4.999 : 1e-4) + 1e-5 * lane;
        wide_sincos(x, &sine, &cosine);
        const wide alone = wide_cos(x);
        for (int lane = 0; lane < LANES; lane++) {
            const double pair =
                fmax(fabs(sine[lane] - sin(x[lane])), fabs(cosine[lane] - cos(x[lane])));
            const bool finite = isfinite(sine[lane] + cosine[lane] + alone[lane]);
            worst.pair = fmax(worst.pair, finite ? pair : INFINITY);
            worst.cosine = fmax(worst.cosine, fabs(alone[lane] - cos(x[lane])));
        }
    }
    for (int round = 0; round < 20000; round++) {
        measure_anchored(&worst, round);
        measure_compound(&worst, round);
        measure_root(&worst, round / 20000.0);
    }
    return worst;
}
