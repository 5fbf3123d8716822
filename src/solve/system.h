/* What a model writes to get every integrator, the ledger, extremes, frames and `lyapunov`.
 *
 * One file of the model, rollsweep_model's SYSTEM, is compiled for each instruction set. It defines
 *
 * - SYSTEM, the model's name;
 * - SYSTEM_PARAMS(X), SYSTEM_RESULTS(X) and SYSTEM_FRAME(X, V, Q), its lists, which include
 *   ODE_PARAMS, COMMON_RESULTS and COMMON_FRAME;
 * - `state`, a union of `wide all[]` and named wides, of which `work` and `dissipated` are last;
 * - `struct system`, whatever the equations need of a case, in wides;
 * - PEAKS, the number of quantities whose largest value is wanted;
 *
 * then includes this file, defines the functions that it declares, and includes solve/solver.h.
 * tests/models/pendulum/ is a small example. A lane must never read another's values. */
#ifndef ROLLSWEEP_SYSTEM_H
#define ROLLSWEEP_SYSTEM_H

#include "model/common.h"
#include "solve/extremes.h"
#include "solve/ledger.h"
#include "solve/pieces.h"
#include "solve/vec3.h"

#define AS_WIDE_FIELD(field, ...) wide field;
#define AS_VEC3_FIELD(field, ...) vec3 field;
#define AS_QUAT_FIELD(field, ...) quat field;

/* Each has the layout of an array of wides in table order. */
struct params {
    SYSTEM_PARAMS(AS_WIDE_FIELD)
};

struct results {
    SYSTEM_RESULTS(AS_WIDE_FIELD)
};

struct frame {
    SYSTEM_FRAME(AS_WIDE_FIELD, AS_VEC3_FIELD, AS_QUAT_FIELD)
};

/* Some of a frame's columns, a bit each. Those from the 64th on share a bit. */
typedef uint64_t frame_set;
#define FRAME_COLUMN(column) ((frame_set)1 << ((column) < 63 ? (column) : 63))
#define FRAME_FIELD(field) frame_bytes(offsetof(struct frame, field), sizeof(struct frame){0}.field)

WIDE_INLINE frame_set frame_bytes(size_t offset, size_t size) {
    const size_t first = offset / sizeof(wide), last = first + size / sizeof(wide) - 1;
    return 2 * FRAME_COLUMN(last) - FRAME_COLUMN(first);
}

#ifndef SYSTEM_WATCHES
enum {
    WATCHED = PEAKS
};
#endif

enum {
    STATES = WIDES_IN(state),
    MOVING_STATES = STATES - 2, /* nothing depends on the ledger's two integrals */
};

/* States after the first CORE_STATES stand still unless `system_moves_all(needs)`, and then cost
 * nothing. */
#ifndef CORE_STATES
#define CORE_STATES MOVING_STATES
#define system_moves_all(needs) ((void)(needs), false)
#endif

/* The core states after the first DRIVING_STATES are integrals, on which no rate depends. */
#ifndef DRIVING_STATES
#define DRIVING_STATES CORE_STATES
#endif

/* The frame's columns in `system_leading_frame(needs)` read only the first LEADING_STATES, and
 * states that stand still. A measure of those alone then interpolates no others. */
#ifndef LEADING_STATES
#define LEADING_STATES 0
#define system_leading_frame(needs) ((void)(needs), (frame_set)0)
#endif

/* What is typical of a case. */
struct scales {
    state unit;        /* a state's error is relative to this plus its size */
    state offset_unit; /* an offset of this size has the length 1; 0 stands for `unit` */
    wide energy;       /* errors are relative to this plus the largest kinetic energy */
    wide joules;       /* in the equations' unit of energy */
    wide knots;        /* that its curves have */
};

/* Everything about one instant. Inlined, only what the caller uses is computed. */
struct instant {
    state rate;
    struct energy energy;
    wide energy_leak;      /* what E gains besides work less losses; 0 in a sound model */
    wide watched[WATCHED]; /* the first PEAKS of these have their largest value found */
};

