/* The free ball by Moreau's midpoint time-stepping, for ball_moreau.py. It has no modes and no
 * events: each step ends with the one impulse that the contact law asks for. The state is that of a
 * rigid body about its centre of mass, and the contact is at the street's nearest point. */
#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} vector;

/* ball_moreau.py fills both as arrays of doubles. */
struct constants {
    double amplitude, wavenumber, harmonics, bowl;
    double radius, mass, damping, friction, restitution, gravity;
    double shake_omega, shake_phase;
    vector shake;
    vector offset;             /* of the centre of mass from the ball's centre, in body axes */
    vector inverse_inertia[3]; /* about the centre of mass, in body axes */
};

struct body {
    vector position, velocity, momentum;
    vector axes[3];
    double near_x, near_z;  /* where the search for the nearest point starts */
    double flying, sliding; /* times */
};

void ball_advance(const struct constants *c, struct body *body, double start, double h, long steps);

static vector plus(vector a, double factor, vector b) {
    return (vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static vector times(double factor, vector a) {
    return (vector){factor * a.x, factor * a.y, factor * a.z};
}

static double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector unit(vector a) {
    return times(1 / sqrt(dot(a, a)), a);
}

static vector combine(const vector basis[3], vector a) {
    return plus(plus(times(a.x, basis[0]), a.y, basis[1]), a.z, basis[2]);
}

static vector project(const vector basis[3], vector a) {
    return (vector){dot(basis[0], a), dot(basis[1], a), dot(basis[2], a)};
}

static vector spin_of(const struct constants *c, const struct body *body, vector momentum) {
    return combine(body->axes, combine(c->inverse_inertia, project(body->axes, momentum)));
}

/* The turn is Cayley's, which keeps the axes orthonormal. */
static void drift(const struct constants *c, struct body *body, double h) {
    const vector half = times(h / 2, spin_of(c, body, body->momentum));
    for (int i = 0; i < 3; i++) {
        const vector once = cross(half, body->axes[i]);
        body->axes[i] =
            plus(body->axes[i], 2 / (1 + dot(half, half)), plus(once, 1, cross(half, once)));
    }
    body->position = plus(body->position, h, body->velocity);
}

struct profile {
    double height, slope, bend;
};

static struct profile profile_at(const struct constants *c, double s) {
    const double k = c->wavenumber, bend = c->bowl * k * k / 2;
    struct profile f = {bend * s * s / 2, bend * s, bend};
    for (int j = 1; j <= (int)c->harmonics; j++) {
        const double sine = c->amplitude * sin(j * k * s), cosine = c->amplitude * cos(j * k * s);
        f.height += sine / j;
        f.slope += k * cosine;
        f.bend -= j * k * k * sine;
    }
    return f;
}

/* Newton's method on the squared distance. Gives the distance. */
static double find_street(const struct constants *c, struct body *body, vector centre,
                          vector *normal) {
    for (int round = 0; round < 50; round++) {
        const struct profile f = profile_at(c, body->near_x), g = profile_at(c, body->near_z);
        const vector d =
            plus(centre, -1, (vector){body->near_x, f.height + g.height, body->near_z});
        const double pull_x = d.x + d.y * f.slope, pull_z = d.z + d.y * g.slope;
        if (fabs(pull_x) + fabs(pull_z) < 1e-11 * c->radius) {
            *normal = unit((vector){-f.slope, 1, -g.slope});
            return dot(d, *normal);
        }
        const double xx = 1 + f.slope * f.slope - d.y * f.bend, xz = f.slope * g.slope;
        const double zz = 1 + g.slope * g.slope - d.y * g.bend, determinant = xx * zz - xz * xz;
        body->near_x += (zz * pull_x - xz * pull_z) / determinant;
        body->near_z += (xx * pull_z - xz * pull_x) / determinant;
    }
    body->position.y = NAN; /* so that the failure shows */
    return NAN;
}

/* -(W + slack diag(0, 1, 1))^-1 u, where x is along the normal. */
static vector impulse_at(const vector w[3], vector u, double slack) {
    const vector b = {w[1].x, w[1].y + slack, w[1].z}, c = {w[2].x, w[2].y, w[2].z + slack};
    const vector adjugate[3] = {cross(b, c), cross(c, w[0]), cross(w[0], b)};
    return times(-1 / dot(w[0], adjugate[0]), project(adjugate, u));
}

static bool in_cone(vector impulse, double friction) {
    return impulse.x > 0 &&
           impulse.y * impulse.y + impulse.z * impulse.z <= pow(friction * impulse.x, 2);
}

/* The least slack that brings the impulse into the cone; 0 if the contact sticks. */
static double find_slack(const vector w[3], vector u, double friction) {
    if (in_cone(impulse_at(w, u, 0), friction))
        return 0;
    double low = 0, high = 1e-3 * w[0].x;
    while (high < 1e30 && !in_cone(impulse_at(w, u, high), friction)) {
        low = high;
        high *= 2;
    }
    for (int round = 0; round < 30; round++) {
        const double middle = (low + high) / 2;
        *(in_cone(impulse_at(w, u, middle), friction) ? &high : &low) = middle;
    }
    return high;
}

static void touch(const struct constants *c, struct body *body, double h) {
    const vector offset = combine(body->axes, c->offset);
    vector normal;
    const double distance = find_street(c, body, plus(body->position, -1, offset), &normal);
    if (!(distance <= c->radius * (1 + 1e-9))) {
        body->flying += h;
        return;
    }
    const vector along = unit(cross(normal, (vector){0, 0, 1}));
    const vector frame[3] = {normal, along, cross(normal, along)};
    const vector arm = plus(times(-c->radius, normal), -1, offset);
    const vector u =
        project(frame, plus(body->velocity, 1, cross(spin_of(c, body, body->momentum), arm)));
    if (u.x >= 0) {
        body->flying += h;
        return;
    }
    vector w[3];
    for (int i = 0; i < 3; i++) {
        const vector turn = spin_of(c, body, cross(arm, frame[i]));
        w[i] = project(frame, plus(cross(turn, arm), 1 / c->mass, frame[i]));
    }
    const double slack = find_slack(w, u, c->friction);
    const double restitution = -u.x > 300 * c->gravity * h ? c->restitution : 0;
    const vector impulse = times(1 + restitution, combine(frame, impulse_at(w, u, slack)));
    body->velocity = plus(body->velocity, 1 / c->mass, impulse);
    body->momentum = plus(body->momentum, 1, cross(arm, impulse));
    body->sliding += slack > 0 ? h : 0;
}

void ball_advance(const struct constants *c, struct body *body, double start, double h,
                  long steps) {
    for (long step = 0; step < steps; step++) {
        const double phase = c->shake_omega * (start + ((double)step + 0.5) * h) + c->shake_phase;
        const vector field = plus((vector){0, -c->gravity, 0}, -cos(phase), c->shake);
        drift(c, body, h / 2);
        body->velocity = plus(body->velocity, h, field);
        body->momentum = plus(body->momentum, -h * c->damping, spin_of(c, body, body->momentum));
        touch(c, body, h);
        drift(c, body, h / 2);
    }
}
