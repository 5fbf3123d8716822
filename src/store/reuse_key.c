#include "store/reuse_key.h"

#include "model/create.h"
#include "study/study.h"
#include "util/memory.h"

#include <stdlib.h>

struct gate reuse_gate(const struct model *model, struct condition condition) {
    if (!condition.choice)
        return (struct gate){.choice = -1};
    struct gate gate = {.choice = model_param_index(model, condition.choice)};
    const struct param *choice = &model->params[gate.choice];
    for (size_t w = 0; choice->choices[w]; w++)
        if (condition_holds(choice, word_set_of((double)w), condition))
            gate.words |= word_set_of((double)w);
    return gate;
}

struct keying reuse_keying_new(const struct model *model, const struct recipe *recipe) {
    struct recipe_fault fault = {.error = &(struct error){""}};
    /* A study takes its condition from a parameter that any formula reads. */
    struct model *plain = memory_must(study_create_plain(model->name, recipe, &fault));
    struct keying keying = {
        .model = model,
        .question = reuse_question_new(model, recipe),
        .own_params = plain->param_count,
        .own_results = plain->result_count,
        .gates = memory_zeroed(model->param_count, sizeof *keying.gates),
        .varies = memory_zeroed(model->param_count, sizeof *keying.varies),
        .formulas = memory_zeroed(model->param_count, sizeof *keying.formulas),
        .duration = model_param_index(model, "duration"),
        .max_steps = model_param_index(plain, "max_steps"),
    };
    for (size_t p = 0; p < model->param_count; p++) {
        const bool always = p >= plain->param_count || keying.question.read[p];
        keying.gates[p] =
            reuse_gate(model, always ? (struct condition){0} : plain->params[p].needs);
        if (model->params[p].formula && !reuse_follows_search(model, p))
            keying.formulas[keying.formula_count++] = p;
    }
    const int limit = keying.max_steps;
    if (limit >= 0 && (keying.question.read[limit] || reuse_follows_search(model, (size_t)limit)))
        keying.max_steps = -1;
    model_free(plain);
    return keying;
}

void reuse_keying_free(struct keying *keying) {
    reuse_question_free(&keying->question);
    free(keying->gates);
    free(keying->varies);
    free(keying->formulas);
}

bool reuse_key_has(const struct keying *keying, size_t param) {
    return (param < keying->own_params || keying->question.read[param]) &&
           (int)param != keying->max_steps && !reuse_follows_search(keying->model, param);
}

bool reuse_key_varies(const struct keying *keying, size_t param) {
    for (const int *source = keying->model->params[param].sources; source && *source >= 0; source++)
        if (keying->varies[*source])
            return true;
    const int choice = keying->gates[param].choice;
    return keying->varies[param] || (choice >= 0 && reuse_key_varies(keying, (size_t)choice));
}

enum refusal reuse_key_refusal(const struct keying *keying, const double *params) {
    for (size_t i = 0; i < keying->formula_count; i++) {
        const size_t p = keying->formulas[i];
        if (!range_holds(&keying->model->params[p].range, params[p]))
            return REFUSED_BY_FORMULA;
    }
    if (!keying->question.rows_from)
        return REFUSED_NOT;
    const double time = formula_value(keying->question.rows_from, params);
    return time >= 0 && time <= params[keying->duration] ? REFUSED_NOT : REFUSED_BY_ROWS_FROM;
}