/* One stretch of time: a step, or a part of one. */
struct segment {
    wide t, h;
    wide watched[WATCHED][NODES], energy_rate[NODES];
};

/* ---- Optional parts. A model that defines the macro defines the types and functions too. ---- */

#ifdef SYSTEM_ADMITS
/* Does what the model's screen does. It may also change its copy of the parameters, and set the
 * results that are known beforehand, which come first and which system_results leaves NaN. */
UNUSED static inline enum status system_admit(const struct model *model, double *params,
                                              double *results);
#else
static inline enum status system_admit(const struct model *model, double *params,
                                       UNUSED double *results) {
    return model_screen(model, params, NULL);
}
#endif

/* `struct needs` says which terms of the equations any lane needs, and starts as 0. A lane's bits
 * must not depend on it. SYSTEM_SHORTCUTS(X, needs) lists X(name, condition, needs that are
 * mostly constant); under the first condition that holds, the stages run a copy of the equations
 * without the other terms. */
#ifdef SYSTEM_SHORTCUTS
static inline void system_add_needs(struct needs *needs, const struct system *system,
                                    wide_mask lanes);
#else
struct needs {
    bool nothing;
};
#define system_add_needs(needs, system, lanes) ((void)0)
#endif

/* An evaluation that is one long chain of operations can leave its first SYSTEM_PARTS parts in a
 * `struct scratch`. The stepper takes turns between vectors at each part, so that the processor has
 * another's work to do while one waits. */
struct stage_kind {
    bool anchored;  /* the time and state are near those that system_anchor was last given */
    bool rate_only; /* nothing is watched */
};
#ifdef SYSTEM_PARTS
UNUSED WIDE_INLINE void system_anchor(const struct system *system, struct scratch *scratch, wide t,
                                      const state *y);
WIDE_INLINE void system_part(const struct system *system, struct needs needs,
                             struct scratch *scratch, int part, struct stage_kind kind, wide t,
                             const state *y);
#else
#define SYSTEM_PARTS 1
struct scratch {
    bool nothing;
};
#define system_anchor(system, scratch, t, y) ((void)(y))
#define system_part(system, needs, scratch, part, kind, t, y)                                      \
    ((void)(needs), (void)(kind), (void)(t))
#endif

/* For states that belong together, as the parts of a vector or of a unit quaternion do. */
#ifdef SYSTEM_CONSTRAINED
/* The squares of the sizes to which the states' errors are relative. */
WIDE_INLINE state system_size2(const state *unit, const state *y);
/* Scales the parts of a change in y by how much they matter there: as an error of the solver, or
 * else as an offset. Error control takes the first CORE_STATES as they are. */
WIDE_INLINE void system_weigh(const struct system *system, const state *y, bool error,
                              state *change);
/* Takes the end of a step back onto the constraints. */
UNUSED WIDE_INLINE void system_project(state *y);
/* Takes from an offset to y what would leave the constraints. */
WIDE_INLINE void system_project_offset(const struct system *system, const state *y, state *offset);
#else
WIDE_INLINE state system_size2(const state *unit, const state *y) {
    state size2;
    for (int i = 0; i < STATES; i++)
        size2.all[i] = wide_fma(y->all[i], y->all[i], unit->all[i] * unit->all[i]);
    return size2;
}
#define system_weigh(system, y, error, change) ((void)(y), (void)(error))
#define system_project(y) ((void)0)
#define system_project_offset(system, y, offset) ((void)(y))
#endif

/* For results that are more than peaks: WATCHED quantities, and a `struct notes` of wides. */
#ifdef SYSTEM_WATCHES
static inline struct notes system_start_notes(const struct system *system, const struct params *p,
                                              const state *y);
/* Takes in a segment that ends in y, in these lanes. The peaks include it. */
static inline void system_note(const struct system *system, struct notes *notes, wide_mask lanes,
                               const struct segment *segment, const state *y, const wide *peaks,
                               struct probe probe);
/* Records a lane's series other than the frames, after those. */
static void system_record_series(const struct system *system, const struct params *p,
                                 const struct notes *notes, int lane, struct feed *feed,
                                 struct job *job);
