#include "model/own/tables.h"

#include "model/common.h"

#include <string.h>

static const struct param ode_params[] = {ODE_PARAMS(AS_ROW, 0)};
static const struct result common_results[] = {COMMON_RESULTS(AS_ROW)};
static const struct quantity common_frame[] = {COMMON_FRAME(AS_ROW)};

static bool declare(struct symbols *symbols, const char *name, const char *what,
                    const struct recipe_entry *cause) {
    return symbols_add(symbols, (struct symbol){name, SYMBOL_OTHER, .what = what, .entry = cause});
}

static bool add_param(struct symbols *symbols, struct param param, const char *what,
                      const struct recipe_entry *cause) {
    struct equations *equations = symbols->equations;
    const size_t index = equations->param_count++;
    equations->params[index] = param;
    return symbols_add(symbols,
                       (struct symbol){param.name, param.choices ? SYMBOL_OTHER : SYMBOL_PARAM,
                                       index, param.choices ? "a choice" : what, cause,
                                       .term = terms_input(&equations->terms, READS_PARAM, index)});
}

static bool add_common_params(struct symbols *symbols) {
    static const struct param step_max = {"step_max",
                                          "s",
                                          "longest step of the solver",
                                          NAN,
                                          RANGE_POSITIVE,
                                          .preset_formula = "duration / 100"};
    static const char what[] = "a parameter that every model has";
    for (size_t p = 0; p < COUNT_OF(ode_params); p++) {
        struct param param = ode_params[p];
        if (strcmp(param.name, "duration") == 0)
            param.preset = 10;
        if (strcmp(param.name, "gravity") != 0 && !add_param(symbols, param, what, NULL))
            return false;
    }
    return add_param(symbols, step_max, what, NULL);
}

static bool declare_state(struct symbols *symbols, struct own_state *state) {
    struct equations *equations = symbols->equations;
    const struct recipe_entry *cause = symbols_find(symbols, state->name)->entry;
    const char *help = equations_join(equations, "the initial value of ", state->name);
    state->initial = equations->param_count;
    return add_param(symbols,
                     (struct param){equations_join(equations, "initial_", state->name), "1",
                                    help + strlen("the "), .range = RANGE_ANY},
                     help, cause) &&
           declare(symbols, equations_join(equations, "final_", state->name),
                   equations_join(equations, "the final value of ", state->name), cause);
}

static bool declare_pair(struct symbols *symbols, const char *name, const char *first,
                         const char *second) {
    struct equations *equations = symbols->equations;
    const struct recipe_entry *cause = symbols_find(symbols, name)->entry;
    const char *what = equations_join(equations, "a result of ", name);
    return declare(symbols, equations_join(equations, name, first), what, cause) &&
           declare(symbols, equations_join(equations, name, second), what, cause);
}

static bool is_of_ledger(const struct result *result) {
    return strcmp(result->name, "steps") != 0 && !result->needs.choice;
}

static bool declare_common(struct symbols *symbols) {
    static const char *const in_file[] = {"frame", "final_time"};
    static const char what[] = "a name in the results file";
    const bool has_energy = symbols->equations->has_energy;
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(in_file); i++)
        ok = ok && declare(symbols, in_file[i], what, NULL);
    /* A name of the ledger's stays taken without it, since readers of the file go by them. */
    for (size_t r = 0; r < COUNT_OF(common_results); r++)
        if (has_energy || !is_of_ledger(&common_results[r]) ||
            strncmp(common_results[r].name, "energy_error", strlen("energy_error")) == 0)
            ok = ok && declare(symbols, common_results[r].name, what, NULL);
    for (size_t q = 0; q < (has_energy ? COUNT_OF(common_frame) : 1); q++) {
        const struct symbol *old = symbols_find(symbols, common_frame[q].name);
        ok = ok && ((old && !old->entry) || declare(symbols, common_frame[q].name, what, NULL));
    }
    return ok;
}

