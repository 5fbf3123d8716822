#include "store/archive.h"

#include "model/create.h"
#include "plan/design.h"
#include "store/numerics.h"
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

static bool build_model(struct stored_sweep *sweep, struct error *error) {
    const struct phrase name = h5_get_text(sweep->group, "model");
    char *study = h5_copy_text(sweep->group, "study");
    const bool parsed = recipe_parse(&sweep->recipe, study, error);
    free(study);
    if (parsed && !study_has_own_model(&sweep->recipe) && !model_find(name.text))
        return FAIL(error, "%s: sweep '%s' has the model '%s', which this rollsweep lacks",
                    sweep->path, sweep->name, name.text);
    if (parsed)
        sweep->model =
            study_create(name.text, &sweep->recipe, &(struct recipe_fault){.error = error});
    return sweep->model ||
           FAIL_WITHIN(error, "%s is damaged: in %s/study, ", sweep->path, sweep->name);
}

static bool list_sweeps(struct archive *archive, struct error *error) {
    /* Tools that copy a file may drop the creation order. */
    herr_t listed =
        H5Literate(archive->file, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, collect_name, archive);
    if (listed < 0 && archive->count == 0)
        listed = H5Literate(archive->file, H5_INDEX_NAME, H5_ITER_INC, NULL, collect_name, archive);
    if (listed < 0 || archive->count == 0)
        return FAIL(error, "%s is damaged: cannot list its sweeps", archive->path);
    for (size_t s = 0; s < archive->count; s++) {
        struct stored_sweep *sweep = &archive->sweeps[s];
        if (!build_model(sweep, error))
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

bool archive_open(struct archive *archive, const char *path, struct error *error) {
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
    return list_sweeps(archive, error);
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

static bool is_reduced(const struct stored_sweep *sweep, const struct param *param) {
    return recipe_find(&sweep->recipe, RECIPE_RANGE, param->name);
}

static bool has_param(const struct stored_sweep *sweep, const struct param *param) {
    return h5_has_attribute(sweep->group, param->name) || h5_has_link(sweep->group, param->name) ||
           is_reduced(sweep, param);
}

bool archive_predates(const struct stored_sweep *sweep, const struct param *param) {
    if (isnan(param->preset) || has_param(sweep, param))
        return false;
    const struct model *model = sweep->model;
    for (const struct param *other = model->params; other < model->params + model->param_count;
         other++)
        if (other->replaces && strcmp(other->replaces, param->name) == 0 && has_param(sweep, other))
            return false;
    return true;
}

double archive_fixed(const struct stored_sweep *sweep, const struct param *param) {
    if (archive_predates(sweep, param))
        return param->preset;
    if (!param->choices)
        return h5_get_number(sweep->group, param->name);
    const int index = text_find(h5_get_text(sweep->group, param->name).text, param->choices);
    return index < 0 ? NAN : (double)index;
}

bool archive_periods(const struct stored_sweep *sweep, size_t *periods, struct error *error) {
    size_t period = sweep->points;
    char *axes = h5_copy_text(sweep->group, "axes"), *rest;
    for (char *name = strtok_r(axes, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        const int param = model_param_index(sweep->model, name);
        period /= size_max(h5_size(sweep->group, name), 1);
        if (param >= 0)
            periods[param] = period;
    }
    free(axes);
    return period == 1 || archive_fail_damaged(sweep, "axes", error);
}

static bool find_member(const struct stored_sweep *sweep, size_t member, struct stored_case *found,
                        struct error *error) {
    struct sample sample = sweep->sample;
    sample_prepare_until(&sample, member + 1);
    bool ok = true;
    for (size_t d = 0; ok && d < sample.dimensions; d++) {
        const int p = sample.sampled[d].param;
        const struct param *param = &sweep->model->params[p];
        found->varies[p] = true;
        if (sample.method == SAMPLE_TABLE)
            ok = archive_values(sweep, archive_member_path(param).text, param->choices, member, 1,
                                &found->params[p], error);
        else
            sample_column(&sample, d, member, 1, &found->params[p]);
    }
    return ok;
}

struct phrase archive_member_path(const struct param *param) {
    struct phrase path = {"members/table/"};
    text_append(&path, "%s", param->name);
    return path;
}

bool archive_case(const struct stored_sweep *sweep, size_t index, struct stored_case *found,
                  struct error *error) {
    const struct model *model = sweep->model;
    found->params = memory_zeroed(model->param_count, sizeof *found->params);
    found->varies = memory_zeroed(model->param_count, sizeof *found->varies);
    size_t *periods = memory_zeroed(model->param_count, sizeof *periods);
    bool ok = archive_periods(sweep, periods, error);
    for (size_t p = 0; ok && p < model->param_count; p++) {
        const struct param *param = &model->params[p];
        found->params[p] = NAN;
        if (param->formula || param->searched || is_reduced(sweep, param))
            continue;
        const size_t size = h5_size(sweep->group, param->name);
        found->varies[p] = size > 0;
        found->params[p] = archive_fixed(sweep, param);
        /* A parameter that has a dataset but is no axis runs along `sample`, the last one. */
        ok = !size || archive_values(sweep, param->name, param->choices,
                                     index / sweep->members / size_max(periods[p], 1) % size, 1,
                                     &found->params[p], error);
        if (ok && isnan(found->params[p]) && has_param(sweep, param)) /* such as a later choice */
            ok = FAIL(error, "%s: %s/%s has a value that this rollsweep does not know", sweep->path,
                      sweep->name, param->name);
    }
    free(periods);
    ok = ok && find_member(sweep, index % sweep->members, found, error);
    if (!ok)
        archive_case_free(found);
    return ok;
}

void archive_case_free(struct stored_case *found) {
    free(found->params);
    free(found->varies);
    *found = (struct stored_case){0};
}

static bool read_period(const struct stored_sweep *sweep, int param, size_t *period,
                        struct error *error) {
    size_t *periods = memory_zeroed(sweep->model->param_count, sizeof *periods);
    const bool ok = archive_periods(sweep, periods, error);
    *period = size_max(periods[param], 1);
    free(periods);
    return ok;
}

bool archive_meets(const struct stored_sweep *sweep, struct condition condition, size_t first,
                   size_t count, bool *met, struct error *error) {
    if (!condition.choice) {
        memset(met, true, count);
        return true;
    }
    const int index = model_param_index(sweep->model, condition.choice);
    const struct param *choice = &sweep->model->params[index];
    const size_t size = h5_size(sweep->group, choice->name);
    if (size == 0) {
        const word_set word = word_set_of(archive_fixed(sweep, choice));
        memset(met, !is_reduced(sweep, choice) && condition_holds(choice, word, condition), count);
        return true;
    }
    double *values = memory_zeroed(count, sizeof *values);
    size_t period, start = 0, held = 0;
    bool ok = read_period(sweep, index, &period, error);
    for (size_t i = 0, run; ok && i < count; i += run) {
        const size_t at = (first + i) / period % size;
        if (at < start || at >= start + held) {
            start = at;
            held = size_min(count, size - at);
            ok = archive_values(sweep, choice->name, choice->choices, start, held, values, error);
        }
        run = size_min(count - i, period - (first + i) % period);
        memset(met + i, ok && condition_holds(choice, word_set_of(values[at - start]), condition),
               run);
    }
    free(values);
    return ok;
}

size_t archive_rows(const struct stored_sweep *sweep, const struct series *series) {
    struct phrase path = {"trajectories/"};
    text_append(&path, "%s", series->dimension);
    return h5_size(sweep->group, path.text);
}