#else
struct notes {
    wide nothing;
};
#define system_start_notes(system, p, y) ((struct notes){0})
#define system_note(system, notes, lanes, segment, y, peaks, probe) ((void)(y), (void)(probe))
#define system_record_series(system, p, notes, lane, feed, job) ((void)0)
#endif

/* A model may define these as the other of 0 and 1. Without a ledger, its lists have of the common
 * results and frame only what needs no energy. */
#ifndef SYSTEM_LEDGER
#define SYSTEM_LEDGER 1
#endif
#ifndef SYSTEM_FLOWS /* there may be power or losses */
#define SYSTEM_FLOWS 1
#endif
#ifndef SYSTEM_ROUGH /* the rates may have kinks or jumps */
#define SYSTEM_ROUGH 0
#endif

/* How the vectors of cases go through a step's stages. */
#define SCHEDULE_TURNS 0   /* taking turns at each */
#define SCHEDULE_ABREAST 1 /* with their instructions mixed, for a short evaluation */
#ifndef SYSTEM_SCHEDULE
#define SYSTEM_SCHEDULE SCHEDULE_TURNS
#endif
#if SYSTEM_SCHEDULE == SCHEDULE_ABREAST
struct hurried {
    const struct system *system;
    const struct scratch *scratch;
    wide t;
    const state *y;
};
/* system_evaluate for the vectors of solve/abreast.h. It may leave out what is seldom needed, and
 * gives the lanes in which none of them did need that. */
WIDE_INLINE wide_mask system_hurry(const struct hurried *each, struct stage_kind kind,
                                   struct instant *now);
#endif

/* For equations that nobody has studied beforehand. Their energy scale gains the range of the
 * potential, their probe is the cheap interpolant, and of their guards the earliest fires. */
#ifdef SYSTEM_UNFORESEEN
#define UNFORESEEN 1
WIDE_INLINE wide system_pace_at(const struct system *system, wide t, const state *y,
                                const state *rate);
/* The longest step from here. */
WIDE_INLINE wide system_horizon(const struct system *system, wide t, const state *y,
                                const state *rate);
/* Of a pass that has arrived or stopped in y. */
static inline enum status system_status(const struct notes *notes, const state *y, int lane);
#ifdef SYSTEM_EVENTS
/* Where the quartic cannot stand for a guard. */
static inline wide_mask system_guard_is_rough(const struct segment *segment, int guard, wide noise);
#endif
#else
#define UNFORESEEN 0
#define system_pace_at(system, t, y, rate) ((void)(y), system_pace(system, rate))
#define system_horizon(system, t, y, rate) wide_all(INFINITY)
#define system_status(notes, y, lane) STATUS_OK
#define system_guard_is_rough(segment, guard, noise) ((wide_mask){0})
#endif

/* For unforeseen equations that are smooth only in pieces, whose ends a step may find too late. */
#ifdef SYSTEM_SURVEYS
#define SURVEYS 1
/* Before each step, and gives the longest. */
static wide system_survey(struct system *system, wide t, const state *y, const state *rate);
/* After each step, which error control has accepted in these lanes. Gives the length with which to
 * take it again, or infinity. */
static wide system_review(struct system *system, wide_mask lanes, wide t, wide h, const state *end,
                          const state *rate);
/* Done by a jump of the energy within the step, which ends at t. */
static wide system_sudden_work(struct system *system, wide t, const state *end);
/* So far, and no more than its curves have. */
static inline wide system_knots_passed(const struct system *system);
#else
#define SURVEYS 0
#define system_knots_passed(system) wide_all(0)
#define system_survey(system, t, y, rate) wide_all(INFINITY)
#define system_review(system, lanes, t, h, end, rate) wide_all(INFINITY)
#define system_sudden_work(system, t, end) wide_all(0)
#endif

/* For events. The GUARDS watched quantities from FIRST_GUARD on each fire when they rise through
 * zero; of several at one time, the first does. The series SYSTEM_LOG_SERIES, with the quantities
 * SYSTEM_LOG(X), logs them if those are defined. */
