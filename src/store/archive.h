/* Reads a results file, finished or not. docs/output.md describes the format. */
#ifndef ROLLSWEEP_ARCHIVE_H
#define ROLLSWEEP_ARCHIVE_H

#include "plan/plan.h"
#include "store/h5.h"
#include "util/error.h"

/* A file has the lowest version that describes it, so that older programs read what they can. */
enum {
    FORMAT_PLAIN = 1,
    FORMAT_VERSION = 2, /* a sweep has a `study` */
};

struct stored_sweep {
    char *name;
    const char *path; /* of the file, for messages */
    hid_t group;
    struct recipe recipe;
    struct model *model;
    struct sample sample;          /* if it is reduced; else zeroed */
    size_t cases, points, members; /* as in a plan; datasets are indexed by points */
};

struct archive {
    const char *path;
    hid_t file;
    size_t count;
    struct stored_sweep *sweeps;
};

/* The points of curves can be most of a file, and take long to check and to fit. */
enum archive_curves {
    CURVES_NAMED, /* the models know their names alone, and so must compute nothing */
    CURVES_LOADED,
};

/* Refuses a foreign, truncated or newer file. The caller closes it whatever the outcome. */
bool archive_open(struct archive *archive, const char *path, enum archive_curves curves,
                  struct error *error);
void archive_close(struct archive *archive);

const struct stored_sweep *archive_find(const struct archive *archive, const char *name);
struct phrase archive_names(const struct archive *archive);

/* The instruction set with which this build best repeats the file's bits: `forced` unless that is
 * ISA_COUNT, else the file's own if `best` includes it. Warns where the bits may differ. */
enum isa archive_choose_isa(const struct archive *archive, enum isa best, enum isa forced);
/* What compiled the file's model files, or nothing; and a warning if this run's is another. */
struct phrase archive_compiler(const struct archive *archive);
void archive_compare_compiler(const char *path, const char *recorded, const char *ours);

/* Gives false. */
bool archive_fail_damaged(const struct stored_sweep *sweep, const char *name, struct error *error);

/* The name of what a reduced sweep stores of a result, such as its "count". */
struct phrase archive_moment(const char *result, const char *moment);

bool archive_statuses(const struct stored_sweep *sweep, size_t first, size_t count,
                      int8_t *statuses, struct error *error);

/* Whether the file's flag_meanings name that status. */
bool archive_lists_status(const struct stored_sweep *sweep, enum status status);

/* Values from the dataset of that name; a choice's words come back as their indices. */
bool archive_values(const struct stored_sweep *sweep, const char *name, const char *const *choices,
                    size_t first, size_t count, double *values, struct error *error);

/* Until the caller closes this id, a compressed dataset is not unpacked anew for every read. */
hid_t archive_hold(const struct stored_sweep *sweep, const char *name);

/* For each parameter that is an axis, the points from one of its values to the next. */
bool archive_periods(const struct stored_sweep *sweep, size_t *periods, struct error *error);

/* Whether a parameter is newer than the file or was switched off, and so had its default in every
 * case. One that is absent because another replaces it, or because it has no default, is not. */
bool archive_predates(const struct stored_sweep *sweep, const struct param *param);
/* A fixed parameter's value, which is its default if the file predates it. NaN if it varies or has
 * none. */
double archive_fixed(const struct stored_sweep *sweep, const struct param *param);

/* Where a reduced table's column is. */
struct phrase archive_member_path(const struct param *param);

struct stored_case {
    double *params;
    bool *varies;
};
/* A parameter that has a formula or is searched is NaN. After success, the caller frees what was
 * found. */
bool archive_case(const struct stored_sweep *sweep, size_t index, struct stored_case *found,
                  struct error *error);
void archive_case_free(struct stored_case *found);

/* Whether each of `count` points meets the condition, in all its members. */
bool archive_meets(const struct stored_sweep *sweep, struct condition condition, size_t first,
                   size_t count, bool *met, struct error *error);

/* The rows that trajectories have of a series; 0 without trajectories, or without that series. */
size_t archive_rows(const struct stored_sweep *sweep, const struct series *series);

#endif
