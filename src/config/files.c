/* Opens the files that a config consists of. */
#include "config/config.h"

#include "config/csv.h"
#include "util/memory.h"
#include "util/path.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static FILE *open_input(const struct config *config, const char *path, const char *what,
                        struct error *error) {
    if (config->output && path_same_file(path, config->output)) {
        error_set(error, "%s is the %s; choose another output", path, what);
        return NULL;
    }
    FILE *file = fopen(path, "rb");
    if (!file)
        error_set(error, "cannot read the %s %s: %s", what, path, strerror(errno));
    return file;
}

static FILE *open_table(const struct config *config, const char *path, struct error *error) {
    FILE *file = open_input(config, path, "table", error);
    struct stat about;
    if (file && fstat(fileno(file), &about) == 0 && about.st_size > CSV_MAX_BYTES) {
        error_set(error, "the table %s is too large; the limit is 1 GB", path);
        fclose(file);
        return NULL;
    }
    return file;
}

/* libyaml reads UTF-16 too, but the results file keeps the text as UTF-8. */
static bool convert_utf16(struct config *config, struct error *error) {
    const size_t capacity = 2 * config->size;
    char *converted = memory_zeroed(capacity + 1, 1), *in = config->text, *out = converted;
    size_t in_left = config->size, out_left = capacity;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool ok = (intptr_t)converter != -1;
    if (ok) {
        ok = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
        iconv_close(converter);
    }
    free(config->text);
    config->text = converted;
    config->size = capacity - out_left;
    return ok || FAIL(error, "%s:1: cannot read it as UTF-16; save it as UTF-8", config->path);
}

bool config_read(struct config *config, struct error *error) {
    const char *what = config->what ? config->what : "config";
    config->open_table = open_table;
    FILE *file = open_input(config, config->path, what, error);
    if (!file)
        return false;
    config->text = memory_zeroed(CONFIG_MAX_BYTES + 2, 1);
    config->size = fread(config->text, 1, CONFIG_MAX_BYTES + 1, file);
    const int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return FAIL(error, "cannot read the %s %s: %s", what, config->path, strerror(failure));
    if (memcmp(config->text, "\x89HDF", 4) == 0)
        return FAIL(error, "%s is an HDF5 file; this command takes a YAML %s", config->path, what);
    if (config->size > CONFIG_MAX_BYTES)
        return FAIL(error, "the %s %s is too large; the limit is 16 MB", what, config->path);
    if (memcmp(config->text, "\xff\xfe", 2) == 0 || memcmp(config->text, "\xfe\xff", 2) == 0)
        return convert_utf16(config, error);
    return true;
}
