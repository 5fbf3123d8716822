/* The sine and cosine of an angle, from those of other angles. */
#ifndef ROLLSWEEP_WAVES_H
#define ROLLSWEEP_WAVES_H

#include "solve/abreast.h"
#include "solve/sincos.h"

struct wave {
    wide sine, cosine;
};

WIDE_INLINE struct wave wave_of(wide angle) {
    struct wave wave;
    wide_sincos(angle, &wave.sine, &wave.cosine);
    return wave;
}

/* The sine's products are not fused, so that it is 0 where the angles cancel. */
WIDE_INLINE struct wave wave_sum(struct wave a, struct wave b) {
    return (struct wave){a.sine * b.cosine + a.cosine * b.sine,
                         wide_fnma(a.sine, b.sine, a.cosine * b.cosine)};
}

WIDE_INLINE struct wave wave_difference(struct wave a, struct wave b) {
    return (struct wave){a.sine * b.cosine - a.cosine * b.sine,
                         wide_fma(a.sine, b.sine, a.cosine * b.cosine)};
}

struct wave_anchor {
    wide angle;
    struct wave wave;
};

#define WAVE_REACH 0.5 /* rad from an anchor */

/* For up to ABREAST vectors, each with its own anchor. A lane within reach turns the anchor's wave
 * by short minimax series, with an absolute error of up to 7e-16. Any other gets wave_of. */
WIDE_INLINE void waves_near(int count, const struct wave_anchor *const *anchors, const wide *angles,
                            struct wave *waves) {
    static const double S[] = {-2.493401934500277e-08, 2.7556995708770697e-06,
                               -0.0001984126943879993, 0.008333333333114794, -0.1666666666666628};
    static const double C[] = {-2.740385664335669e-07, 2.480116692750976e-05,
                               -0.0013888888365954399, 0.041666666663827276, -0.49999999999994993};
    wide r[ABREAST], r2[ABREAST], s[ABREAST], c[ABREAST];
    wide_mask all_near = ~(wide_mask){0};
    FOR_EACH_VECTOR (i, count) {
        r[i] = angles[i] - anchors[i]->angle, r2[i] = r[i] * r[i];
        s[i] = wide_all(S[0]), c[i] = wide_all(C[0]);
        all_near &= r2[i] <= WAVE_REACH * WAVE_REACH;
    }
#pragma GCC unroll 4
    for (int j = 1; j < 5; j++)
        FOR_EACH_VECTOR (i, count) {
            s[i] = wide_fma(s[i], r2[i], wide_all(S[j]));
            c[i] = wide_fma(c[i], r2[i], wide_all(C[j]));
        }
    FOR_EACH_VECTOR (i, count) {
        const wide cosine = wide_fma(c[i], r2[i], wide_all(1));
        const wide sine = wide_fma(s[i], r[i] * r2[i], r[i]);
        const struct wave from = anchors[i]->wave;
        waves[i] = (struct wave){wide_fma(from.cosine, sine, from.sine * cosine),
                                 wide_fnma(from.sine, sine, from.cosine * cosine)};
    }
    if (__builtin_expect(wide_every(all_near), 1))
        return;
    FOR_EACH_VECTOR (i, count) {
        const wide_mask near = r2[i] <= WAVE_REACH * WAVE_REACH;
        const struct wave whole = wave_of(angles[i]);
        waves[i] = (struct wave){wide_select(near, waves[i].sine, whole.sine),
                                 wide_select(near, waves[i].cosine, whole.cosine)};
    }
}

#endif
