#include "store/store.h"

#include "store/layout.h"
#include "store/match.h"
#include "store/writer.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/stop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const double ATTEND_INTERVAL = 0.25;

static bool wrote(const struct store *store, int failure, struct error *error) {
    return !failure || FAIL(error, "cannot write %s: %s", store->output.name, strerror(failure));
}

bool store_lock(struct store *store, const char *path, enum store_mode mode,
                const struct plan *plan, struct error *error) {
    *store = (struct store){.plan = plan};
    store->sweeps = memory_zeroed(plan->count, sizeof *store->sweeps);
    if (!output_lock(&store->output, path, error))
        return false;
    const bool exists = store->output.existing >= 0;
    if (exists && mode == STORE_NEW)
        return FAIL(error,
                    "%s exists; continue a run in it with --resume, replace it with --overwrite, "
                    "or choose another output with -o",
                    path);
    store->resuming = exists && mode == STORE_RESUME;
    return store->resuming || (output_start_fresh(&store->output, error) &&
                               output_require_room(&store->output, layout_bytes(plan), error));
}

static bool find_statuses(struct stored *stored, struct error *error) {
    for (enum status status = 0; status < STATUS_COUNT; status++) {
        stored->unlisted[status] = !archive_lists_status(stored->sweep, status);
        if (stored->unlisted[status] && status <= STATUS_INVALID)
            return FAIL(error, "the flag_meanings of %s/status were changed by another program",
                        stored->sweep->name);
    }
    return true;
}

static bool find_sweeps(struct store *store, struct error *error) {
    for (size_t s = 0; s < store->plan->count; s++) {
        const struct sweep *sweep = &store->plan->sweeps[s];
        struct stored *stored = &store->sweeps[s];
        stored->sweep = archive_find(&store->archive, sweep->name);
        if (!offsets_find(stored->sweep, sweep, &stored->offsets, error) ||
            !find_statuses(stored, error))
            return false;
        if (sweep->reducer && !gather_open(&stored->gather, stored->sweep, sweep->reducer, error))
            return false;
        int64_t counts[STATUS_COUNT] = {[STATUS_PENDING] = (int64_t)sweep->cases};
        if (store->resuming && !statistics_count(stored->sweep, counts, error))
            return false;
        stored->pending = (size_t)counts[STATUS_PENDING];
        store->pending += stored->pending;
    }
    const hid_t text = h5_string_type(RUNS_SIZE);
    store->run_entry = h5_offset(store->archive.file, "runs", text, 1);
    h5_close(text);
    return store->run_entry >= 0 || FAIL(error, "its list of runs was changed by another program");
}

bool store_load(struct store *store, struct error *error) {
    store->descriptor = store->output.existing;
    /* The run has the config's curves, but must not complete a file whose own are damaged. */
    if (!archive_open(&store->archive, store->output.name, CURVES_LOADED, error))
        return false;
    return (match_plan(&store->archive, store->plan, error) && find_sweeps(store, error)) ||
           FAIL_WITHIN(error, "cannot resume %s: ", store->output.name);
}

/* HDF5 leaves holes, which a run could not fill on a full disk. */
static int fill_holes(struct store *store) {
    int failure = writer_zeros_now(store->descriptor, store->run_entry, RUNS_SIZE);
    for (size_t s = 0; !failure && s < store->plan->count && !stop_requested(); s++) {
        failure =
            offsets_blank(&store->sweeps[s].offsets, &store->plan->sweeps[s], store->descriptor);
        if (!failure)
            failure = gather_blank(&store->sweeps[s].gather, store->descriptor);
    }
    return failure;
}

bool store_create(struct store *store, const struct provenance *provenance, struct error *error) {
    struct output *output = &store->output;
    store->descriptor = output->fresh;
    if (!wrote(store, layout_write(output->partial, store->plan, provenance), error))
        return false;
    if (!stop_requested() &&
        !(archive_open(&store->archive, output->partial, CURVES_NAMED, error) &&
          find_sweeps(store, error) && wrote(store, fill_holes(store), error)))
        return false;
    if (stop_requested()) {
        struct phrase what = {""};
        text_append(&what, "%s was created", output->name);
        return stop_give_up(error, what.text);
    }
    for (size_t s = 0; s < store->archive.count; s++)
        store->archive.sweeps[s].path = output->name;
    return output_publish(output, error);
}

static int write_run_entry(const struct store *store, const char *outcome) {
    char entry[RUN_ENTRY_SIZE + RUN_REUSED_SIZE];
    provenance_entry(&store->provenance, outcome, store->written, entry);
    return writer_put_now(store->descriptor, store->run_entry, entry,
                          provenance_entry_size(&store->provenance));
}