enum {
    GUARD_START = -1
};
#ifdef SYSTEM_EVENTS
/* Many guards, unrolled, would take long to compile. */
#if UNFORESEEN
#define FOR_EACH_GUARD(i) _Pragma("GCC unroll 1") for (int i = 0; (i) < GUARDS; (i)++)
#else
#define FOR_EACH_GUARD(i) for (int(i) = 0; (i) < GUARDS; (i)++)
#endif

struct guards {
    wide noise[GUARDS]; /* a guard must pass zero by this much */
    wide slope[GUARDS]; /* its rate, if the model knows it; else 0 */
};

struct jump {
    wide_mask stops; /* the case ends here, as ok */
    wide_mask logged;
    wide next_event, first_step; /* guesses at how long until that, and at that; 0 for none */
    wide branch; /* differs between jumps that are not on one smooth piece of the law */
#ifdef SYSTEM_LOG
    struct {
        SYSTEM_LOG(AS_WIDE_FIELD)
    } row;
#endif
};

WIDE_INLINE wide_mask system_eventful(const struct system *system);
static inline struct guards system_guards(const struct system *system,
                                          const struct segment *segment, const state *y,
                                          const state *rate);
/* Changes the state, and may change the system, in these lanes. Their start is a jump too. */
static struct jump system_jump(struct system *system, struct needs needs, struct notes *notes,
                               wide_mask lanes, wide guard, wide t, state *y);
/* Undoes in these lanes what jumps have done to the system, for a pass that starts in y. */
static inline void system_rewind(struct system *system, wide_mask lanes, const state *y);
#else
#define system_rewind(system, lanes, y) ((void)0)
#endif

/* For curves. The system holds the piece that each lane is on, as solve/pieces.h does, and no step
 * goes beyond that. A guard that jumps through zero at a knot fires there. */
#ifdef SYSTEM_KNOTS
/* For a pass that starts in these lanes, before system_setup. `curves` may be NULL. */
static inline void system_start_curves(struct system *system, const struct curves *curves,
                                       const struct params *p, wide_mask lanes);
/* The lanes that have any. */
WIDE_INLINE wide_mask system_knotted(const struct system *system);
/* When the first of the pieces in time ends; infinite if none does. */
WIDE_INLINE wide system_knot_time(const struct system *system);
/* Goes on to the pieces that hold t, in these lanes. Gives those where anything may have jumped. */
static inline wide_mask system_pass_time(struct system *system, wide_mask lanes, wide t);

/* One curve may be a function of the state with the index SYSTEM_PLACE. The rates must be
 * continuous in that, and a case that leaves its table ends as off_curve. It needs SYSTEM_EVENTS,
 * and the macro system_place_pieces(system) for a pointer to its pieces. */
#ifdef SYSTEM_PLACE
/* A guess at the time until the place is `goal`. Any that is not positive stands for none. */
static inline wide system_time_to_place(const struct system *system, struct needs needs,
                                        const state *y, const state *rate, wide goal);
#endif
#else
#define system_start_curves(system, curves, p, lanes) ((void)0)
#define system_knotted(system) ((wide_mask){0})
#define system_knot_time(system) wide_all(INFINITY)
#endif

/* ---- Required parts ---- */

/* For all lanes, whenever one gets a new case. */
static inline struct scales system_setup(struct system *system, const struct params *p);
static inline state system_start(const struct system *system, const struct params *p);

WIDE_INLINE struct instant system_evaluate(const struct system *system, struct needs needs,
                                           const struct scratch *scratch, struct stage_kind kind,
                                           wide t, const state *y);

/* How fast, in rad/s, the forces can swing while the state hardly changes, which error control
 * would not notice. No step outruns it. */
WIDE_INLINE wide system_pace(const struct system *system, const state *rate);

/* These two set what is the model's own. A frame may lack what is not wanted. */
static inline void system_results(const struct system *system, wide t, const state *y,
                                  const wide *peaks, const struct notes *notes,
                                  struct results *results);
static inline void system_frame(const struct system *system, struct needs needs, wide t,
                                const state *y, frame_set wanted, struct frame *frame);

#endif
