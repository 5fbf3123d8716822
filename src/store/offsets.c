#include "store/offsets.h"

#include "store/writer.h"
#include "util/memory.h"
#include "util/stop.h"

#include <stdlib.h>

struct search {
    const struct stored_sweep *stored;
    struct phrase absent; /* for the warning */
    struct error *error;
};

/* Resuming and the statistics rest on these. */
static const char *const REQUIRED[] = {"status", "energy_error_max", "statistics/count_pending",
                                       NULL};

static bool find(struct search *search, const char *folder, const char *name, hid_t type,
                 size_t count, int64_t *offset) {
    const struct stored_sweep *stored = search->stored;
    struct phrase path = {""};
    text_append(&path, "%s%s", folder, name);
    if (!h5_has_link(stored->group, path.text) && text_find(path.text, REQUIRED) < 0) {
        *offset = OFFSET_ABSENT;
        text_append(&search->absent, "%s%s", *search->absent.text ? ", " : "", path.text);
        return true;
    }
    *offset = h5_offset(stored->group, path.text, type, count);
    return *offset >= 0 ||
           FAIL(search->error, "%s/%s is missing, or was compressed or changed by another program",
                stored->name, path.text);
}

static size_t quantity_values(const struct sweep *sweep, size_t series, size_t quantity) {
    if (!sweep_records(sweep, series, quantity))
        return 0;
    return sweep->tracks.count * sweep->tracks.rows[series] *
           quantity_width(&sweep->model->series[series].quantities[quantity]);
}

bool offsets_find(const struct stored_sweep *stored, const struct sweep *sweep,
                  struct offsets *offsets, struct error *error) {
    const struct model *model = sweep->model;
    offsets->fields = memory_zeroed(sweep->fields.count, sizeof *offsets->fields);
    offsets->series_count = model->series_count;
    offsets->quantities = memory_zeroed(model->series_count, sizeof *offsets->quantities);
    for (size_t s = 0; s < model->series_count; s++)
        offsets->quantities[s] = memory_zeroed(model->series[s].quantity_count, sizeof(int64_t));

    const size_t points = sweep_points(sweep);
    struct search search = {.stored = stored, .error = error};
    bool ok = find(&search, "", "status", H5T_NATIVE_INT8, points, &offsets->status);
    for (size_t f = 0; ok && f < sweep->fields.count; f++) {
        const struct field *field = &sweep->fields.each[f];
        ok = find(&search, "", field->name, h5_number_type(field->whole_size),
                  points * field->width, &offsets->fields[f]);
    }
    for (size_t s = 0; sweep->tracks.count && s < model->series_count; s++)
        for (size_t q = 0; ok && q < model->series[s].quantity_count; q++) {
            offsets->quantities[s][q] = OFFSET_ABSENT;
            ok = !sweep_records(sweep, s, q) ||
                 find(&search, "trajectories/", model->series[s].quantities[q].name,
                      H5T_NATIVE_DOUBLE, quantity_values(sweep, s, q), &offsets->quantities[s][q]);
        }
    const struct phrase absent = search.absent; /* absent statistics need no warning */
    const struct statistics any = {0};
    struct statistic list[STATISTIC_COUNT];
    const size_t count = statistics_list(&any, model, list);
    for (size_t i = 0; ok && i < count; i++)
        ok = find(&search, "statistics/", list[i].name, list[i].type, list[i].count,
                  &offsets->statistics[i]);
    if (ok && *absent.text)
        error_warn("sweep '%s' of %s lacks these datasets, and stays without them: %s",
                   stored->name, stored->path, absent.text);
    return ok;
}

void offsets_free(struct offsets *offsets) {
    for (size_t s = 0; s < offsets->series_count; s++)
        free(offsets->quantities[s]);
    free(offsets->quantities);
    free(offsets->fields);
}

enum {
    BLANK_BYTES = 1 << 18
};

static int repeat(struct writer *writer, int64_t offset, const void *blank, size_t size) {
    int failure = 0;
    for (size_t done = 0; done < size && !failure && !stop_requested(); done += BLANK_BYTES)
        failure = writer_values(writer, offset + (int64_t)done, blank,
                                size_min(BLANK_BYTES, size - done));
    return failure;
}

/* Through a writer, so that the run does not start with a long backlog for the disk. */
int offsets_blank(const struct offsets *offsets, const struct sweep *sweep, int descriptor) {
    struct writer *writer = writer_start(descriptor);
    double *blank = memory_zeroed(BLANK_BYTES, 1);
    const size_t points = sweep_points(sweep);
    int failure = repeat(writer, offsets->status, blank, points);
    for (size_t i = 0; i < BLANK_BYTES / sizeof *blank; i++)
        blank[i] = NAN;
    for (size_t f = 0; !failure && f < sweep->fields.count; f++)
        failure =
            repeat(writer, offsets->fields[f], blank, points * field_size(&sweep->fields.each[f]));
    for (size_t s = 0; s < sweep->model->series_count; s++)
        for (size_t q = 0; !failure && q < sweep->model->series[s].quantity_count; q++)
            failure = repeat(writer, offsets->quantities[s][q], blank,
                             quantity_values(sweep, s, q) * sizeof *blank);
    free(blank);
    const int late_failure = writer_finish(writer);
    return failure ? failure : late_failure;
}