bool store_update_run(struct store *store, struct error *error) {
    return wrote(store, write_run_entry(store, NULL), error);
}

/* To after the last whole line that leaves room for this run's. */
static bool skip_earlier_runs(struct store *store, struct error *error) {
    const struct provenance *provenance = &store->provenance;
    char *runs = memory_zeroed(RUNS_SIZE, 1);
    const bool readable = pread(store->descriptor, runs, RUNS_SIZE, store->run_entry) == RUNS_SIZE;
    const size_t used = strnlen(runs, RUNS_SIZE);
    const char *last_break =
        memrchr(runs, '\n', size_min(used, RUNS_SIZE - provenance_entry_size(provenance)));
    const size_t kept = last_break ? (size_t)(last_break + 1 - runs) : 0;
    store->run_entry += (int64_t)kept;
    free(runs);
    if (!readable)
        return FAIL(error, "cannot read the list of runs in %s", store->output.name);
    return wrote(store, writer_zeros_now(store->descriptor, store->run_entry, used - kept), error);
}

bool store_begin(struct store *store, const struct provenance *provenance, struct error *error) {
    store->provenance = *provenance;
    if ((store->resuming && !skip_earlier_runs(store, error)) || !store_update_run(store, error))
        return false;
    store->writer = writer_start(store->descriptor);
    return true;
}

/* Readers take a status's meaning from the file, whose list cannot grow without changing its
 * structure. The case is finished all the same, so that the file can be completed. */
static void replace_unlisted(struct stored *stored, size_t first, size_t count, int8_t *statuses) {
    for (size_t i = 0; i < count; i++) {
        const uint8_t status = (uint8_t)statuses[i];
        if (!stored->unlisted[status])
            continue;
        if (!stored->reported[status])
            error_warn("case %zu of sweep '%s' is %s, a status that %s lacks; such cases are "
                       "stored as invalid, and replay shows their own status",
                       (first + i) * stored->sweep->members, stored->sweep->name,
                       status_names[status], stored->sweep->path);
        stored->reported[status] = true;
        statuses[i] = STATUS_INVALID;
    }
}

static int write_batch(struct store *store, size_t sweep) {
    struct stored *stored = &store->sweeps[sweep];
    return batch_write(&stored->batch, &store->plan->sweeps[sweep].fields, &stored->offsets,
                       store->writer);
}

static int write_points(struct store *store, size_t sweep, size_t first, size_t count,
                        const char *values, int8_t *statuses) {
    const struct offsets *offsets = &store->sweeps[sweep].offsets;
    const struct fields *fields = &store->plan->sweeps[sweep].fields;
    replace_unlisted(&store->sweeps[sweep], first, count, statuses);
    if (store->plan->sweeps[sweep].reducer)
        return batch_add(&store->sweeps[sweep].batch, fields, first, count, values, statuses)
                   ? write_batch(store, sweep)
                   : 0;
    int failure = 0;
    for (size_t f = 0; !failure && f < fields->count; f++) {
        const size_t size = field_size(&fields->each[f]);
        if (offsets->fields[f] != OFFSET_ABSENT)
            failure = writer_values(store->writer, offsets->fields[f] + first * size, values,
                                    count * size);
        values += count * size;
    }
    return failure ? failure
                   : writer_statuses(store->writer, offsets->status + first, statuses, count);
}

bool store_results(struct store *store, size_t sweep, size_t first, size_t count,
                   const void *values, int8_t *statuses, struct error *error) {
    const int failure = write_points(store, sweep, first, count, values, statuses);
    if (!failure)
        store->written += count * sweep_members(&store->plan->sweeps[sweep]);
    return wrote(store, failure, error);
}

bool store_members(struct store *store, size_t sweep, size_t point, const struct ensemble *ensemble,
                   const struct stretch *stretches, size_t count, struct error *error) {
    const struct sweep *planned = &store->plan->sweeps[sweep];
    struct gather *gather = &store->sweeps[sweep].gather;
    struct partial *partial = partials_add(&gather->partials, point, ensemble, stretches, count);
    gather->changed = true;
    store->written += ensemble_members(ensemble);
    if (partial->done < planned->reducer->members)
        return true;
    char *values = memory_must(malloc(planned->fields.size));
    int8_t status =
        (int8_t)fields_report(&planned->fields, planned->reducer, partial->ensemble, values, 0, 1);
    const int failure = write_points(store, sweep, point, 1, values, &status);
    free(values);
    partials_remove(&gather->partials, partial);
    return wrote(store, failure, error);
}

