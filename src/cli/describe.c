#include "cli/commands.h"

#include "config/draft.h"
#include "config/value.h"
#include "model/create.h"
#include "plan/label.h"
#include "study/study.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 5
};

/* Row 0 is the headings. */
struct sheet {
    size_t rows, columns;
    char *(*cells)[MAX_COLUMNS];
    int widths[MAX_COLUMNS];
};

static void add_row(struct sheet *sheet, const char *const *cells) {
    sheet->columns = words_count(cells);
    sheet->cells = memory_grow(sheet->cells, sheet->rows, sizeof *sheet->cells);
    for (size_t c = 0; c < sheet->columns; c++) {
        sheet->cells[sheet->rows][c] = memory_must(strdup(cells[c]));
        sheet->widths[c] = (int)fmax(sheet->widths[c], (double)strlen(cells[c]));
    }
    sheet->rows++;
}
#define ADD_ROW(sheet, ...) add_row(sheet, (const char *const[]){__VA_ARGS__, NULL})

/* Prints the sheet and empties it. */
static void flush(struct sheet *sheet, bool markdown) {
    putchar('\n');
    for (size_t r = 0; r < sheet->rows; r++) {
        for (size_t c = 0; c < sheet->columns; c++) {
            if (markdown)
                printf(r && c == 0 ? "| `%s` " : "| %s ", sheet->cells[r][c]);
            else
                printf("  %-*s", c + 1 < sheet->columns ? sheet->widths[c] : 0, sheet->cells[r][c]);
            free(sheet->cells[r][c]);
        }
        puts(markdown ? "|" : "");
        for (size_t c = 0; markdown && r == 0 && c < sheet->columns; c++)
            fputs(c + 1 < sheet->columns ? "|---" : "|---|\n", stdout);
    }
    free(sheet->cells);
    *sheet = (struct sheet){0};
}

static void append_needs(struct phrase *help, struct condition needs) {
    if (needs.choice)
        text_append(help, " (only with %s)", label_condition(needs).text);
}

static void list_params(struct sheet *sheet, const struct model *model) {
    ADD_ROW(sheet, "Parameter", "Unit", "Default", "Allowed", "Meaning");
    for (const struct param *param = model->params; param < model->params + model->param_count;
         param++) {
        struct phrase help = {""};
        text_append(&help, "%s", param->help);
        if (param->replaces)
            text_append(&help, " (instead of %s)", param->replaces);
        append_needs(&help, param->needs);
        if (param->required_with.choice)
            text_append(&help, " (must be given with %s)",
                        label_condition(param->required_with).text);
        const struct phrase allowed = label_allowed(param);
        const struct phrase preset = param->preset_formula  ? text_excerpt(param->preset_formula)
                                     : isnan(param->preset) ? (struct phrase){"none"}
                                                            : label_value(param, param->preset);
        ADD_ROW(sheet, param->name, param->unit, preset.text, allowed.text, help.text);
    }
}

static void list_results(struct sheet *sheet, const struct model *model) {
    ADD_ROW(sheet, "Result", "Unit", "Meaning");
    for (const struct result *result = model->results;
         result < model->results + model->result_count; result++) {
        struct phrase help = {""};
        text_append(&help, "%s", result->help);
        append_needs(&help, result->needs);
        ADD_ROW(sheet, result->name, result->unit, help.text);
    }
}

static void list_quantities(struct sheet *sheet, const struct model *model) {
    ADD_ROW(sheet, "Trajectory", "Unit", "Dimensions", "Meaning");
    for (const struct series *series = model->series; series < model->series + model->series_count;
         series++)
        for (size_t q = 0; q < series->quantity_count; q++) {
            const struct quantity *quantity = &series->quantities[q];
            struct phrase shape = {"case, "};
            text_append(&shape, "%s", series->dimension);
            if (quantity->dimension)
                text_append(&shape, ", %s", quantity->dimension);
            struct phrase help = {""};
            text_append(&help, "%s", quantity->help);
            append_needs(&help, series->needs);
            append_needs(&help, quantity->needs);
            ADD_ROW(sheet, quantity->name, quantity->unit, shape.text, help.text);
        }
}

/* Frees the model. */
static void describe(struct model *model, bool markdown) {
    struct sheet sheet = {0};
    printf(markdown ? "\n## %s\n\n%s\n" : "%s: %s\n", model->name, model->summary);
    list_params(&sheet, model);
    flush(&sheet, markdown);
    list_results(&sheet, model);
    flush(&sheet, markdown);
    list_quantities(&sheet, model);
    flush(&sheet, markdown);
    model_free(model);
}

static bool describe_file(const struct options *options, struct error *error) {
    struct model_file file = {0};
    struct recipe recipe = {0};
    struct recipe_fault fault = {.error = error};
    struct model *model = NULL;
    const bool ok = model_file_read(&file, &(struct config){.path = ""}, options->argument, NULL,
                                    &recipe, error) &&
                    ((model = study_create(NULL, &recipe, &fault)) != NULL || draft_locate(&fault));
    if (model)
        describe(model, options->markdown);
    recipe_free(&recipe);
    model_file_free(&file);
    return ok;
}

enum exit_status command_describe(const struct options *options, struct error *error) {
    if (options->argument && model_file_is_path(options->argument))
        return describe_file(options, error) ? EXIT_DONE : EXIT_BAD_INPUT;
    const char **names = value_model_names();
    double only = NAN;
    const bool known =
        !options->argument || value_parse(&(struct param){.name = "model", .choices = names},
                                          options->argument, &only, error);
    free(names);
    if (!known)
        return EXIT_BAD_INPUT;
    if (options->markdown)
        puts("# Parameters and results\n\nThis page is the output of `rollsweep describe "
             "--markdown`. Units are SI; `1` means none.");
    for (size_t m = 0; models[m]; m++) {
        if (!isnan(only) && m != (size_t)only)
            continue;
        if (m && isnan(only) && !options->markdown)
            putchar('\n');
        describe(model_create(models[m]->name), options->markdown);
    }
    return EXIT_DONE;
}
