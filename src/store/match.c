#include "store/match.h"

#include "plan/label.h"
#include "store/coordinates.h"
#include "util/memory.h"
#include "util/stop.h"

#include <stdlib.h>
#include <string.h>

static bool differ(const char *key, const char *ours, const char *theirs, struct error *error) {
    return FAIL(error, "%s is %s in the config, but %s in the file", key, ours, theirs);
}

static bool match_text(const char *key, const char *ours, const char *theirs, struct error *error) {
    return strcmp(ours, theirs) == 0 ||
           differ(key, *ours ? ours : "absent", *theirs ? theirs : "absent", error);
}

static bool match_number(const char *key, double ours, double theirs, struct error *error) {
    return ours == theirs || differ(key, text_number(ours).text, text_number(theirs).text, error);
}

static struct phrase role(const struct param *param, double fixed, size_t values) {
    struct phrase phrase = {""};
    if (values)
        text_append(&phrase, "swept over %s", text_count(values, "value").text);
    else if (!isnan(fixed))
        phrase = label_value(param, fixed);
    return phrase;
}

/* The number of values that the config gives a parameter that varies; else 0. */
static size_t count_values(const struct sweep *sweep, const struct param *param) {
    const size_t sampled = sweep->sample.reduced ? 0 : sweep->sample.dimensions;
    for (size_t c = 0; c < sweep->axis_count + sampled; c++)
        if (coordinates_at(sweep, c).param == param)
            return coordinates_at(sweep, c).count;
    return 0;
}

static bool match_role(const struct stored_sweep *stored, const struct sweep *sweep, size_t index,
                       struct error *error) {
    const struct param *param = &sweep->model->params[index];
    if (!sweep_meets(sweep, param->needs) || param->formula || param->searched)
        return true;
    const struct phrase ours = role(param, sweep->fixed[index], count_values(sweep, param));
    const struct phrase theirs =
        role(param, archive_fixed(stored, param), h5_size(stored->group, param->name));
    if (match_text(param->name, ours.text, theirs.text, error))
        return true;
    if (archive_predates(stored, param) && *ours.text)
        error_set(error,
                  "%s is %s in the config, but the file lacks it, which means its default, %s",
                  param->name, ours.text, theirs.text);
    return false;
}

/* Those that the config gives come first, so that the error names one of them and not the parameter
 * that it replaces. */
static bool match_roles(const struct stored_sweep *stored, const struct sweep *sweep,
                        struct error *error) {
    const struct model *model = sweep->model;
    for (int given = 1; given >= 0; given--)
        for (size_t p = 0; p < model->param_count; p++)
            if ((!isnan(sweep->fixed[p]) || count_values(sweep, &model->params[p])) == given &&
                !match_role(stored, sweep, p, error))
                return false;
    return true;
}

static bool match_design(hid_t scale, const struct sweep *sweep, struct error *error) {
    const struct sample *sample = &sweep->sample;
    if (sample->method != SAMPLE_SALTELLI)
        return match_text("sample: scramble", sample->scrambled ? "on" : "off",
                          *h5_get_text(scale, "scramble").text ? "on" : "off", error);
    char *ours = sample_names(sample, sweep->model), *theirs = h5_copy_text(scale, "ranges");
    const bool ok = match_text("sample: ranges", ours, theirs, error);
    free(theirs);
    free(ours);
    return ok;
}

static bool match_sample(const struct stored_sweep *stored, const struct sweep *sweep,
                         struct error *error) {
    const struct sample *sample = &sweep->sample;
    const size_t rows = sample->count / sample_row_size(sample);
    const size_t count = h5_size(stored->group, "sample") / sample_row_size(sample);
    const hid_t scale =
        h5_size(stored->group, "sample") ? H5Dopen2(stored->group, "sample", H5P_DEFAULT) : -1;
    const bool table = sample->method == SAMPLE_TABLE;
    const bool ok =
        match_text("sample: method", sample->count ? sample_method_names[sample->method] : "",
                   h5_get_text(scale, "method").text, error) &&
        (!rows || match_design(scale, sweep, error)) &&
        match_number(table ? "the number of rows of the sample's table" : "sample: count", rows,
                     count, error) &&
        (!count || table ||
         match_number("sample: seed", sample->seed, h5_get_number(scale, "seed"), error));
    h5_close(scale);
    return ok;
}

struct blocks {
    double ours[COORDINATE_BLOCK], theirs[COORDINATE_BLOCK];
};