/* A finished point goes to the writer before the checkpoint that no longer has it. */
bool store_attend(struct store *store, struct error *error) {
    if (clock_now() < store->attended + ATTEND_INTERVAL)
        return true;
    int failure = 0;
    for (size_t s = 0; !failure && s < store->plan->count; s++) {
        failure = write_batch(store, s);
        if (!failure)
            failure = gather_save(&store->sweeps[s].gather, store->writer);
    }
    store->attended = clock_now();
    return wrote(store, failure, error);
}

bool store_rows(struct store *store, size_t sweep, size_t slot, size_t series, size_t first,
                size_t count, const double *rows, struct error *error) {
    const struct sweep *planned = &store->plan->sweeps[sweep];
    const struct series *table = &planned->model->series[series];
    const size_t row_width = series_width(table);
    const size_t first_row = slot * planned->tracks.rows[series] + first;
    double *gathered = memory_must(malloc(count * row_width * sizeof *gathered));
    int failure = 0;
    for (size_t q = 0; !failure && q < table->quantity_count; q++) {
        const size_t width = quantity_width(&table->quantities[q]), size = width * sizeof *rows;
        const int64_t offset = store->sweeps[sweep].offsets.quantities[series][q];
        for (size_t row = 0; row < count; row++)
            memcpy(gathered + row * width, rows + row * row_width, size);
        if (offset != OFFSET_ABSENT)
            failure =
                writer_values(store->writer, offset + first_row * size, gathered, count * size);
        rows += width;
    }
    free(gathered);
    return wrote(store, failure, error);
}

static bool update_statistics(struct store *store, struct stored *stored, struct error *error) {
    if (!statistics_compute(stored->sweep, &stored->statistics, error))
        return false;
    struct statistic list[STATISTIC_COUNT];
    const size_t count = statistics_list(&stored->statistics, stored->sweep->model, list);
    int failure = 0;
    for (size_t i = 0; !failure && !stored->statistics.abandoned && i < count; i++)
        if (stored->offsets.statistics[i] != OFFSET_ABSENT)
            failure = writer_put_now(store->descriptor, stored->offsets.statistics[i],
                                     list[i].values, list[i].count * H5Tget_size(list[i].type));
    return wrote(store, failure, error);
}

/* No lock stops `rm`, or HDF5 from emptying a file that another program opens with mode "w". */
static bool require_intact(const struct store *store, struct error *error) {
    struct stat about;
    char signature[4];
    const bool intact = fstat(store->descriptor, &about) == 0 && about.st_nlink > 0 &&
                        pread(store->descriptor, signature, 4, 0) == 4 &&
                        memcmp(signature, "\x89HDF", 4) == 0;
    return intact || FAIL(error, "another program deleted, replaced or emptied %s during the run",
                          store->output.name);
}

static int finish_writing(struct store *store) {
    int failure = 0;
    for (size_t s = 0; !failure && s < store->plan->count; s++)
        failure = write_batch(store, s);
    const int last = writer_finish(store->writer);
    return failure ? failure : last;
}

bool store_finish(struct store *store, bool *complete, struct error *error) {
    if (!wrote(store, finish_writing(store), error) || !require_intact(store, error))
        return false;
    *complete = true;
    for (struct stored *stored = store->sweeps; stored < store->sweeps + store->plan->count;
         stored++) {
        if (!wrote(store, gather_save_now(&stored->gather, store->descriptor), error) ||
            !update_statistics(store, stored, error))
            return false;
        const bool done =
            !stored->statistics.abandoned && stored->statistics.counts[STATUS_PENDING] == 0;
        if (done && !wrote(store, gather_clear(&stored->gather, store->descriptor), error))
            return false;
        *complete = *complete && done;
    }
    return wrote(store, write_run_entry(store, *complete ? "finished" : "stopped"), error) &&
           wrote(store, fdatasync(store->descriptor) ? errno : 0, error);
}

void store_release(struct store *store) {
    if (!store->sweeps)
        return;
    archive_close(&store->archive);
    output_release(&store->output);
    for (size_t s = 0; s < store->plan->count; s++) {
        offsets_free(&store->sweeps[s].offsets);
        batch_free(&store->sweeps[s].batch);
        gather_free(&store->sweeps[s].gather);
        statistics_free(&store->sweeps[s].statistics);
    }
    free(store->sweeps);
    store->sweeps = NULL;
}
