#include "store/numerics.h"

#include "solve/elementary_table.h"
#include "util/path.h"

#include <dlfcn.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_version.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_SYSTEM = 40, /* GSL and most BLAS change their method with the size */
    FUNCTION_POINTS = 4096,
};

struct probe {
    uint32_t random, hash;
};

/* From -1 to 1, and free of rounding. */
static double draw(struct probe *probe) {
    probe->random = probe->random * 1664525U + 1013904223U;
    return probe->random / 0x1p31 - 1;
}

/* FNV-1a. */
static void absorb(struct probe *probe, double value) {
    unsigned char bytes[sizeof value];
    memcpy(bytes, &value, sizeof value);
    for (size_t i = 0; i < sizeof value; i++)
        probe->hash = (probe->hash ^ bytes[i]) * 16777619U;
}

/* As GSL's implicit steppers do. */
static void solve_system(struct probe *probe, size_t size) {
    double entries[LARGEST_SYSTEM * LARGEST_SYSTEM], values[LARGEST_SYSTEM];
    size_t order[LARGEST_SYSTEM];
    for (size_t i = 0; i < size * size; i++)
        entries[i] = draw(probe);
    for (size_t i = 0; i < size; i++)
        values[i] = draw(probe);
    gsl_matrix_view matrix = gsl_matrix_view_array(entries, size, size);
    gsl_vector_view vector = gsl_vector_view_array(values, size);
    gsl_permutation permutation = {.size = size, .data = order};
    int sign;
    gsl_linalg_LU_decomp(&matrix.matrix, &permutation, &sign);
    gsl_linalg_LU_svx(&matrix.matrix, &permutation, &vector.vector);
    for (size_t i = 0; i < size; i++)
        absorb(probe, values[i]);
}

static uint32_t run_probe(void) {
    struct probe probe = {.random = 1, .hash = 2166136261U};
    for (size_t size = 5; size <= LARGEST_SYSTEM; size += 7)
        solve_system(&probe, size);
    double (*const functions[])(double) = {sin, cos, exp, log, atan, cbrt};
    for (int point = 0; point < FUNCTION_POINTS; point++) {
        const double x = 8 * (draw(&probe) + 1) + 0x1p-10;
        for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
            absorb(&probe, functions[f](x));
        absorb(&probe, pow(x, draw(&probe)));
    }
    return probe.hash;
}

/* The file behind any links: a libgslcblas may be another BLAS in disguise. */
static struct phrase blas_name(void) {
    const void *symbol = dlsym(RTLD_DEFAULT, "cblas_dtrsv");
    Dl_info library;
    char *path = symbol && dladdr(symbol, &library) ? realpath(library.dli_fname, NULL) : NULL;
    struct phrase name = {""};
    text_append(&name, "%.48s",
                path && strstr(path_base(path), ".so") ? path_base(path) : "static BLAS");
    free(path);
    for (char *c = name.text; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            *c = '?';
    return name;
}

struct phrase numerics_of_models(void) {
    static elementary_applier *const builds[][ISA_COUNT] = {{ISA_LIST(elementary_apply)},
                                                            {ISA_LIST(elementary_narrow_apply)}};
    struct probe probe = {.random = 1, .hash = 2166136261U};
    for (int block = 0; block < FUNCTION_POINTS / 64; block++) {
        double a[ELEMENTARY_BLOCK], b[ELEMENTARY_BLOCK], values[ELEMENTARY_BLOCK];
        for (int i = 0; i < ELEMENTARY_BLOCK; i++) {
            a[i] = (i + 1) * (draw(&probe) + 1) / 2;
            b[i] = draw(&probe);
        }
        for (enum operation operation = 0; operation < OPERATION_COUNT; operation++)
            if (builds[block % 2][ISA_BASELINE](operation, a, b, values))
                for (int i = 0; i < ELEMENTARY_BLOCK; i++)
                    absorb(&probe, isnan(values[i]) ? 0 : values[i]);
    }
    struct phrase description = {""};
    text_append(&description, "functions %08" PRIx32, probe.hash);
    return description;
}

struct phrase numerics_describe(void) {
    static struct phrase description;
    if (!*description.text)
        text_append(&description, "GSL %.16s, %s, probe %08" PRIx32, gsl_version, blas_name().text,
                    run_probe());
    return description;
}
