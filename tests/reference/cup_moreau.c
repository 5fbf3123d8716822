/* The die in the cup by Moreau's midpoint time-stepping, for cup_moreau.py. It has no modes and no
 * events: each step ends with the impulses that the contact law asks for. Both bodies move in world
 * axes, and a moved cup is one that no impulse accelerates. */
#include <math.h>

enum {
    CUP = 0,
    DIE = 3,
    FREEDOMS = 6,
    PAIRS = 16,
    MOST_SWEEPS = 1000,
    MOST_REPEATS = 1000
};

/* cup_moreau.py fills both as arrays of doubles. */
struct constants {
    double half_width, half_height, size, friction, restitution, gravity;
    double shake_omega, shake_phase, shake_duration;
    double steady[FREEDOMS], shake[FREEDOMS]; /* accelerations */
    double mobility[FREEDOMS];
};

struct bodies {
    double position[FREEDOMS], velocity[FREEDOMS];
};

void cup_advance(const struct constants *c, struct bodies *b, double start, double h, long steps);

/* The rows take the bodies' velocities to the corner's, relative to the wall. */
struct contact {
    double normal[FREEDOMS], tangent[FREEDOMS];
    double push, drag; /* impulses */
};

static double dot(const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < FREEDOMS; i++)
        sum += a[i] * b[i];
    return sum;
}

static double coupling(const struct constants *c, const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < FREEDOMS; i++)
        sum += a[i] * c->mobility[i] * b[i];
    return sum;
}

static void kick(const struct constants *c, const struct contact *k, double push, double drag,
                 double *velocity) {
    for (int i = 0; i < FREEDOMS; i++)
        velocity[i] += c->mobility[i] * (push * k->normal[i] + drag * k->tangent[i]);
}

static void fill_row(double *row, const double *q, const double point[2], double x, double y) {
    for (int body = CUP; body <= DIE; body += DIE) {
        const double sign = body == DIE ? 1 : -1;
        row[body] = sign * x;
        row[body + 1] = sign * y;
        row[body + 2] = sign * ((point[0] - q[body]) * y - (point[1] - q[body + 1]) * x);
    }
}

static int find_contacts(const struct constants *c, const double *q, struct contact *found) {
    const double cosine = cos(q[DIE + 2]), sine = sin(q[DIE + 2]);
    double arm[2] = {(cosine - sine) * c->size / 2, (cosine + sine) * c->size / 2};
    double inward[2] = {-sin(q[CUP + 2]), cos(q[CUP + 2])};
    int count = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        const double point[2] = {q[DIE] + arm[0], q[DIE + 1] + arm[1]};
        const double gap = (pair % 2 ? c->half_width : c->half_height) +
                           inward[0] * (point[0] - q[CUP]) + inward[1] * (point[1] - q[CUP + 1]);
        if (gap <= 1e-9 * c->size) {
            fill_row(found[count].normal, q, point, inward[0], inward[1]);
            fill_row(found[count++].tangent, q, point, inward[1], -inward[0]);
        }
        double *const turned[2] = {inward, arm};
        for (int i = 0; i < (pair % 4 == 3 ? 2 : 1); i++) {
            const double x = turned[i][0];
            turned[i][0] = -turned[i][1];
            turned[i][1] = x;
        }
    }
    return count;
}

/* The inelastic impulse at one contact: it opens, or else sticks, or else slides. */
static void solve_one(const struct constants *c, struct contact *k, const double *velocity) {
    const double approach = -dot(k->normal, velocity), slip = dot(k->tangent, velocity);
    k->push = k->drag = 0;
    if (approach <= 0)
        return;
    const double nn = coupling(c, k->normal, k->normal), nt = coupling(c, k->normal, k->tangent);
    const double tt = coupling(c, k->tangent, k->tangent), determinant = nn * tt - nt * nt;
    k->push = (tt * approach + nt * slip) / determinant;
    k->drag = -(nt * approach + nn * slip) / determinant;
    if (fabs(k->drag) <= c->friction * k->push)
        return;
    const double ratio = copysign(c->friction, k->drag);
    k->push = approach / (nn + ratio * nt);
    k->drag = ratio * k->push;
}

/* Gauss-Seidel finds the inelastic impulses, and 1 + restitution times those are applied. */
static void strike(const struct constants *c, struct contact *contacts, int count,
                   double restitution, double *velocity) {
    for (int i = 0; i < count; i++)
        contacts[i].push = contacts[i].drag = 0;
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double change = 0, total = 0;
        for (struct contact *k = contacts; k < contacts + count; k++) {
            const double push = k->push, drag = k->drag;
            kick(c, k, -push, -drag, velocity);
            solve_one(c, k, velocity);
            kick(c, k, k->push, k->drag, velocity);
            change += fabs(k->push - push) + fabs(k->drag - drag);
            total += k->push;
        }
        if (count == 1 || change <= 1e-8 * total)
            break;
    }
    for (const struct contact *k = contacts; k < contacts + count; k++)
        kick(c, k, restitution * k->push, restitution * k->drag, velocity);
}

/* All that approach fast bounce together, again and again. One inelastic solve ends it. */
static void touch(const struct constants *c, struct bodies *b, double h) {
    struct contact touching[PAIRS], fast[PAIRS];
    const int count = find_contacts(c, b->position, touching);
    for (int repeat = 0; repeat < MOST_REPEATS; repeat++) {
        int bouncing = 0;
        for (int i = 0; i < count; i++)
            if (dot(touching[i].normal, b->velocity) < -300 * c->gravity * h)
                fast[bouncing++] = touching[i];
        if (bouncing == 0)
            break;
        strike(c, fast, bouncing, c->restitution, b->velocity);
    }
    strike(c, touching, count, 0, b->velocity);
}

static void drift(struct bodies *b, double h) {
    for (int i = 0; i < FREEDOMS; i++)
        b->position[i] += h * b->velocity[i];
}

void cup_advance(const struct constants *c, struct bodies *b, double start, double h, long steps) {
    for (long step = 0; step < steps; step++) {
        const double t = start + ((double)step + 0.5) * h;
        const double wave = t < c->shake_duration ? cos(c->shake_omega * t + c->shake_phase) : 0;
        drift(b, h / 2);
        for (int i = 0; i < FREEDOMS; i++)
            b->velocity[i] += h * (c->steady[i] + wave * c->shake[i]);
        touch(c, b, h);
        drift(b, h / 2);
    }
}
