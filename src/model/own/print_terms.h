/* Terms as statements over wides. These read the parameters p[], the case's constants k[], the time
 * t, the state y[] and its derivative rate[]. */
#ifndef ROLLSWEEP_OWN_PRINT_TERMS_H
#define ROLLSWEEP_OWN_PRINT_TERMS_H

#include "model/own/print_plan.h"

#include <stdio.h>

struct printer {
    const struct plan *plan;
    FILE *out;
    bool in_setup; /* constants are computed here, and elsewhere read from k[] */
    bool anchored; /* the function has anchors */
    bool abreast;  /* it is for several vectors, and reads at[i].k[] and so on */
    size_t statements;
    size_t constant_count;
    int *constants; /* the terms in k[] */
    struct printed *each;
    int *stack;
};

void printer_start(struct printer *printer, const struct plan *plan, FILE *out);
void printer_free(struct printer *printer);

/* Forgets what has been computed, for a new function or block. */
void printer_forget(struct printer *printer);
/* Prints the statements that a term still needs. */
void printer_compute(struct printer *printer, int term);
/* Prints the name of a term that has been computed. */
void printer_name(struct printer *printer, int term);
/* Starts a statement, which abreast is one for each vector i. */
void printer_indent(struct printer *printer);
/* What stands for a term's sine and cosine together, in place of a term. */
int printer_wave(const struct printer *printer, int angle);
/* Computes a term into an element of an array. */
void printer_assign(struct printer *printer, const char *array, size_t index, int term);

#endif
