/* The law of an impact at one wall, for the kernel and the scalar path; docs/cup-friction.md states
 * it. */
#ifndef ROLLSWEEP_CUP_IMPACT_LAW_H
#define ROLLSWEEP_CUP_IMPACT_LAW_H

#include "model/cup/equations.h"

/* Moreau's law: an impact is the inelastic one, times 1 + restitution. So it turns a gap's rate u
 * into -restitution u, and takes this from it. */
WIDE_INLINE real impact_drop(real restitution, real u) {
    return (1 + restitution) * u;
}

/* The energy that an impulse takes, where the inelastic impact would leave `left` of the rate u. */
WIDE_INLINE real impact_loss(real restitution, real impulse, real u, real left) {
    return -0.5 * impulse * ((1 - restitution) * u + (1 + restitution) * left);
}

/* The tangential impulse of an inelastic impact at one corner, whose rate and slip are u and slip:
 * what stops the slip, or as much of that as the friction cone allows. */
WIDE_INLINE real corner_grip(real friction, real nn, real nt, real tt, real u, real slip) {
    const real stopping = (nt * u - nn * slip) / (nn * tt - nt * nt);
    const real drag = real_signed(friction, stopping);
    return real_select(real_abs(stopping) * nn <= -friction * (u + nt * stopping), stopping,
                       -drag * u / (nn + drag * nt));
}

/* An impact at one corner that approaches at the rate u, if that is not 0, has two parts. This is
 * the tangential one, and gives the rate that is then left for the normal one to stop. */
WIDE_INLINE real corner_rub(const struct system *sys, const struct gradient *normal,
                            const struct gradient *tangent, real restitution, real u,
                            struct motion *m) {
    const real nn = coupling(sys, normal, normal), nt = coupling(sys, normal, tangent);
    const real tt = coupling(sys, tangent, tangent), slip = gap_rate(tangent, m->v);
    const real grip =
        real_only((u < 0) & (sys->friction > 0), corner_grip(sys->friction, nn, nt, tt, u, slip));
    const real along = impact_drop(restitution, grip), to_stop = u + nt * grip;
    for (int j = 0; j < FREEDOMS; j++)
        m->v[j] += sys->mobility[j] * tangent->by[j] * along;
    m->dissipated += impact_loss(restitution, along, slip, slip + tt * grip - nt * to_stop / nn);
    return to_stop;
}

/* Gives the normal impulse. Without friction, `to_stop` is u. */
WIDE_INLINE real corner_impact(const struct system *sys, const struct gradient *normal,
                               real restitution, real u, real to_stop, struct motion *m) {
    const real nn = coupling(sys, normal, normal);
    const real impulse = -impact_drop(restitution, to_stop) / nn;
    for (int j = 0; j < FREEDOMS; j++)
        m->v[j] += sys->mobility[j] * normal->by[j] * impulse;
    m->dissipated += impact_loss(restitution, impulse, u, real_all(0));
    return impulse;
}

/* The same for an edge that lands flat: an impact at its middle, while a couple stops its turning.
 * A lane is left alone unless it is `wanted`, both corners push, and the law has no other solution.
 * Gives the two normal impulses, or zeros. A symmetric landing stays so to the last bit. */
WIDE_INLINE void edge_impact(const struct system *sys, const struct nearest *gap, real_mask wanted,
                             struct motion *m, real impulses[2]) {
    struct gradient middle, couple;
    const struct gradient *tangent = &gap->tangent;
    for (int j = 0; j < FREEDOMS; j++) {
        middle.by[j] = (gap->gradient.by[j] + gap->partner_gradient.by[j]) * 0.5;
        couple.by[j] = (gap->gradient.by[j] - gap->partner_gradient.by[j]) * 0.5;
    }
    const real nn = coupling(sys, &middle, &middle), nc = coupling(sys, &middle, &couple);
    const real cc = coupling(sys, &couple, &couple), ct = coupling(sys, &couple, tangent);
    const real nt = coupling(sys, &middle, tangent), tt = coupling(sys, tangent, tangent);
    const real u = gap_rate(&middle, m->v), turning = gap_rate(&couple, m->v);
    const real slip = gap_rate(tangent, m->v), per_couple = 1 / cc;
    const real n_share = nc * per_couple, t_share = ct * per_couple;
    const real held_nn = nn - n_share * nc, held_nt = nt - n_share * ct;
    const real held_tt = tt - t_share * ct;
    const real held_u = u - n_share * turning, held_slip = slip - t_share * turning;

    real grip = real_all(0);
    if (real_any(wanted & (sys->friction > 0)))
        grip = real_only(sys->friction > 0,
                         corner_grip(sys->friction, held_nn, held_nt, held_tt, held_u, held_slip));
    real push = -(held_u + held_nt * grip) / held_nn;
    real twist = -(turning + nc * push + ct * grip) * per_couple;
    const real_mask done =
        wanted & (held_u < 0) & (0.999 * push > real_abs(twist)) &
        (sys->friction * (real_abs(nt) + real_abs(ct)) < nn + cc - 2 * real_abs(nc));
    const real e = sys->restitution;
    const real left = real_only(done, held_slip + held_nt * push + held_tt * grip);
    push = real_only(done, impact_drop(e, push));
    twist = real_only(done, impact_drop(e, twist));
    grip = real_only(done, impact_drop(e, grip));
    for (int j = 0; j < FREEDOMS; j++)
        m->v[j] +=
            sys->mobility[j] * (middle.by[j] * push + couple.by[j] * twist + tangent->by[j] * grip);
    m->dissipated += impact_loss(e, push, u, real_all(0)) +
                     impact_loss(e, twist, turning, real_all(0)) + impact_loss(e, grip, slip, left);
    impulses[0] = (push + twist) * 0.5;
    impulses[1] = (push - twist) * 0.5;
}

/* What the results say of the impacts so far. */
struct impacts {
    real count, at_wall[WALLS];
    real first_time; /* infinite until there is one */
    real impulse_max;
};

/* The caller counts the walls. */
WIDE_INLINE void count_impact(struct impacts *all, real_mask hit, real time, real impulse) {
    all->count += real_only(hit, real_all(1));
    all->first_time = real_select(hit, real_min(all->first_time, time), all->first_time);
    all->impulse_max = real_max(impulse, all->impulse_max);
}

#endif
