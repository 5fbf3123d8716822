/* Symmetric 3 x 3 matrices of wides. */
#ifndef ROLLSWEEP_TENSOR_H
#define ROLLSWEEP_TENSOR_H

#include "solve/vec3.h"

struct tensor {
    wide xx, yy, zz, xy, xz, yz;
};

/* m + a b^T, for parallel a and b. */
WIDE_INLINE struct tensor tensor_add_outer(struct tensor m, vec3 a, vec3 b) {
    return (struct tensor){wide_fma(a.x, b.x, m.xx), wide_fma(a.y, b.y, m.yy),
                           wide_fma(a.z, b.z, m.zz), wide_fma(a.x, b.y, m.xy),
                           wide_fma(a.x, b.z, m.xz), wide_fma(a.y, b.z, m.yz)};
}

WIDE_INLINE vec3 tensor_times(struct tensor m, vec3 a) {
    return (vec3){vec3_dot((vec3){m.xx, m.xy, m.xz}, a), vec3_dot((vec3){m.xy, m.yy, m.yz}, a),
                  vec3_dot((vec3){m.xz, m.yz, m.zz}, a)};
}

/* The inverse is the cofactors times a factor. */
struct inverse {
    struct tensor cofactors;
    wide factor;
};

WIDE_INLINE struct inverse tensor_inverse(struct tensor m) {
    const struct tensor c = {
        wide_fma(-m.yz, m.yz, m.yy * m.zz), wide_fma(-m.xz, m.xz, m.xx * m.zz),
        wide_fma(-m.xy, m.xy, m.xx * m.yy), wide_fma(-m.xy, m.zz, m.xz * m.yz),
        wide_fma(-m.xz, m.yy, m.xy * m.yz), wide_fma(-m.xx, m.yz, m.xy * m.xz),
    };
    return (struct inverse){c, 1 / vec3_dot((vec3){m.xx, m.xy, m.xz}, (vec3){c.xx, c.xy, c.xz})};
}

WIDE_INLINE vec3 inverse_times(const struct inverse *inverse, vec3 a) {
    return vec3_scale(inverse->factor, tensor_times(inverse->cofactors, a));
}

WIDE_INLINE vec3 tensor_solve(struct tensor m, vec3 a) {
    const struct inverse inverse = tensor_inverse(m);
    return inverse_times(&inverse, a);
}

#endif
