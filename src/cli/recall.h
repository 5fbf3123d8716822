/* Writes a stored case as a config of its own. */
#ifndef ROLLSWEEP_RECALL_H
#define ROLLSWEEP_RECALL_H

#include "cli/options.h"
#include "config/config.h"
#include "store/archive.h"

/* Sets the config's text, model_text and curves. It leaves room for the options' --set. */
bool recall_config(const struct options *options, const struct stored_sweep *sweep, size_t index,
                   struct config *config, struct error *error);
void recall_free(struct config *config);

#endif
