/* The command line. */
#ifndef ROLLSWEEP_OPTIONS_H
#define ROLLSWEEP_OPTIONS_H

#include "model/isa.h"
#include "util/error.h"

#include <stdio.h>

enum command {
    COMMAND_RUN,
    COMMAND_CHECK,
    COMMAND_STATUS,
    COMMAND_REPLAY,
    COMMAND_DESCRIBE,
    COMMAND_HELP,
    COMMAND_VERSION,
};

struct options {
    enum command command;
    const char *argument; /* the config, the file or the model */
    const char *output, *sweep, *as, *other_isa;
    const char **sets, **reused, **rows;
    size_t set_count, reused_count, rows_count;
    bool resume, overwrite, quiet, worst, count, markdown;
    double threads, time_limit, case_index, frames; /* NaN unless given */
    enum isa isa;                                   /* from ROLLSWEEP_ISA, or ISA_COUNT */
    unsigned other_isas; /* from --isa: a bit for each that `check` also compiles for */
    char *command_line;
};

extern const char options_usage[];

/* The caller frees the options whatever the outcome. */
bool options_parse(struct options *options, int argc, char **argv, struct error *error);
void options_free(struct options *options);

/* Writes a word so that a shell reads it back as the same. */
void options_quote(FILE *stream, const char *word);

/* Fails if ROLLSWEEP_ISA asks for more than `best`. */
bool options_require_isa(const struct options *options, enum isa best, struct error *error);

#endif
