#include "scheduler/share.h"

#include "curve/spline.h"
#include "util/clock.h"
#include "util/memory.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static void await(MPI_Request *request) {
    int done;
    double nap = 20e-6;
    while (MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
        clock_sleep(nap);
        nap = fmin(1.2 * nap, 2e-3);
    }
}

void share_bytes(const struct team *team, void *bytes, size_t size) {
    if (team->size == 1)
        return;
    MPI_Request request;
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    await(&request);
}

/* Rank 0's array, or on other ranks a new copy of it. */
static void *share_array(const struct team *team, void *array, size_t count, size_t size) {
    if (team->rank != 0)
        array = memory_zeroed(count, size);
    share_bytes(team, array, count * size);
    return array;
}

static char *share_text(const struct team *team, const char *text) {
    size_t size = team->rank == 0 ? strlen(text) + 1 : 0;
    share_bytes(team, &size, sizeof size);
    return share_array(team, (char *)text, size, 1);
}

/* Rank 0 has done the same, so this fails only where the ranks run different programs. */
static void require(bool ok, struct error *error) {
    if (ok)
        return;
    error_print(error);
    team_abort(EXIT_FAILED);
}

/* Every rank gets one more use of rank 0's curve. */
static const struct curve *share_curve(const struct team *team, const struct curve *curve) {
    const bool leads = team->rank == 0;
    struct curve form = leads ? *curve : (struct curve){0};
    share_bytes(team, &form, sizeof form);
    double *x = share_array(team, (double *)form.x, form.count, sizeof *x);
    double *y = share_array(team, leads ? spline_ordinates(curve) : NULL, form.count, sizeof *y);
    curve = leads ? spline_keep(curve) : spline_create(x, y, form.count, form.periodic);
    require(curve, &(struct error){"a rank cannot make a curve of the points that it was sent"});
    free(y);
    if (!leads)
        free(x);
    return curve;
}

/* The sweep before often has the same curves, which need not travel again. */
static void share_curves(const struct team *team, const struct sweep *sweep,
                         const struct curves *before, struct recipe *recipe) {
    size_t number = 0;
    for (size_t i = 0; i < recipe->count; i++) {
        struct recipe_entry *entry = &recipe->entries[i];
        if (!recipe_name(entry, RECIPE_CURVE))
            continue;
        const struct curve *known = before && number < before->count ? before->each[number] : NULL;
        entry->curve =
            known && strcmp(recipe_describe_curve(known).text, entry->text) == 0
                ? spline_keep(known)
                : share_curve(team, team->rank == 0 ? sweep->model->curves->each[number] : NULL);
        number++;
    }
}

/* The other ranks build a model of their own. */
static void share_model(const struct team *team, struct sweep *sweep, const struct curves *before) {
    const bool leads = team->rank == 0;
    char *name = share_text(team, leads ? sweep->model->name : NULL);
    char *study = share_text(team, leads ? sweep->study : NULL);
    struct error error;
    struct recipe recipe = {0};
    require(recipe_parse(&recipe, study, &error), &error);
    share_curves(team, sweep, before, &recipe);
    if (!leads) {
        sweep->model_text = NULL;
        require(sweep_create_model(sweep, name, &recipe, &(struct recipe_fault){.error = &error}),
                &error);
        free(study);
        free(name);
    }
    recipe_free(&recipe);
    const struct model *model = sweep->model;
    share_bytes(team, sweep->fixed, model->param_count * sizeof *sweep->fixed);
    share_bytes(team, sweep->words, model->param_count * sizeof *sweep->words);
    share_bytes(team, sweep->tracks.rows, model->series_count * sizeof *sweep->tracks.rows);
    if (!leads)
        sweep_choose_columns(sweep);
}

/* Only rank 0 reads files. The sweeps travel as bytes, and their pointers are then replaced. */
void share_plan(const struct team *team, struct plan *plan) {
    if (team->size == 1)
        return;
    share_bytes(team, &plan->count, sizeof plan->count);
    plan->sweeps = share_array(team, plan->sweeps, plan->count, sizeof *plan->sweeps);
    for (struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        share_model(team, sweep, sweep > plan->sweeps ? sweep[-1].model->curves : NULL);
        for (struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
            if (axis->list)
                axis->list = share_array(team, axis->list, axis->count, sizeof *axis->list);
        struct tracks *tracks = &sweep->tracks;
        if (tracks->list)
            tracks->list = share_array(team, tracks->list, tracks->count, sizeof *tracks->list);
        struct sample *sample = &sweep->sample;
        if (sample->sampled)
            sample->sampled =
                share_array(team, sample->sampled, sample->dimensions, sizeof *sample->sampled);
        if (team->rank != 0)
            sample->table = NULL; /* a table's rows come with each grant */
    }
}

/* Gives rank 0 the error of the first rank that has failed. */
static bool agree(const struct team *team, bool ok, struct error *error) {
    int first = ok ? team->size : team->rank;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request);
    if (first == team->size)
        return true;
    MPI_Bcast(error, sizeof *error, MPI_BYTE, first, MPI_COMM_WORLD);
    return false;
}

bool share_libraries(const struct team *team, struct libraries *libraries, struct error *error) {
    share_bytes(team, &libraries->count, sizeof libraries->count);
    if (team->size == 1 || libraries->count == 0)
        return true;
    share_bytes(team, &libraries->sweep_count, sizeof libraries->sweep_count);
    libraries->uses =
        share_array(team, libraries->uses, libraries->sweep_count, sizeof *libraries->uses);
    libraries->list = share_array(team, libraries->list, libraries->count, sizeof *libraries->list);
    bool ok = true;
    for (size_t i = 0; i < libraries->count; i++) {
        struct library *library = &libraries->list[i];
        library->bytes = share_array(team, library->bytes, library->size, 1);
        if (team->rank == 0)
            continue;
        library->source = NULL;
        ok = ok && library_load(library, error);
    }
    if (!ok) {
        char host[MPI_MAX_PROCESSOR_NAME];
        MPI_Get_processor_name(host, &(int){0});
        error_prefix(error, "rank %d on %s cannot load the compiled model: ", team->rank, host);
        error_append(error, "; set TMPDIR there to a folder from which programs may run");
    }
    return agree(team, ok, error);
}
