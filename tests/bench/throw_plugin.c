/* The die in a level, moved cup as Siconos plugins, so that its time loop calls no Python.
 * throw_peer.py compiles this. The coordinates are the die's x, y and angle in the cup. */
#include <math.h>

/* Siconos hands each plugin the system's vector z, which holds these. */
enum {
    HALF_WIDTH,
    HALF_HEIGHT,
    HALF_SIZE,
    WEIGHT,
    SHAKE_X,
    SHAKE_Y,
    SHAKE_OMEGA,
    SHAKE_PHASE
};

#define UNUSED __attribute__((unused))

void force(double t, unsigned size, double *f, unsigned z_size, const double *z);

void force(double t, UNUSED unsigned size, double *f, UNUSED unsigned z_size, const double *z) {
    const double wave = cos(z[SHAKE_OMEGA] * t + z[SHAKE_PHASE]);
    f[0] = -z[SHAKE_X] * wave;
    f[1] = -z[SHAKE_Y] * wave - z[WEIGHT];
    f[2] = 0;
}

struct contact {
    double gap, arm[2], normal[2];
};

/* A wall can touch only the two corners that face it, and the die only the nearer of two opposite
 * walls. So four contacts do for the 16 pairs: two corners at a side, and two at the bottom or top.
 */
static struct contact contact_of(int index, const double *q, const double *z) {
    const int axis = index / 2;
    const double cosine = z[HALF_SIZE] * cos(q[2]), sine = z[HALF_SIZE] * sin(q[2]);
    const double diagonals[2][2] = {{cosine - sine, cosine + sine}, {cosine + sine, sine - cosine}};
    const double *diagonal = diagonals[index % 2];
    const double outward = copysign(1, q[axis]), end = outward * copysign(1, diagonal[axis]);
    struct contact c = {.gap = z[HALF_WIDTH + axis] - fabs(q[axis]) - fabs(diagonal[axis]),
                        .arm = {end * diagonal[0], end * diagonal[1]}};
    c.normal[axis] = -outward;
    return c;
}

static void fill_gap(struct contact c, double *y) {
    y[0] = c.gap;
    y[1] = 0;
}

/* The normal and the tangential row, stored by columns. */
static void fill_jacobian(struct contact c, double *g) {
    g[0] = c.normal[0];
    g[1] = c.normal[1];
    g[2] = c.normal[1];
    g[3] = -c.normal[0];
    g[4] = c.arm[0] * g[2] - c.arm[1] * g[0];
    g[5] = c.arm[0] * g[3] - c.arm[1] * g[1];
}

typedef void relation(unsigned size, const double *q, unsigned rows, double *out, unsigned z_size,
                      const double *z);

#define RELATION(name, index)                                                                      \
    relation name##_##index;                                                                       \
    void name##_##index(UNUSED unsigned size, const double *q, UNUSED unsigned rows, double *out,  \
                        UNUSED unsigned z_size, const double *z) {                                 \
        fill_##name(contact_of(index, q, z), out);                                                 \
    }
#define CONTACT(index) RELATION(gap, index) RELATION(jacobian, index)

CONTACT(0)
CONTACT(1)
CONTACT(2)
CONTACT(3)
