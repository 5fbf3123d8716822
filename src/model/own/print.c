#include "model/own/print.h"

#include "model/own/print_terms.h"
#include "util/memory.h"

enum {
    MAX_INLINE_STATEMENTS = 150, /* the solver has several copies of an inline function */
    MAX_INLINE_STATES = 24,
    MAX_SHORT_STATEMENTS = 60,
    MAX_SHORT_STATES = 6,
};

#define INSTANT "const wide *restrict k, wide t, const wide *restrict y"

static void begin(struct printer *printer, const char *head) {
    printer_forget(printer);
    fprintf(printer->out, "\n%s {\n", head);
}

static void assign_all(struct printer *printer, const char *array, size_t first, const int *terms,
                       size_t count) {
    for (size_t i = 0; i < count; i++)
        printer_assign(printer, array, first + i, terms[i]);
}

static void print_pivot(struct printer *printer, const struct mass_pivot *pivot) {
    const int terms[] = {pivot->size, pivot->least, pivot->most};
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        printer_compute(printer, terms[i]);
    printer_indent(printer);
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        fputs(i == 0 ? "sound &= mass_is_sound(" : ", ", printer->out);
        printer_name(printer, terms[i]);
    }
    fputs(");\n", printer->out);
}

/* The lanes in which the fixed elimination is in doubt are solved again, with pivoting. */
static void print_mass(struct printer *printer) {
    const struct mass_plan *mass = &printer->plan->mass;
    FILE *out = printer->out;
    for (size_t i = 0; mass->solution && i < mass->size; i++)
        printer_assign(printer, "rate", mass->states[i], mass->solution[i]);
    for (size_t i = 0; mass->solution && i < mass->pivot_count; i++)
        print_pivot(printer, &mass->pivots[i]);
    if (printer->abreast || (mass->solution && mass->pivot_count == 0))
        return;
    for (size_t i = 0; i < mass->entry_count; i++)
        printer_compute(printer, mass->entries[i].term);
    fputs(mass->solution ? "    if (__builtin_expect(!wide_every(sound), 0)) {\n" : "    {\n", out);
    fputs("    static const struct mass_place places[] = {", out);
    for (size_t i = 0; i < mass->entry_count; i++)
        fprintf(out, "{%zu, %zu}, ", mass->entries[i].row, mass->entries[i].column);
    fprintf(out, "{0, 0}};\n    wide entries[%zu], x[%zu];\n", mass->entry_count + 1, mass->size);
    for (size_t i = 0; i < mass->entry_count; i++)
        printer_assign(printer, "entries", i, mass->entries[i].term);
    fprintf(out, "    mass_solve(%zu, %zu, places, entries, x);\n", mass->size, mass->entry_count);
    for (size_t i = 0; i < mass->size; i++)
        fprintf(out,
                mass->solution ? "    wide_update(&rate[%zu], ~sound, x[%zu]);\n"
                               : "    rate[%zu] = x[%zu];\n",
                mass->states[i], i);
    fputs("    }\n", out);
}

static void print_evaluate(struct printer *printer, bool abreast) {
    const struct plan *plan = printer->plan;
    const struct equations *e = plan->equations;
    begin(printer,
          abreast ? "WIDE_INLINE wide_mask own_hurry(const struct own_vector *at, bool inner,\n"
                    "    bool rate_only)"
                  : "OWN_EVALUATE void own_evaluate(" INSTANT ", bool inner, bool rate_only,\n"
                    "    const struct wave_anchor *anchors, wide *restrict rate,\n"
                    "    wide *restrict energy, wide *restrict watched)");
    printer->anchored = true, printer->abreast = abreast;
    const char *leave = abreast ? "return sound;" : "return;";
    fputs("    wide_mask sound = ~(wide_mask){0};\n", printer->out);
    for (size_t i = 0; i < e->state_count; i++)
        if (!e->states[i].mass)
            printer_assign(printer, "rate", i, plan->of[e->states[i].rate]);
    if (plan->mass.size > 0)
        print_mass(printer);
    assign_all(printer, "rate", e->state_count, (int[]){plan->of[e->power], plan->of[e->loss]}, 2);
    fprintf(printer->out, "    if (rate_only)\n        %s\n", leave);
    assign_all(printer, "energy", 0, (int[]){plan->of[e->kinetic], plan->of[e->potential]}, 2);
    assign_all(printer, "watched", 0, plan->values, plan->watched_count);
    fprintf(printer->out, "    if (inner)\n        %s\n", leave);
    assign_all(printer, "watched", plan->watched_count, plan->slopes, plan->watched_count);
    fprintf(printer->out, "    %s\n}\n", leave);
    printer->anchored = printer->abreast = false;
}

