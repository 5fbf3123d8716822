#include "store/provenance.h"

#include "store/numerics.h"
#include "util/version.h"

#include <gsl/gsl_version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

static struct phrase utc(time_t time) {
    struct phrase phrase = {""};
    struct tm parts;
    strftime(phrase.text, sizeof phrase.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &parts));
    return phrase;
}

static struct phrase slurm_job_id(void) {
    const char *id = getenv("SLURM_JOB_ID");
    struct phrase phrase = {""};
    if (id)
        text_append(&phrase, "%.*s", (int)strspn(id, "0123456789_+"), id);
    return phrase;
}

void provenance_put_attributes(hid_t file, const struct provenance *provenance) {
    unsigned major, minor, release;
    H5get_libversion(&major, &minor, &release);
    struct phrase libraries = {""};
    text_append(&libraries, "HDF5 %u.%u.%u, GSL %s, libyaml %s, %s", major, minor, release,
                gsl_version, yaml_get_version_string(), provenance->mpi_library);

    h5_put_text(file, "config", provenance->config);
    h5_put_text(file, "version", version_number);
    h5_put_text(file, "git_revision", version_revision);
    h5_put_text(file, "build_id", version_build_id);
    h5_put_text(file, "compiler", version_compiler);
    if (provenance->model_compiler && *provenance->model_compiler)
        h5_put_text(file, "model_compiler", provenance->model_compiler);
    h5_put_text(file, "libraries", libraries.text);
    h5_put_text(file, "numerics", numerics_describe().text);
    h5_put_text(file, "instruction_set", isa_names[provenance->isa]);
    h5_put_text(file, "command_line", provenance->command_line);
    h5_put_scalar(file, "ranks", H5T_NATIVE_INT, &provenance->ranks);
    h5_put_scalar(file, "threads", H5T_NATIVE_INT, &provenance->threads);
    h5_put_text(file, "slurm_job_id", slurm_job_id().text);
    h5_put_text(file, "start_time", utc(provenance->start_time).text);
}

size_t provenance_entry_size(const struct provenance *provenance) {
    return RUN_ENTRY_SIZE + (*provenance->reused ? RUN_REUSED_SIZE : 0);
}

void provenance_entry(const struct provenance *provenance, const char *outcome, size_t cases,
                      char *entry) {
    struct phrase json = {""};
    text_append(&json,
                "{\"start_time\": \"%s\", \"version\": \"%s\", \"git_revision\": \"%.60s\", "
                "\"build_id\": \"%s\", \"instruction_set\": \"%s\", \"ranks\": %d, "
                "\"threads\": %d, \"slurm_job_id\": \"%.32s\", \"numerics\": \"%s\"",
                utc(provenance->start_time).text, version_number, version_revision,
                version_build_id, isa_names[provenance->isa], provenance->ranks,
                provenance->threads, slurm_job_id().text, numerics_describe().text);
    if (outcome)
        text_append(&json, ", \"end_time\": \"%s\", \"outcome\": \"%s\", \"cases\": %zu",
                    utc(time(NULL)).text, outcome, cases);
    const size_t size = provenance_entry_size(provenance);
    memset(entry, 0, size);
    snprintf(entry, size, "%.*s%s}\n", RUN_ENTRY_SIZE - 3, json.text, provenance->reused);
}
