#include "model/model.h"

/* One line per model: X(name) stands for `const struct model name_model` in the folder name/. */
/* clang-format off */
#define MODELS(X) \
    X(ball) \
    X(cup) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct model name##_model;
MODELS(DECLARE)

#define LIST(name) &name##_model,
const struct model *const models[] = {MODELS(LIST) NULL};
