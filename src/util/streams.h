/* Standard input, output and error, which may be closed, full or without a reader. */
#ifndef ROLLSWEEP_STREAMS_H
#define ROLLSWEEP_STREAMS_H

#include "util/error.h"

/* Before any file is opened: it would take a closed stream's number, and receive the messages. */
bool streams_reserve(struct error *error);

/* Fails if anything printed to standard output so far was lost. */
bool streams_flush(struct error *error);

/* Whether standard output was closed from the start, or its pipe or terminal has gone away. */
bool streams_unheard(void);

#endif