static bool match_coordinate(const struct stored_sweep *stored, const struct coordinate *coordinate,
                             struct blocks *blocks, struct error *error) {
    const struct param *param = coordinate->param;
    const char *source = coordinate->axis ? ""
                         : coordinate->sweep->sample.method == SAMPLE_TABLE
                             ? " in the sample's table"
                             : " in the sample";
    struct phrase path = {""};
    text_append(&path, "%s", param->name);
    if (!coordinate->axis && stored->sample.reduced)
        path = archive_member_path(param);
    for (size_t first = 0; first < coordinate->count; first += COORDINATE_BLOCK) {
        if (first && stop_requested()) /* one block takes no time worth saving */
            return stop_give_up(error, "the config was compared with the file");
        const size_t count = size_min(COORDINATE_BLOCK, coordinate->count - first);
        coordinates_values(coordinate, first, count, blocks->ours);
        if (!archive_values(stored, path.text, param->choices, first, count, blocks->theirs, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (blocks->ours[i] != blocks->theirs[i]) {
                struct phrase key = {""};
                text_append(&key, "value %zu of %s%s", first + i + 1, param->name, source);
                return differ(key.text, label_value(param, blocks->ours[i]).text,
                              label_value(param, blocks->theirs[i]).text, error);
            }
    }
    return true;
}

static bool match_tracks(const struct stored_sweep *stored, const struct sweep *sweep,
                         struct blocks *blocks, struct error *error) {
    const struct tracks *tracks = &sweep->tracks;
    if (!match_number("the number of trajectories: cases", tracks->count,
                      h5_size(stored->group, "trajectories/case"), error))
        return false;
    for (size_t s = 0; tracks->count && s < sweep->model->series_count; s++) {
        const struct series *series = &sweep->model->series[s];
        if (tracks->rows[s] == 0)
            continue;
        struct phrase key = {"trajectories: "};
        text_append(&key, "%s", series->key ? series->key : series->dimension);
        const size_t rows = archive_rows(stored, series);
        if (rows == 0 && s > 0 && tracks->rows[s] != series->rows)
            return FAIL(error, "%s is %zu in the config, but the file lacks that table", key.text,
                        tracks->rows[s]);
        if ((rows || s == 0) && !match_number(key.text, tracks->rows[s], rows, error))
            return false;
    }
    for (size_t first = 0; first < tracks->count; first += COORDINATE_BLOCK) {
        const size_t count = size_min(COORDINATE_BLOCK, tracks->count - first);
        if (!archive_values(stored, "trajectories/case", NULL, first, count, blocks->theirs, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!match_number("one of trajectories: cases", sweep_tracked_case(sweep, first + i),
                              blocks->theirs[i], error))
                return false;
    }
    return true;
}

static bool match_axes(const struct stored_sweep *stored, const struct sweep *sweep,
                       struct error *error) {
    char *ours = coordinates_axis_names(sweep), *theirs = h5_copy_text(stored->group, "axes");
    const bool ok = match_text("the order of the axes", ours, theirs, error);
    free(theirs);
    free(ours);
    return ok;
}

static bool match_study(const struct stored_sweep *stored, const struct sweep *sweep,
                        struct error *error) {
    struct recipe recipe = {0};
    const bool ok = recipe_parse(&recipe, sweep->study, error);
    const char *key = recipe_difference(&recipe, &stored->recipe);
    if (key)
        differ(key, recipe_quote(&recipe, key).text, recipe_quote(&stored->recipe, key).text,
               error);
    else if (ok && (key = recipe_moved(&recipe, &stored->recipe)) != NULL)
        (void)FAIL(error, "the model in the file has %s in another place", key);
    recipe_free(&recipe);
    return ok && !key;
}

static bool match_sweep(const struct stored_sweep *stored, const struct sweep *sweep,
                        struct error *error) {
    bool ok = match_text("model", sweep->model->name, stored->model->name, error) &&
              match_study(stored, sweep, error) &&
              (sweep->sample.reduced || match_sample(stored, sweep, error)) &&
              match_roles(stored, sweep, error) && match_axes(stored, sweep, error);
    struct blocks *blocks = memory_zeroed(1, sizeof *blocks);
    for (size_t c = 0; ok && c < coordinates_count(sweep); c++) {
        const struct coordinate coordinate = coordinates_at(sweep, c);
        ok = coordinate.param->formula || match_coordinate(stored, &coordinate, blocks, error);
    }
    for (size_t d = 0; ok && d < coordinates_member_count(sweep); d++) {
        const struct coordinate coordinate = coordinates_sampled(sweep, d);
        ok = match_coordinate(stored, &coordinate, blocks, error);
    }
    ok = ok && match_tracks(stored, sweep, blocks, error);
    free(blocks);
    return ok || FAIL_WITHIN(error, "in sweep '%s', ", sweep->name);
}

bool match_plan(const struct archive *archive, const struct plan *plan, struct error *error) {
    struct phrase names = {""};
    bool same_names = plan->count == archive->count;
    for (size_t s = 0; s < plan->count; s++) {
        same_names = same_names && archive_find(archive, plan->sweeps[s].name);
        text_append(&names, "%s%s", s ? ", " : "", plan->sweeps[s].name);
    }
    if (!same_names)
        return differ("the list of sweeps (named by 'sweeps' or 'model')", names.text,
                      archive_names(archive).text, error);
    for (size_t s = 0; s < plan->count; s++)
        if (!match_sweep(archive_find(archive, plan->sweeps[s].name), &plan->sweeps[s], error))
            return false;
    return true;
}
