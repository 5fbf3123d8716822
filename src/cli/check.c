#include "cli/commands.h"

#include "plan/label.h"
#include "plan/survey.h"
#include "store/layout.h"
#include "store/reuse.h"
#include "study/threshold.h"

#include <stdlib.h>

/* For all sweeps together. */
static const double SCREENING_SECONDS = 2, TIMING_SECONDS = 0.4;

static void print_axis(const struct param *param, const struct axis *axis) {
    enum {
        SHOWN = 6
    };
    printf("  %s: %s:", param->name, text_count(axis->count, "value").text);
    for (size_t i = 0; i < axis->count; i++) {
        if (axis->count > SHOWN && i == SHOWN / 2) {
            i = axis->count - 1;
            printf(", ...");
        }
        const double value = axis_value(axis, i);
        printf(i ? ", " : " ");
        if (param->choices)
            printf("%s", label_value(param, value).text);
        else
            printf("%.6g", value);
    }
    printf("%s\n", axis->interval.log ? " (log)" : "");
}

static void print_sample(const struct sample *sample, const struct model *model) {
    const size_t size = sample_row_size(sample), rows = sample->count / size;
    printf("  sample: %s (%s", text_count(sample->count, "point").text,
           sample_method_names[sample->method]);
    if (sample->method == SAMPLE_SALTELLI)
        printf(", %s of %zu", text_count(rows, "row").text, size);
    else if (sample->scrambled)
        printf(", scrambled");
    printf(") of");
    for (size_t d = 0; d < sample->dimensions; d++)
        printf("%s %s", d ? "," : "", model->params[sample->sampled[d].param].name);
    printf("%s\n", sample->reduced ? "; reduced at each grid point" : "");
    size_t power = 1;
    while (2 * power <= rows)
        power *= 2;
    if (sample->scrambled && power != rows)
        printf("    a count that is a power of two, such as %zu or %zu, covers the ranges more "
               "evenly\n",
               power, 2 * power);
}

static void print_formulas(const struct sweep *sweep) {
    for (size_t p = 0; p < sweep->model->param_count; p++) {
        const struct param *param = &sweep->model->params[p];
        if (!param->formula)
            continue;
        printf("  %s = %s", param->name, text_excerpt(param->formula).text);
        if (!isnan(sweep->fixed[p]))
            printf(" = %.6g", sweep->fixed[p]);
        putchar('\n');
    }
}

static const char *text_of(const struct recipe *recipe, const char *prefix, const char *name) {
    return recipe_find(recipe, prefix, name)->text;
}

static void print_questions(const struct sweep *sweep) {
    struct recipe recipe = {0};
    recipe_parse(&recipe, sweep->study, &(struct error){""});
    for (size_t i = 0; i < recipe.count; i++)
        if (recipe_name(&recipe.entries[i], RECIPE_RESULT))
            printf("  measure: %s = %s\n", recipe_label(&recipe.entries[i]),
                   text_excerpt(recipe.entries[i].text).text);
    if (recipe_has(&recipe, RECIPE_THRESHOLD))
        printf("  threshold: %s from %.6g to %.6g, where %s; up to %zu runs a case\n",
               text_of(&recipe, RECIPE_THRESHOLD, "vary"),
               recipe_number(&recipe, RECIPE_THRESHOLD, "from"),
               recipe_number(&recipe, RECIPE_THRESHOLD, "to"),
               text_excerpt(text_of(&recipe, RECIPE_THRESHOLD, "where")).text,
               threshold_most_runs(&recipe));
    recipe_free(&recipe);
}

static void print_kept(const struct sweep *sweep) {
    const struct model *model = sweep->model;
    bool trimmed = false;
    for (size_t r = 0; r < model->result_count; r++)
        trimmed |= model->results[r].dropped;
    for (size_t c = 0; trimmed && c < sweep->column_count; c++)
        printf("%s%s%s", c ? ", " : "  kept: ", model->results[sweep->columns[c]].name,
               c + 1 == sweep->column_count ? "\n" : "");
}

static void print_design(const struct sweep *sweep) {
    const struct model *model = sweep->model;
    const struct sample *sample = &sweep->sample;
    printf("%s: %s of model %s\n", sweep->name, text_count(sweep->cases, "case").text, model->name);
    for (size_t a = 0; a < sweep->axis_count; a++)
        print_axis(&model->params[sweep->axes[a].param], &sweep->axes[a]);
    if (sample->count)
        print_sample(sample, model);
    print_formulas(sweep);
    print_questions(sweep);
    print_kept(sweep);
    printf("  trajectories: %s", text_count(sweep->tracks.count, "case").text);
    for (size_t s = 0; sweep->tracks.count && s < model->series_count; s++)
        if (model->series[s].key && sweep->tracks.rows[s])
            printf(", %zu %s", sweep->tracks.rows[s], model->series[s].key);
    putchar('\n');
}

