/* The street y = f(x) + f(z), with f(s) = b (k s / 2)^2 + sum over j = 1..n of (A / j) sin(j k s).
 */
#ifndef ROLLSWEEP_BALL_STREET_H
#define ROLLSWEEP_BALL_STREET_H

#include "solve/sincos.h"

struct street {
    wide frequency, harmonics;
    wide finest;                   /* the wavenumber of the last harmonic; 0 without bumps */
    wide bowl_height, wave_height; /* b k^2 / 4 and A */
    wide bowl_slope, wave_slope;   /* b k^2 / 2 and A k */
    wide bowl_bend, wave_bend;     /* r b k^2 / 2 and r A k^2 */
};

struct profile {
    wide height, slope, bend; /* f, f' and r f'' */
};

static inline struct street street_of(wide amplitude, wide k, wide harmonics, wide bowl, wide r) {
    const wide A = wide_select(harmonics > 0, amplitude, wide_all(0)), bk2 = bowl * k * k;
    return (struct street){
        .frequency = k,
        .harmonics = harmonics,
        .finest = wide_select(A != 0, harmonics * k, wide_all(0)),
        .bowl_height = bk2 * 0.25,
        .wave_height = A,
        .bowl_slope = bk2 * 0.5,
        .wave_slope = A * k,
        .bowl_bend = r * bk2 * 0.5,
        .wave_bend = r * A * k * k,
    };
}

struct phase {
    wide sine, cosine;
};

WIDE_INLINE struct phase street_phase(const struct street *street, wide s) {
    struct phase phase;
    wide_sincos(street->frequency * s, &phase.sine, &phase.cosine);
    return phase;
}

/* A wave's phase near the middle of a step. The inner stages turn it by a short series, which is
 * exact to the method's order and much quicker than a sine and cosine of their own. */
struct anchor {
    wide angle; /* without the wave's initial phase */
    struct phase phase;
};

WIDE_INLINE struct anchor street_anchor(const struct street *street, wide s) {
    return (struct anchor){street->frequency * s, street_phase(street, s)};
}

/* The phase at s of a wave of this frequency. */
WIDE_INLINE struct phase phase_near(const struct anchor *anchor, wide frequency, wide s) {
    static const double S[] = {1 / 362880.0, -1 / 5040.0, 1 / 120.0, -1 / 6.0};
    static const double C[] = {1 / 40320.0, -1 / 720.0, 1 / 24.0, -1 / 2.0};
    const wide angle = wide_fma(frequency, s, -anchor->angle), angle2 = angle * angle;
    wide sine = wide_all(S[0]), cosine = wide_all(C[0]);
    for (int i = 1; i < 4; i++) {
        sine = wide_fma(sine, angle2, wide_all(S[i]));
        cosine = wide_fma(cosine, angle2, wide_all(C[i]));
    }
    sine = wide_fma(sine, angle * angle2, angle);
    cosine = wide_fma(cosine, angle2, wide_all(1));
    const struct phase from = anchor->phase;
    return (struct phase){wide_fma(from.cosine, sine, from.sine * cosine),
                          wide_fnma(from.sine, sine, from.cosine * cosine)};
}

/* The phase is that at s. No lane has more than most_harmonics. */
WIDE_INLINE struct profile street_profile(const struct street *street, int most_harmonics, wide s,
                                          struct phase phase) {
    wide sine = phase.sine, cosine = phase.cosine;
    wide heights = sine, slopes = cosine, bends = sine;

    /* Chebyshev's recurrence gives the sine and cosine of j k s. */
    const wide twice = cosine + cosine;
    wide sine_before = wide_all(0), cosine_before = wide_all(1);
    for (int j = 2; j <= most_harmonics; j++) {
        const wide next_sine = wide_fma(twice, sine, -sine_before);
        const wide next_cosine = wide_fma(twice, cosine, -cosine_before);
        sine_before = sine, sine = next_sine;
        cosine_before = cosine, cosine = next_cosine;

        const wide_mask present = street->harmonics >= wide_all(j);
        heights = wide_select(present, wide_fma(wide_all(1.0 / j), sine, heights), heights);
        slopes = wide_select(present, slopes + cosine, slopes);
        bends = wide_select(present, wide_fma(wide_all(j), sine, bends), bends);
    }
    return (struct profile){
        .height = wide_fma(street->wave_height, heights, street->bowl_height * s * s),
        .slope = wide_fma(street->wave_slope, slopes, street->bowl_slope * s),
        .bend = wide_fnma(street->wave_bend, bends, street->bowl_bend),
    };
}

#endif
