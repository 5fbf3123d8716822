#include "store/archive.h"

#include "model/create.h"
#include "plan/design.h"
#include "store/numerics.h"
#include "store/stored_curves.h"
#include "study/study.h"
#include "util/memory.h"
#include "util/version.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool archive_fail_damaged(const struct stored_sweep *sweep, const char *name, struct error *error) {
    return FAIL(error, "%s is damaged: cannot read %s/%s", sweep->path, sweep->name, name);
}

struct phrase archive_moment(const char *result, const char *moment) {
    struct phrase name = {""};
    text_append(&name, "%s_%s", result, moment);
    return name;
}

static herr_t collect_name(hid_t group, const char *name, const H5L_info_t *about, void *context) {
    (void)group;
    (void)about;
    struct archive *archive = context;
    const hid_t object = H5Oopen(archive->file, name, H5P_DEFAULT);
    if (!h5_has_attribute(object, "model")) { /* `runs`, or something that a user added */
        h5_close(object);
        return object < 0 ? -1 : 0;
    }
    archive->sweeps = memory_grow(archive->sweeps, archive->count, sizeof *archive->sweeps);
    archive->sweeps[archive->count++] = (struct stored_sweep){
        .name = memory_must(strdup(name)),
        .path = archive->path,
        .group = object,
        .points = h5_size(object, "status"),
    };
    return 0;
}

static bool build_model(struct stored_sweep *sweep, enum archive_curves curves,
                        struct error *error) {
    const struct phrase name = h5_get_text(sweep->group, "model");
    char *study = h5_copy_text(sweep->group, "study");
    const bool parsed = recipe_parse(&sweep->recipe, study, error);
    free(study);
    if (parsed && !study_has_own_model(&sweep->recipe) && !model_find(name.text))
        return FAIL(error, "%s: sweep '%s' has the model '%s', which this rollsweep lacks",
                    sweep->path, sweep->name, name.text);
    if (parsed && curves == CURVES_LOADED && !stored_curves_read(sweep, error))
        return false;
    if (parsed)
        sweep->model =
            study_create(name.text, &sweep->recipe, &(struct recipe_fault){.error = error});
    return sweep->model ||
           FAIL_WITHIN(error, "%s is damaged: in %s/study, ", sweep->path, sweep->name);
}

static bool list_sweeps(struct archive *archive, enum archive_curves curves, struct error *error) {
    /* Tools that copy a file may drop the creation order. */
    herr_t listed =
        H5Literate(archive->file, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, collect_name, archive);
    if (listed < 0 && archive->count == 0)
        listed = H5Literate(archive->file, H5_INDEX_NAME, H5_ITER_INC, NULL, collect_name, archive);
    if (listed < 0 || archive->count == 0)
        return FAIL(error, "%s is damaged: cannot list its sweeps", archive->path);
    for (size_t s = 0; s < archive->count; s++) {
        struct stored_sweep *sweep = &archive->sweeps[s];
        if (!build_model(sweep, curves, error))
            return false;
        if (sweep->points == 0)
            return archive_fail_damaged(sweep, "status", error);
        if (!design_recall(&sweep->sample, sweep->model, &sweep->recipe))
            return archive_fail_damaged(sweep, "study", error);
        sweep->members = size_max(sweep->sample.count, 1);
        sweep->cases = sweep->points * sweep->members;
    }
    return true;
}

bool archive_open(struct archive *archive, const char *path, enum archive_curves curves,
                  struct error *error) {
    *archive = (struct archive){.path = path};
    struct stat about;
    if (access(path, R_OK) != 0 || stat(path, &about) != 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(about.st_mode))
        return FAIL(error, "%s is not a rollsweep results file: it is %s", path,
                    S_ISDIR(about.st_mode) ? "a folder" : "a pipe or device");
    if (H5Fis_hdf5(path) <= 0)
        return FAIL(error, "%s is not a rollsweep results file: it is %s", path,
                    about.st_size == 0 ? "empty" : "not HDF5");
    const hid_t properties = h5_access();
    archive->file = H5Fopen(path, H5F_ACC_RDONLY, properties);
    h5_close(properties);
    if (archive->file < 0)
        return FAIL(error, "%s is truncated or damaged: HDF5 cannot open it", path);

    const double version = h5_get_number(archive->file, "format_version");
    if (version > FORMAT_VERSION)
        return FAIL(error,
                    "%s has the newer format version %g, and this rollsweep reads up to %d; "
                    "upgrade rollsweep",
                    path, version, FORMAT_VERSION);
    if (!(version >= 1))
        return FAIL(error, "%s is not a rollsweep results file: it has no format_version", path);
    return list_sweeps(archive, curves, error);
}

void archive_close(struct archive *archive) {
    for (size_t s = 0; s < archive->count; s++) {
        free(archive->sweeps[s].name);
        model_free(archive->sweeps[s].model);
        recipe_free(&archive->sweeps[s].recipe);
        sample_free(&archive->sweeps[s].sample);
        h5_close(archive->sweeps[s].group);
    }
    free(archive->sweeps);
    h5_close(archive->file);
    *archive = (struct archive){0};
}

