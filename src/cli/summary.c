#include "cli/summary.h"

#include "cli/options.h"
#include "plan/label.h"
#include "study/study.h"

#include <inttypes.h>

static bool print_worst_case(const struct stored_sweep *sweep, size_t index, struct error *error) {
    struct stored_case worst;
    if (!archive_case(sweep, index, &worst, error))
        return false;
    printf("  worst case %zu", index);
    const char *separator = ": ";
    for (size_t p = 0; p < sweep->model->param_count; p++) {
        const struct param *param = &sweep->model->params[p];
        if (!worst.varies[p])
            continue;
        if (param->choices)
            printf("%s%s=%s", separator, param->name, label_value(param, worst.params[p]).text);
        else
            printf("%s%s=%.9g", separator, param->name, worst.params[p]);
        separator = " ";
    }
    putchar('\n');
    archive_case_free(&worst);
    return true;
}

static void print_replay_command(const struct stored_sweep *sweep, size_t index) {
    printf("    to look at one: rollsweep replay %s", *sweep->path == '-' ? "./" : "");
    options_quote(stdout, sweep->path);
    printf(" --sweep ");
    options_quote(stdout, sweep->name);
    printf(" --case %zu -o case%zu.h5\n", index, index);
}

/* What to do about cases that started and did not reach their end. */
static void print_advice(const struct stored_sweep *sweep, const struct statistics *statistics,
                         enum status status, const char *remedy, const char *integrator) {
    const struct model *model = sweep->model;
    if (statistics->counts[status] == 0)
        return;
    printf("  %s: %s", status_names[status], remedy);
    if (model_param_index(model, "integrator") >= 0)
        printf(", or try %s integrator (see rollsweep describe %s)", integrator,
               study_has_own_model(&sweep->recipe) ? "MODEL_FILE" : model->name);
    putchar('\n');
    if (status == STATUS_STEP_LIMIT && recipe_has(&sweep->recipe, RECIPE_MODEL "event."))
        puts("    where steps is below max_steps, events piled up at final_time, and more steps "
             "will not help");
    const bool is_replay = sweep->cases == 1 && archive_rows(sweep, model->series);
    if (!is_replay)
        print_replay_command(sweep, statistics->first_case[status]);
}

static void print_line(const struct summary_line *line, struct line_count count, int64_t ok) {
    if (count.among == 0 || (line->above != 0 && count.finite == 0))
        return;
    printf("  %" PRId64 " of %" PRId64 " ok cases ", count.finite, count.among);
    if (count.among < ok)
        printf("with %s ", label_condition(line->among).text);
    fputs(line->text, stdout);
    if (line->advice && count.finite)
        printf("; %s", line->advice);
    putchar('\n');
}

static bool print_errors(const struct stored_sweep *sweep, const struct statistics *statistics,
                         struct error *error) {
    printf("  energy error: min %.2e, median %.2e, mean %.2e, p95 %.2e, p99 %.2e, max %.2e\n",
           statistics->min, statistics->median, statistics->mean, statistics->p95, statistics->p99,
           statistics->max);
    return print_worst_case(sweep, (size_t)statistics->worst_case, error);
}

bool summary_print(const struct stored_sweep *sweep, const struct statistics *statistics,
                   struct error *error) {
    const int64_t *counts = statistics->counts;
    printf("%s: %zu of %zu cases done", sweep->name, sweep->cases - (size_t)counts[STATUS_PENDING],
           sweep->cases);
    if (sweep->sample.reduced)
        printf(", reduced to %s", text_count(sweep->points, "grid point").text);
    printf("\n  %" PRId64 " ok", counts[STATUS_OK]);
    for (int status = 0; status < STATUS_COUNT; status++)
        if (status != STATUS_OK && counts[status])
            printf(", %" PRId64 " %s", counts[status], status_names[status]);
    putchar('\n');
    print_advice(sweep, statistics, STATUS_STEP_LIMIT, "raise max_steps or shorten duration",
                 "a stiff");
    print_advice(sweep, statistics, STATUS_DIVERGED,
                 "look for extreme parameters, change tolerance", "another");
    if (counts[STATUS_OFF_CURVE])
        puts("  off_curve: shorten duration, start further from the table's end, or use a longer "
             "one");
    if (counts[STATUS_OK] == 0)
        return true;

    if (statistics->worst_case >= 0 && !print_errors(sweep, statistics, error))
        return false;
    for (size_t r = 0; r < sweep->model->result_count; r++)
        for (size_t line = 0; line < MAX_SUMMARY_LINES; line++)
            print_line(&sweep->model->results[r].summary[line], statistics->lines[r][line],
                       counts[STATUS_OK]);
    return true;
}
