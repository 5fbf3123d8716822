/* The C compiler: $CC, or cc. */
#ifndef ROLLSWEEP_COMPILER_H
#define ROLLSWEEP_COMPILER_H

#include "compile/library.h"

struct compiler {
    char *command; /* as the user gave it */
    bool one_word; /* it is a path with blanks */
    /* Its answer to --version, or NULL with the reason why there is no compiler. */
    char *version;
    struct error absence;
    struct phrase name; /* for the results file */
};

/* The caller frees it, also if there is none. */
void compiler_find(struct compiler *compiler);
void compiler_free(struct compiler *compiler);

/* What a library is compiled with, between blanks. */
struct phrase compiler_flags(const struct library *library);

/* Compiles those that have no bytes, side by side. If one fails, it is in *failed. */
bool compiler_build(const struct compiler *compiler, struct library *libraries, size_t count,
                    const struct library **failed, struct error *error);

#endif