const struct stored_sweep *archive_find(const struct archive *archive, const char *name) {
    for (size_t s = 0; s < archive->count; s++)
        if (strcmp(archive->sweeps[s].name, name) == 0)
            return &archive->sweeps[s];
    return NULL;
}

struct phrase archive_names(const struct archive *archive) {
    struct phrase names = {""};
    for (size_t s = 0; s < archive->count; s++)
        text_append(&names, "%s%s", s ? ", " : "", archive->sweeps[s].name);
    return names;
}

enum isa archive_choose_isa(const struct archive *archive, enum isa best, enum isa forced) {
    const struct phrase name = h5_get_text(archive->file, "instruction_set");
    const struct phrase build = h5_get_text(archive->file, "build_id");
    const enum isa recorded = isa_find(name.text);
    const enum isa chosen = forced != ISA_COUNT ? forced : recorded < best ? recorded : best;
    if (chosen != recorded)
        error_warn("%s was computed with the instruction set %s, and this run uses %s; "
                   "results will differ in their last bits, and chaotic ones by more",
                   archive->path, name.text, isa_names[chosen]);
    if (strcmp(build.text, version_build_id) != 0)
        error_warn("%s was computed by another build (%s; this is %s); results may differ in "
                   "their last bits, and chaotic ones by more",
                   archive->path, build.text, version_build_id);
    /* A file without the attribute is from another build, which was said above. */
    const struct phrase numerics = h5_get_text(archive->file, "numerics");
    if (*numerics.text && strcmp(numerics.text, numerics_describe().text) != 0)
        error_warn("%s was computed with another BLAS, GSL or libm (%s; this is %s); results "
                   "that use them may differ in their last bits, and chaotic ones by more",
                   archive->path, numerics.text, numerics_describe().text);
    return chosen;
}

struct phrase archive_compiler(const struct archive *archive) {
    return h5_get_text(archive->file, "model_compiler");
}

void archive_compare_compiler(const char *path, const char *recorded, const char *ours) {
    if (*recorded && *ours && strcmp(recorded, ours) != 0)
        error_warn("the models in %s had another compiler or SLEEF (%s; this is %s); results "
                   "may differ in their last bits, and chaotic ones by more",
                   path, recorded, ours);
}

bool archive_statuses(const struct stored_sweep *sweep, size_t first, size_t count,
                      int8_t *statuses, struct error *error) {
    bool ok = h5_read(sweep->group, "status", H5T_NATIVE_INT8, first, count, statuses);
    for (size_t i = 0; ok && i < count; i++)
        ok = (uint8_t)statuses[i] < STATUS_COUNT;
    return ok || archive_fail_damaged(sweep, "status", error);
}

bool archive_lists_status(const struct stored_sweep *sweep, enum status status) {
    const hid_t dataset = H5Dopen2(sweep->group, "status", H5P_DEFAULT);
    char *meanings = h5_copy_text(dataset, "flag_meanings"), *rest;
    const char *word = strtok_r(meanings, " ", &rest);
    while (word && strcmp(word, status_names[status]) != 0)
        word = strtok_r(NULL, " ", &rest);
    const bool listed = word != NULL;
    free(meanings);
    h5_close(dataset);
    return listed;
}

static bool read_choices(hid_t group, const char *name, const char *const *choices, size_t first,
                         size_t count, double *values) {
    const hid_t type = h5_string_type(H5T_VARIABLE);
    char **words = memory_zeroed(count, sizeof *words);
    bool ok = h5_read(group, name, type, first, count, words);
    for (size_t i = 0; i < count; i++) {
        values[i] = words[i] ? text_find(words[i], choices) : -1;
        ok = ok && values[i] >= 0;
        H5free_memory(words[i]);
    }
    free(words);
    h5_close(type);
    return ok;
}

bool archive_values(const struct stored_sweep *sweep, const char *name, const char *const *choices,
                    size_t first, size_t count, double *values, struct error *error) {
    return (choices ? read_choices(sweep->group, name, choices, first, count, values)
                    : h5_read(sweep->group, name, H5T_NATIVE_DOUBLE, first, count, values)) ||
           archive_fail_damaged(sweep, name, error);
}

hid_t archive_hold(const struct stored_sweep *sweep, const char *name) {
    if (!h5_has_link(sweep->group, name))
        return -1;
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    /* h5repack makes chunks of up to 32 MiB. */
    H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, 33 << 20, 1);
    const hid_t dataset = H5Dopen2(sweep->group, name, access);
    h5_close(access);
    return dataset;
}

size_t archive_rows(const struct stored_sweep *sweep, const struct series *series) {
    struct phrase path = {"trajectories/"};
    text_append(&path, "%s", series->dimension);
    return h5_size(sweep->group, path.text);
}
