#include "study/fields.h"

#include "util/memory.h"
#include "util/path.h"

#include <stdlib.h>
#include <string.h>

size_t field_size(const struct field *field) {
    return field->width * (field->whole_size ? field->whole_size : sizeof(double));
}

static char *join(const char *start, const char *end) {
    return path_join(start, (int)strlen(start), end);
}

static void add(struct fields *fields, struct field field) {
    field.width = size_max(field.width, 1);
    fields->each = memory_grow(fields->each, fields->count, sizeof field);
    fields->each[fields->count++] = field;
    fields->size += field_size(&field);
}

static void add_plain(struct fields *fields, const char *name, const char *help, const char *unit) {
    add(fields, (struct field){join(name, ""), join(help, ""), .unit = unit});
}

void fields_add_result(struct fields *fields, const struct result *result) {
    add_plain(fields, result->name, result->help, result->unit);
}

static struct field moment(const struct result *result, const char *suffix, const char *help,
                           const char *unit) {
    return (struct field){join(result->name, suffix), join(help, result->help), .unit = unit};
}

static void add_moments(struct fields *fields, const struct result *result) {
    add(fields, moment(result, "_count", "ok members with a value of: ", "1"));
    if (result->classes) {
        struct field shares = moment(result, "_share", "share of each: ", "1");
        shares.dimension = result->class_dimension;
        shares.width = result->classes;
        add(fields, shares);
        return;
    }
    add(fields, moment(result, "_mean", "mean of: ", result->unit));
    add(fields, moment(result, "_std", "standard deviation of: ", result->unit));
    add(fields, moment(result, "_min", "least of: ", result->unit));
    add(fields, moment(result, "_max", "greatest of: ", result->unit));
}

void fields_add_reduced(struct fields *fields, const struct reducer *reducer) {
    for (size_t r = 0; r < reducer->count; r++)
        add_moments(fields, reducer->results[r]);
    for (int status = STATUS_OK; status < STATUS_COUNT; status++)
        add(fields, (struct field){join("members_", status_names[status]),
                                   join("members with this status", ""), .unit = "1"});
    if (reducer->error < reducer->count) {
        add_plain(fields, "energy_error_max", "largest relative energy error of an ok member", "1");
        add_plain(fields, "worst_member", "first member with the largest energy error", "1");
    }
    size_t size = 1;
    while (size < 8 && reducer->members >> 8 * size)
        size *= 2;
    add(fields, (struct field){join(DIGEST_PATH, ""),
                               join("first member of each status, then the energy errors' "
                                    "histogram, for each grid point",
                                    ""),
                               "1", NULL, DIGEST_WIDTH, size});
}

void fields_free(struct fields *fields) {
    for (size_t i = 0; i < fields->count; i++) {
        free(fields->each[i].name);
        free(fields->each[i].help);
    }
    free(fields->each);
}

/* Goes through the fields in the order in which they were added. */
struct report {
    const struct field *field;
    char *block; /* of that field */
    size_t index, count;
};

static void *next_place(struct report *report) {
    const size_t size = field_size(report->field++);
    char *place = report->block + report->index * size;
    report->block += report->count * size;
    return place;
}

static void put(struct report *report, bool known, double value) {
    *(double *)next_place(report) = known ? value : NAN;
}

static void report_moments(struct report *report, const struct result *result,
                           const struct moments *moments) {
    const int64_t count = moments->count;
    put(report, true, (double)count);
    if (result->classes) {
        double *shares = next_place(report);
        for (size_t i = 0; i < result->classes; i++)
            shares[i] = count ? (double)moments->in_class[i] / (double)count : NAN;
        return;
    }
    put(report, count, count ? sums_mean(&moments->sums, count) : 0);
    put(report, count, count ? sums_deviation(&moments->sums, count) : 0);
    put(report, count, moments->min);
    put(report, count, moments->max);
}

static void report_digest(struct report *report, const struct census *census) {
    const size_t size = report->field->whole_size;
    void *place = next_place(report);
    for (size_t i = 0; i < DIGEST_WIDTH; i++) {
        const int64_t value =
            i < STATUS_ROOM ? census->first[i] : census->histogram[i - STATUS_ROOM];
        if (size == 1)
            ((uint8_t *)place)[i] = (uint8_t)value;
        else if (size == 2)
            ((uint16_t *)place)[i] = (uint16_t)value;
        else if (size == 4)
            ((uint32_t *)place)[i] = (uint32_t)value;
        else
            ((uint64_t *)place)[i] = (uint64_t)value;
    }
}

enum status fields_report(const struct fields *fields, const struct reducer *reducer,
                          const struct ensemble *ensemble, void *block, size_t index,
                          size_t count) {
    struct report report = {fields->each, block, index, count};
    const struct census *census = &ensemble->census;
    const bool any_ok = census->counts[STATUS_OK] > 0;
    for (size_t r = 0; r < reducer->count; r++)
        report_moments(&report, reducer->results[r], &ensemble->results[r]);
    enum status commonest = STATUS_OK;
    for (enum status status = STATUS_OK; status < STATUS_COUNT; status++) {
        put(&report, true, (double)census->counts[status]);
        if (census->counts[status] > census->counts[commonest])
            commonest = status;
    }
    if (reducer->error < reducer->count) {
        put(&report, any_ok, census->error_max);
        put(&report, any_ok, (double)census->worst_member);
    }
    report_digest(&report, census);
    return any_ok ? STATUS_OK : commonest;
}
