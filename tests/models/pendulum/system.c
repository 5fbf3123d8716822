#include "pendulum.h"
#include "solve/sincos.h"

#define SYSTEM pendulum
#define SYSTEM_PARAMS PENDULUM_PARAMS
#define SYSTEM_RESULTS PENDULUM_RESULTS
#define SYSTEM_FRAME PENDULUM_FRAME
#define PEAKS 1

typedef union {
    struct {
        wide angle, spin, work, dissipated;
    };
    wide all[4];
} state;

struct system {
    wide swing2, damping, drive, omega;
};

#include "solve/system.h"

static inline struct scales system_setup(struct system *s, const struct params *p) {
    *s = (struct system){p->gravity / p->length, p->damping, p->drive, p->drive_omega};
    const wide energy = s->swing2 + s->omega * s->omega;
    return (struct scales){.unit = {{wide_all(1), wide_sqrt(energy), energy, energy}},
                           .energy = s->swing2,
                           .joules = p->length * p->length};
}

static inline state system_start(UNUSED const struct system *s, const struct params *p) {
    return (state){{.angle = p->initial_angle}};
}

WIDE_INLINE struct instant system_evaluate(const struct system *s, UNUSED struct needs needs,
                                           UNUSED const struct scratch *scratch,
                                           UNUSED struct stage_kind kind, wide t, const state *y) {
    wide sine, cosine;
    wide_sincos(y->angle, &sine, &cosine);
    const wide push = s->drive * wide_cos(s->omega * t), brake = s->damping * y->spin;
    return (struct instant){
        .rate = {{y->spin, push - brake - s->swing2 * sine, push * y->spin, brake * y->spin}},
        .energy = {0.5 * y->spin * y->spin, -s->swing2 * cosine},
        .watched = {y->angle}};
}

WIDE_INLINE wide system_pace(const struct system *s, UNUSED const state *rate) {
    return wide_max(s->omega, wide_sqrt(s->swing2));
}

static inline void system_results(UNUSED const struct system *s, UNUSED wide t, const state *y,
                                  const wide *peaks, UNUSED const struct notes *notes,
                                  struct results *results) {
    results->angle_max = peaks[0];
    results->final_angle = y->angle;
}

static inline void system_frame(UNUSED const struct system *s, UNUSED struct needs needs,
                                UNUSED wide t, const state *y, UNUSED frame_set wanted,
                                struct frame *frame) {
    frame->angle = y->angle;
}

#include "solve/solver.h"
