/* The commands. Each returns its exit status, and sets the error if it has a message. */
#ifndef ROLLSWEEP_COMMANDS_H
#define ROLLSWEEP_COMMANDS_H

#include "cli/options.h"
#include "compile/libraries.h"
#include "config/config.h"
#include "scheduler/team.h"

/* Called by all ranks; the status and the error are rank 0's. */
enum exit_status command_run(const struct options *options, struct team *team, struct error *error);

/* These run on one rank. */
enum exit_status command_check(const struct options *options, struct error *error);
enum exit_status command_status(const struct options *options, struct error *error);
enum exit_status command_replay(const struct options *options, struct error *error);
enum exit_status command_describe(const struct options *options, struct error *error);

/* The part of `run` after reading the config, for a team of one and a config that is in memory. */
enum exit_status run_alone(const struct options *options, const struct config *config,
                           struct error *error);

/* Prepares each sweep's sample, and fails if a sweep has no case that can run. */
bool run_screen_plan(const struct config *config, struct plan *plan, struct error *error);
/* libraries_obtain, with the config's file and line in an error. */
bool run_compile_plan(const struct config *config, const struct plan *plan,
                      struct libraries *libraries, enum isa *isa, bool may_narrow,
                      struct error *error);

#endif