bool tables_declare(struct symbols *symbols) {
    struct equations *equations = symbols->equations;
    bool ok = true;
    for (size_t i = 0; ok && i < equations->state_count; i++)
        ok = declare_state(symbols, &equations->states[i]);
    for (size_t i = 0; ok && i < equations->output_count; i++)
        ok = declare_pair(symbols, equations->outputs[i].name, "_min", "_max");
    for (size_t i = 0; ok && i < equations->event_count; i++)
        ok = declare_pair(symbols, equations->events[i].name, "_count", "_time");
    return ok && add_common_params(symbols) && declare_common(symbols);
}

static void add_result(struct equations *equations, const char *start, const char *end,
                       const char *unit, const char *help) {
    equations->results[equations->result_count++] =
        (struct result){equations_join(equations, start, end), unit, .help = help};
}

/* The built-in models' work is that of their shaking. */
static void adapt(const struct equations *equations, const char *name, const char **unit,
                  const char **help) {
    if (strcmp(*unit, "J") == 0)
        *unit = equations->energy_unit;
    if (strcmp(name, "work") == 0)
        *help = "work done on the system";
}

static void fill_results(struct equations *equations) {
    equations->results =
        equations_allocate(equations,
                           COUNT_OF(common_results) + 1 + equations->state_count +
                               2 * (equations->output_count + equations->event_count),
                           sizeof *equations->results);
    for (size_t r = 0; r < COUNT_OF(common_results); r++) {
        struct result result = common_results[r];
        adapt(equations, result.name, &result.unit, &result.help);
        if (equations->has_energy || !is_of_ledger(&result))
            equations->results[equations->result_count++] = result;
    }
    add_result(equations, "final_", "time", "s", "time at which the case ended");
    equations->results[equations->result_count - 1].kept = KEPT_AT_STEP_LIMIT;
    for (size_t i = 0; i < equations->state_count; i++) {
        const struct own_state *state = &equations->states[i];
        add_result(equations, "final_", state->name, state->unit,
                   equations_join(equations, "final ", state->help));
    }
    for (size_t i = 0; i < equations->output_count; i++) {
        const struct own_output *output = &equations->outputs[i];
        add_result(equations, output->name, "_min", output->unit,
                   equations_join(equations, "smallest ", output->help));
        add_result(equations, output->name, "_max", output->unit,
                   equations_join(equations, "largest ", output->help));
    }
    for (size_t i = 0; i < equations->event_count; i++) {
        const char *name = equations->events[i].name;
        add_result(equations, name, "_count", "1",
                   equations_join(equations, "number of events ", name));
        add_result(equations, name, "_time", "s",
                   equations_join(equations, "time of the first event ", name));
    }
}

static void fill_frames(struct equations *equations) {
    struct quantity *quantities = equations_allocate(
        equations, COUNT_OF(common_frame) + equations->state_count + equations->output_count,
        sizeof *quantities);
    size_t count = 0;
    for (; count < (equations->has_energy ? COUNT_OF(common_frame) : 1); count++) {
        struct quantity *quantity = &quantities[count];
        *quantity = common_frame[count];
        adapt(equations, quantity->name, &quantity->unit, &quantity->help);
    }
    for (const struct own_state *state = equations->states;
         state < equations->states + equations->state_count; state++)
        quantities[count++] = (struct quantity){state->name, state->unit, .help = state->help};
    for (const struct own_output *output = equations->outputs;
         output < equations->outputs + equations->output_count; output++)
        quantities[count++] = (struct quantity){output->name, output->unit, .help = output->help};
    equations->frames =
        (struct series){FRAME_SERIES, .quantities = quantities, .quantity_count = count};
}

void tables_fill(struct equations *equations) {
    for (size_t i = 0; i < equations->state_count; i++) {
        const struct own_state *state = &equations->states[i];
        equations->params[state->initial].unit = state->unit;
        equations->params[state->initial].help = equations_join(equations, "initial ", state->help);
    }
    fill_results(equations);
    fill_frames(equations);
}
