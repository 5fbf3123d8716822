/* Sines and cosines in printed formulas; print_waves.c says which take what way. */
#ifndef ROLLSWEEP_OWN_KERNEL_WAVES_H
#define ROLLSWEEP_OWN_KERNEL_WAVES_H

#include "solve/waves.h"

/* What own_hurry reads and writes for one vector, named as the parameters of own_evaluate are. */
struct own_vector {
    const wide *k;
    wide t;
    const wide *y;
    const struct wave_anchor *anchors;
    wide *rate, *energy, *watched;
};

/* The compiler merges these two for one angle. */
WIDE_INLINE wide own_sin(wide x) {
    return wave_of(x).sine;
}

WIDE_INLINE wide own_cos(wide x) {
    return wave_of(x).cosine;
}

WIDE_INLINE struct wave own_wave(bool inner, const struct wave_anchor *anchors, int index,
                                 wide angle) {
    if (!OWN_ANCHORS || !inner)
        return wave_of(angle);
    const struct wave_anchor *anchor = &anchors[index];
    struct wave wave;
    waves_near(1, &anchor, &angle, &wave);
    return wave;
}

WIDE_INLINE void own_waves(bool inner, const struct own_vector *at, int index, const wide *angles,
                           struct wave *waves) {
    const struct wave_anchor *anchors[ABREAST];
    FOR_EACH_VECTOR (i, ABREAST)
        anchors[i] = &at[i].anchors[index];
    if (OWN_ANCHORS && inner)
        waves_near(ABREAST, anchors, angles, waves);
    else
        FOR_EACH_VECTOR (i, ABREAST)
            waves[i] = wave_of(angles[i]);
}

#endif
