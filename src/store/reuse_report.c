/* What was reused, for the user and for the file's list of runs. */
#include "store/reuse.h"

#include "util/memory.h"
#include "util/utf8.h"

#include <stdlib.h>

void reuse_print(const struct reuse *reuse, bool copied) {
    bool any_before = false;
    for (size_t f = 0; f < reuse->file_count; f++) {
        const struct old_file *file = &reuse->files[f];
        const bool shadowed = any_before && file->obstacle.nearness == NO_SUCH_CASE;
        struct error line; /* which keeps a user's text to one line of UTF-8 */
        error_set(&line, "%s %s from %s%s%s%s", copied ? "reused" : "would reuse",
                  text_count(copied ? file->taken : file->found, "case").text, file->archive.path,
                  file->found ? "" : ": ", file->found ? "" : file->obstacle.text.text,
                  !file->found && shadowed ? ", after the files before it" : "");
        puts(line.text);
        any_before |= file->found > 0;
    }
}

static void put_string(FILE *json, const char *text) {
    char *valid = memory_must(strdup(text));
    utf8_mend(valid);
    fputc('"', json);
    for (const unsigned char *c = (unsigned char *)valid; *c; c++)
        if (*c < ' ')
            fprintf(json, "\\u%04x", *c);
        else
            fprintf(json, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    fputc('"', json);
    free(valid);
}

/* The caller frees it. */
static char *describe_file(const struct old_file *file) {
    char *text;
    size_t size;
    FILE *json = memory_must(open_memstream(&text, &size));
    fputs("{\"file\": ", json);
    put_string(json, file->archive.path);
    fputs(", \"build_id\": ", json);
    put_string(json, h5_get_text(file->archive.file, "build_id").text);
    fprintf(json, ", \"cases\": %zu}", file->taken);
    fclose(json);
    return memory_must(text);
}

void reuse_describe(const struct reuse *reuse, char text[RUN_REUSED_SIZE]) {
    enum {
        ENDING_SIZE = 64
    };
    size_t total = 0, listed = 0;
    int length = snprintf(text, RUN_REUSED_SIZE, ", \"reused\": [");
    for (size_t f = 0; f < reuse->file_count; f++) {
        char *entry = describe_file(&reuse->files[f]);
        const size_t room = RUN_REUSED_SIZE - (size_t)length;
        if (strlen(entry) + ENDING_SIZE < room)
            length += snprintf(text + length, room, "%s%s", listed++ ? ", " : "", entry);
        total += reuse->files[f].taken;
        free(entry);
    }
    snprintf(text + length, RUN_REUSED_SIZE - (size_t)length, "], \"reused_cases\": %zu", total);
}
