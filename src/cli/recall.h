/* Writes a stored case as a config of its own. */
#ifndef ROLLSWEEP_RECALL_H
#define ROLLSWEEP_RECALL_H

#include "cli/options.h"
#include "config/config.h"
#include "store/archive.h"

/* Sets config->text and any model_text, which the caller frees. It leaves room for the options'
 * --set. */
bool recall_config(const struct options *options, const struct stored_sweep *sweep, size_t index,
                   struct config *config, struct error *error);

#endif
