/* Vectors and quaternions of wides. Every fused multiply-add is spelled out, so a kernel built
 * without contraction rounds alike wherever it is inlined. */
#ifndef ROLLSWEEP_VEC3_H
#define ROLLSWEEP_VEC3_H

#include "solve/wide.h"

typedef struct {
    wide x, y, z;
} vec3;

typedef struct {
    wide w;
    vec3 v;
} quat;

WIDE_INLINE vec3 vec3_add(vec3 a, vec3 b) {
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

WIDE_INLINE vec3 vec3_sub(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

WIDE_INLINE vec3 vec3_scale(wide s, vec3 a) {
    return (vec3){s * a.x, s * a.y, s * a.z};
}

/* s a + b */
WIDE_INLINE vec3 vec3_scale_add(wide s, vec3 a, vec3 b) {
    return (vec3){wide_fma(s, a.x, b.x), wide_fma(s, a.y, b.y), wide_fma(s, a.z, b.z)};
}

WIDE_INLINE wide vec3_dot(vec3 a, vec3 b) {
    return wide_fma(a.x, b.x, wide_fma(a.y, b.y, a.z * b.z));
}

WIDE_INLINE vec3 vec3_cross(vec3 a, vec3 b) {
    return (vec3){wide_fnma(a.z, b.y, a.y * b.z), wide_fnma(a.x, b.z, a.z * b.x),
                  wide_fnma(a.y, b.x, a.x * b.y)};
}

/* a x b + c */
WIDE_INLINE vec3 vec3_cross_add(vec3 a, vec3 b, vec3 c) {
    return (vec3){wide_fma(a.y, b.z, wide_fnma(a.z, b.y, c.x)),
                  wide_fma(a.z, b.x, wide_fnma(a.x, b.z, c.y)),
                  wide_fma(a.x, b.y, wide_fnma(a.y, b.x, c.z))};
}

WIDE_INLINE vec3 vec3_select(wide_mask mask, vec3 yes, vec3 no) {
    return (vec3){wide_select(mask, yes.x, no.x), wide_select(mask, yes.y, no.y),
                  wide_select(mask, yes.z, no.z)};
}

WIDE_INLINE quat quat_times(quat a, quat b) {
    const vec3 straight = vec3_scale_add(a.w, b.v, vec3_scale(b.w, a.v));
    return (quat){wide_fma(a.w, b.w, -vec3_dot(a.v, b.v)), vec3_cross_add(a.v, b.v, straight)};
}

WIDE_INLINE quat quat_conjugate(quat q) {
    return (quat){q.w, {-q.v.x, -q.v.y, -q.v.z}};
}

WIDE_INLINE quat quat_scale(wide s, quat q) {
    return (quat){s * q.w, vec3_scale(s, q.v)};
}

WIDE_INLINE wide quat_dot(quat a, quat b) {
    return wide_fma(a.w, b.w, vec3_dot(a.v, b.v));
}

WIDE_INLINE quat quat_unit(quat q) {
    return quat_scale(1 / wide_sqrt(quat_dot(q, q)), q);
}

/* a, turned by the unit quaternion q. */
WIDE_INLINE vec3 quat_turn(quat q, vec3 a) {
    const vec3 twice = vec3_cross(q.v, vec3_add(a, a));
    return vec3_cross_add(q.v, twice, vec3_scale_add(q.w, twice, a));
}

/* The vectors (length, 0, 0), (0, length, 0) and (0, 0, length), turned by q. */
WIDE_INLINE vec3 quat_x_axis(quat q, wide length) {
    const wide y = (length + length) * q.v.y, z = (length + length) * q.v.z;
    return (vec3){wide_fnma(y, q.v.y, wide_fnma(z, q.v.z, length)), wide_fma(y, q.v.x, z * q.w),
                  wide_fnma(y, q.w, z * q.v.x)};
}

WIDE_INLINE vec3 quat_y_axis(quat q, wide length) {
    const vec3 cycled = quat_x_axis((quat){q.w, {q.v.y, q.v.z, q.v.x}}, length);
    return (vec3){cycled.z, cycled.x, cycled.y};
}

WIDE_INLINE vec3 quat_z_axis(quat q, wide length) {
    const vec3 cycled = quat_x_axis((quat){q.w, {q.v.z, q.v.x, q.v.y}}, length);
    return (vec3){cycled.y, cycled.z, cycled.x};
}

#endif