static void print_screening(const struct sweep *sweep, double seconds) {
    const struct screening found = survey_screen(sweep, seconds);
    const double scale = (double)sweep->cases / (double)found.screened;
    const char *about = found.screened < sweep->cases ? "about " : "";
    printf("  %s%.0f cannot run", about,
           scale * (double)(found.screened - found.counts[STATUS_OK]));
    if (*about)
        printf(", going by a sample of %zu", found.screened);
    putchar('\n');
    for (int status = 0; status < STATUS_COUNT; status++)
        if (status != STATUS_OK && found.counts[status])
            printf("    %s%.0f %s, such as case %zu: %s\n", about,
                   scale * (double)found.counts[status], status_names[status],
                   found.example[status], found.reason[status]);
}

static void print_plan(const struct plan *plan, enum isa isa) {
    double seconds = 0;
    size_t timed = 0;
    bool unfinished = false;
    for (const struct sweep *sweep = plan->sweeps; sweep < plan->sweeps + plan->count; sweep++) {
        print_design(sweep);
        print_screening(sweep, SCREENING_SECONDS / (double)plan->count);
        const struct timing timing = survey_time(sweep, isa, TIMING_SECONDS / (double)plan->count);
        seconds += timing.seconds / (double)timing.cases * (double)sweep->cases;
        timed += timing.cases;
        unfinished |= timing.unfinished;
    }
    printf("file size: about %s\n", text_bytes(layout_bytes(plan)).text);
    printf("cost: %s %.2g core-hours (%s on one core), from %s timed with %s\n",
           unfinished ? "more than" : "about", seconds / 3600, text_duration(seconds).text,
           text_count(timed, "case").text, isa_names[isa]);
}

static void print_compiled(const struct libraries *libraries, enum isa isa) {
    if (libraries->count)
        printf("compiled for %s by %s\n", isa_names[isa], libraries->compilers.text);
}

static bool compile_for_others(const struct options *options, const struct config *config,
                               const struct plan *plan, enum isa own, struct error *error) {
    bool ok = true;
    for (enum isa isa = 0; ok && isa < ISA_COUNT; isa++) {
        struct libraries libraries = {0};
        if (isa != own && options->other_isas & 1U << isa)
            ok = run_compile_plan(config, plan, &libraries, &(enum isa){isa}, false, error);
        if (ok)
            print_compiled(&libraries, isa);
        libraries_free(&libraries);
    }
    return ok;
}

static bool compile_and_print(const struct options *options, const struct config *config,
                              const struct plan *plan, const struct reuse *reuse,
                              struct error *error) {
    enum isa isa = reuse_choose_isa(reuse, isa_best(), options->isa);
    const bool may_narrow = options->isa == ISA_COUNT && !reuse->file_count && !options->other_isas;
    struct libraries libraries = {0};
    bool ok = run_compile_plan(config, plan, &libraries, &isa, may_narrow, error);
    if (ok) {
        /* A run only starts more slowly for that, but here filling the cache may be the aim. */
        if (*libraries.unkept.text)
            error_warn("the compiled model is not kept for later runs: %s", libraries.unkept.text);
        print_compiled(&libraries, isa);
        ok = compile_for_others(options, config, plan, isa, error);
    }
    if (ok) {
        libraries_attach(&libraries, plan);
        print_plan(plan, isa);
    }
    libraries_free(&libraries);
    return ok;
}

enum exit_status command_check(const struct options *options, struct error *error) {
    struct config config = {
        .path = options->argument, .sets = options->sets, .set_count = options->set_count};
    struct plan plan = {0};
    struct reuse reuse = {0};
    const bool ok =
        options_require_isa(options, isa_best(), error) && config_read(&config, error) &&
        config_plan(&config, &plan, error) &&
        reuse_open(&reuse, options->reused, options->reused_count, &plan, NULL, error) &&
        run_screen_plan(&config, &plan, error) && reuse_find(&reuse, &plan, NULL, error) &&
        compile_and_print(options, &config, &plan, &reuse, error);
    if (ok)
        reuse_print(&reuse, false);
    reuse_release(&reuse);
    plan_free(&plan);
    free(config.text);
    return ok ? EXIT_DONE : EXIT_BAD_INPUT;
}