static void print_anchors(struct printer *printer, size_t count) {
    begin(printer, "WIDE_INLINE void own_anchor(" INSTANT ", struct wave_anchor *anchors)");
    for (size_t i = 0; i < count; i++) {
        const int angle = printer->plan->paired[i];
        printer_compute(printer, printer_wave(printer, angle));
        fprintf(printer->out, "    anchors[%zu] = (struct wave_anchor){", i);
        printer_name(printer, angle);
        fputs(", ", printer->out);
        printer_name(printer, printer_wave(printer, angle));
        fputs("};\n", printer->out);
    }
    fputs("}\n", printer->out);
}

static void print_fold(struct printer *printer, const char *name, const int *terms, size_t count) {
    printer_forget(printer);
    fprintf(printer->out,
            "\nstatic inline wide own_%s(" INSTANT ", const wide *rate, wide so_far) {\n", name);
    for (size_t i = 0; i < count; i++) {
        printer_compute(printer, terms[i]);
        fprintf(printer->out, "    so_far = own_fold_%s(so_far, ", name);
        printer_name(printer, terms[i]);
        fputs(");\n", printer->out);
    }
    fputs("    return so_far;\n}\n", printer->out);
}

static void print_sets(struct printer *printer) {
    const struct equations *e = printer->plan->equations;
    begin(printer, "OWN_APART bool own_set(" INSTANT ", int event, wide *restrict after)");
    for (size_t j = 0; j < e->event_count; j++) {
        printer_forget(printer);
        fprintf(printer->out, "    if (event == %zu) {\n", j);
        for (size_t i = 0; i < e->state_count; i++)
            if (e->events[j].set[i] != TERM_NONE)
                printer_assign(printer, "after", i, printer->plan->of[e->events[j].set[i]]);
        fprintf(printer->out, "    return %s;\n    }\n", e->events[j].stops ? "true" : "false");
    }
    fputs("    return false;\n}\n", printer->out);
}

static void print_tracks(struct printer *printer) {
    const struct plan *plan = printer->plan;
    fputs("\nstatic const int own_orders[] = {", printer->out);
    for (size_t i = 0; i < plan->track_count; i++)
        fprintf(printer->out, "%d, ", plan->tracks[i].order);
    fputs("};\n", printer->out);
    begin(printer, "OWN_APART void own_arguments(" INSTANT ", const wide *rate,\n"
                   "    wide *restrict addresses, wide *restrict x, wide *restrict slopes)");
    for (size_t i = 0; i < plan->track_count; i++) {
        printer_assign(printer, "addresses", i, plan->tracks[i].curve);
        printer_assign(printer, "x", i, plan->tracks[i].argument);
        printer_assign(printer, "slopes", i, plan->tracks[i].slope);
    }
    fputs("}\n", printer->out);
    begin(printer, "OWN_APART wide own_energy(" INSTANT ")");
    fputs("    wide energy[2] = {0};\n", printer->out);
    assign_all(printer, "energy", 0,
               (int[]){plan->of[plan->equations->kinetic], plan->of[plan->equations->potential]},
               plan->energy_calls ? 2 : 0);
    fputs("    return energy[0] + energy[1];\n}\n", printer->out);
}

static void print_setup(struct printer *printer) {
    const struct equations *e = printer->plan->equations;
    printer->in_setup = true;
    begin(printer, "OWN_APART void own_constants(const wide *restrict p, wide *restrict k)");
    assign_all(printer, "k", 0, printer->constants, printer->constant_count);
    fputs("}\n", printer->out);
    begin(printer, "OWN_APART void own_scales(const wide *restrict p, wide *restrict scales)");
    for (size_t i = 0; i < e->state_count; i++)
        printer_assign(printer, "scales", i, printer->plan->of[e->states[i].scale]);
    fputs("}\n", printer->out);
}

enum bulk {
    BULK_SHORT,
    BULK_SMALL,
    BULK_LARGE,
};

/* Of the evaluation, just after it is printed. */
static enum bulk bulk_of(const struct printer *printer) {
    const size_t states = printer->plan->equations->state_count;
    if (printer->statements > MAX_INLINE_STATEMENTS || states > MAX_INLINE_STATES)
        return BULK_LARGE;
    if (printer->plan->track_count > 0) /* its calls branch */
        return BULK_SMALL;
    const bool is_short = printer->statements <= MAX_SHORT_STATEMENTS &&
                          states <= MAX_SHORT_STATES &&
                          (printer->plan->mass.size == 0 || printer->plan->mass.solution);
    return is_short ? BULK_SHORT : BULK_SMALL;
}

/* They would gain a longer model little, and make it slower to compile. */
static size_t anchor_count(const struct plan *plan, enum bulk bulk) {
    return bulk == BULK_SHORT ? plan->paired_count : 0;
}

