/* The glued ball as one would write it for GSL alone: the motion and nothing else, a case at a
 * time. It is round and undamped, has its observer on the body x axis, and is shaken along x.
 *
 * Reads "tolerance duration gravity bowl inertia mu offset omega u1 u2 u3", then "amplitude
 * frequency radius shaking" for each case. Writes each final x and z, then its CPU seconds. */
#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    double x, y, z;
} vector;

struct ball {
    double gravity, bowl, inertia, mu, offset, omega;
    double amplitude, k, radius, shaking;
};

static vector add(vector a, vector b) {
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vector scale(double s, vector a) {
    return (vector){s * a.x, s * a.y, s * a.z};
}

static double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The state is x, z, the angular velocity and a quaternion. docs/ball.md has the equations. */
static int rates(double t, const double *y, double *rate, void *context) {
    const struct ball *b = context;
    const double k = b->k, r = b->radius, bowl = 0.5 * b->bowl * k * k, wave = b->amplitude * k;
    const double fx = bowl * y[0] + wave * cos(k * y[0]), fz = bowl * y[1] + wave * cos(k * y[1]);
    const double ny = 1 / sqrt(1 + fx * fx + fz * fz);
    const double bend_x = r * ny * (bowl - wave * k * sin(k * y[0]));
    const double bend_z = r * ny * (bowl - wave * k * sin(k * y[1]));
    const vector n = {-fx * ny, ny, -fz * ny}, w = {y[2], y[3], y[4]}, q = {y[6], y[7], y[8]};

    const vector v = cross(w, n);
    const double xx = 1 + bend_x * (n.x * n.x - 1), xz = bend_z * n.x * n.z;
    const double zz = 1 + bend_z * (n.z * n.z - 1), zx = bend_x * n.x * n.z;
    const double per_area = 1 / (xx * zz - xz * zx);
    const double dx = (zz * v.x - xz * v.z) * per_area, dz = (xx * v.z - zx * v.x) * per_area;
    const vector n_rate = {v.x - dx, v.y - fx * dx - fz * dz, v.z - dz};

    const vector d =
        scale(b->offset, (vector){1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + y[5] * q.z),
                                  2 * (q.x * q.z - y[5] * q.y)});
    const vector s = add(n, d), field = {b->shaking * cos(b->omega * t), b->gravity, 0};
    const vector centre = add(cross(w, n_rate), scale(1 / r, field));
    const vector observer = add(centre, cross(w, cross(w, d)));
    const vector torque = add(cross(centre, n), scale(b->mu, cross(observer, s)));

    const double nn = b->inertia + b->mu * dot(s, s), ss = b->inertia + 1, ns = dot(n, s);
    const double on_n = dot(n, torque), on_s = b->mu * dot(s, torque);
    const vector along =
        add(scale(ns * on_s + ss * on_n, n), scale(b->mu * ns * on_n + nn * on_s, s));
    const vector dw =
        scale(1 / (nn + 1), add(torque, scale(1 / (nn * ss - b->mu * ns * ns), along)));
    const vector dq = scale(0.5, add(scale(y[5], w), cross(w, q)));

    rate[0] = r * dx, rate[1] = r * dz;
    rate[2] = dw.x, rate[3] = dw.y, rate[4] = dw.z;
    rate[5] = -0.5 * dot(w, q), rate[6] = dq.x, rate[7] = dq.y, rate[8] = dq.z;
    return GSL_SUCCESS;
}

static bool read_line(double *values, int count) {
    char line[1024], *at = line;
    if (!fgets(line, sizeof line, stdin))
        return false;
    for (int i = 0; i < count; i++)
        values[i] = strtod(at, &at);
    return true;
}

int main(void) {
    double all[11], each[4];
    if (!read_line(all, 11))
        return EXIT_FAILURE;
    struct ball ball;
    const gsl_odeiv2_system system = {.function = rates, .dimension = 9, .params = &ball};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk8pd, 1e-2, all[0], all[0]);
    const clock_t start = clock();
    int status = GSL_SUCCESS;
    while (status == GSL_SUCCESS && read_line(each, 4)) {
        ball = (struct ball){all[2], all[3],  all[4],  all[5],  all[6],
                             all[7], each[0], each[1], each[2], each[3]};
        double t = 0, y[] = {0, 0, all[8], all[9], all[10], 1, 0, 0, 0};
        gsl_odeiv2_driver_reset_hstart(driver, 1e-2);
        status = gsl_odeiv2_driver_apply(driver, &t, all[1], y);
        printf("%.17g %.17g\n", y[0], y[1]);
    }
    printf("%.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    gsl_odeiv2_driver_free(driver);
    return status == GSL_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