static enum bulk print_functions(struct printer *printer) {
    const struct plan *plan = printer->plan;
    print_evaluate(printer, false);
    const enum bulk bulk = bulk_of(printer);
    if (bulk == BULK_SHORT)
        print_evaluate(printer, true);
    print_anchors(printer, anchor_count(plan, bulk));
    begin(printer, "OWN_APART void own_outputs(" INSTANT ", wide *restrict outputs)");
    assign_all(printer, "outputs", 0, plan->values, plan->equations->output_count);
    fputs("}\n", printer->out);
    begin(printer, "OWN_APART void own_sizes(" INSTANT ", wide *restrict sizes)");
    assign_all(printer, "sizes", 0, plan->sizes, plan->watched_count);
    fputs("}\n", printer->out);
    begin(printer, "OWN_APART void own_slope_sizes(" INSTANT ", const wide *rate, wide *sizes)");
    assign_all(printer, "sizes", 0, plan->slope_sizes + plan->equations->output_count,
               plan->equations->event_count);
    fputs("}\n", printer->out);
    print_fold(printer, "pace", plan->paces, plan->pace_count);
    print_fold(printer, "horizon", plan->horizons, plan->horizon_count);
    print_sets(printer);
    if (plan->track_count > 0)
        print_tracks(printer);
    print_setup(printer);
    return bulk;
}

static bool takes_curves(const struct equations *equations) {
    for (size_t p = 0; p < equations->param_count; p++)
        if (equations->params[p].takes_curve)
            return true;
    return false;
}

static void print_sizes(FILE *out, const struct printer *printer, enum bulk bulk) {
    const struct plan *plan = printer->plan;
    const struct equations *e = plan->equations;
    const size_t given = e->states[0].initial;
    const bool flows = plan->energy_calls || !plan_is(plan, plan->of[e->power], 0) ||
                       !plan_is(plan, plan->of[e->loss], 0);
    fprintf(out, "#define SYSTEM own\n#define SYSTEM_PARAMS(X) X(given[%zu]) X(initial[%zu])",
            given, e->state_count);
    for (size_t p = given + e->state_count; p < e->param_count; p++)
        fprintf(out, " X(%s)", e->params[p].name); /* those that every model has */
    fprintf(out, "\n#define SYSTEM_LEDGER %d\n#define SYSTEM_FLOWS %d\n#define SYSTEM_ROUGH %d\n",
            e->has_energy, flows, plan->rough);
    fprintf(out, "#define OWN_STATES %zu\n#define OWN_OUTPUTS %zu\n#define OWN_EVENTS %zu\n",
            e->state_count, e->output_count, e->event_count);
    fprintf(out, "#define OWN_CONSTANTS %zu\n#define OWN_HORIZONS %zu\n", printer->constant_count,
            plan->horizon_count);
    fprintf(out, "#define OWN_ANCHORS %zu\n", anchor_count(plan, bulk));
    fprintf(out, "#define OWN_CURVES %d\n#define OWN_TRACKS %zu\n#define OWN_ENERGY_CURVES %d\n",
            takes_curves(e), plan->track_count, plan->energy_calls);
    fprintf(out, "#define OWN_SMALL %d\n#define SYSTEM_SCHEDULE %s\n", bulk <= BULK_SMALL,
            bulk == BULK_SHORT ? "SCHEDULE_ABREAST" : "SCHEDULE_TURNS");
}

static void plan_free(struct plan *plan) {
    void *const held[] = {plan->of,           plan->exact,         plan->values,
                          plan->paces,        plan->horizons,      plan->mass.states,
                          plan->mass.entries, plan->mass.solution, plan->mass.pivots,
                          plan->angles,       plan->paired,        plan->in_rates,
                          plan->tracks};
    for (size_t i = 0; i < COUNT_OF(held); i++)
        free(held[i]);
    terms_free(&plan->terms);
}

char *own_print(const struct equations *equations) {
    struct plan plan = {.equations = equations};
    plan_lower(&plan);
    plan_mass(&plan);
    plan_mark_exact(&plan);
    plan_watch(&plan);
    plan_waves(&plan);

    char *functions = NULL, *source = NULL;
    size_t length;
    struct printer printer;
    printer_start(&printer, &plan, memory_must(open_memstream(&functions, &length)));
    const enum bulk bulk = print_functions(&printer);
    fclose(printer.out);

    FILE *out = memory_must(open_memstream(&source, &length));
    print_sizes(out, &printer, bulk);
    fprintf(out,
            "#include \"model/own/kernel_%s.h\"\n%s\n#include \"model/own/kernel.h\"\n"
            "#include \"solve/solver.h\"\n",
            takes_curves(equations) ? "curves" : "math", (char *)memory_must(functions));
    fclose(out);
    free(functions);
    printer_free(&printer);
    plan_free(&plan);
    return memory_must(source);
}
