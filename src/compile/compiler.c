#include "compile/compiler.h"

#include "compile/embedded.h"
#include "compile/process.h"
#include "compile/scratch.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/memory.h"
#include "util/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_BYTES = 1 << 16, /* that are read */
    MOST_AT_ONCE = 8,
};

static const char BLANKS[] = " \t\n";

/* These follow the words of $CC, and so undo any of its flags that would change a result. */
static const char FLAGS[] = "-std=c11 -O3 -fno-fast-math -fno-math-errno -ffp-contract=off -fPIC "
                            "-shared -pipe -w -D_GNU_SOURCE -DSYSTEM_LOADED";

struct phrase compiler_flags(const struct library *library) {
    struct phrase flags = {""};
    text_append(&flags, "%s %s%s", FLAGS, embedded_flags[library->isa],
                library->narrow ? " -DWIDE_NARROW" : "");
    return flags;
}

struct words {
    size_t count;
    char **list;
};

static void add_word(struct words *words, char *word) {
    words->list = memory_grow(words->list, words->count, sizeof word);
    words->list[words->count++] = word;
}

static void add_split(struct words *words, const char *text) {
    for (size_t length; (length = strcspn(text += strspn(text, BLANKS), BLANKS)); text += length)
        add_word(words, memory_must(strndup(text, length)));
}

static struct words start_words(const struct compiler *compiler) {
    struct words words = {0};
    if (compiler->one_word)
        add_word(&words, memory_must(strdup(compiler->command)));
    else
        add_split(&words, compiler->command);
    return words;
}

/* Frees the words. Gives 0 or an errno. */
static int start(struct process *process, struct words *words, const char *folder, int log) {
    add_word(words, NULL);
    const int cause = process_start(process, words->list, folder, log);
    for (size_t i = 0; i < words->count; i++)
        free(words->list[i]);
    free(words->list);
    return cause;
}

/* The line that says most: the first with an error in it, or else the first. */
static struct phrase telling_line(const char *log) {
    const char *line = strstr(log, "error");
    while (line && line > log && line[-1] != '\n')
        line--;
    line = line ? line : log + strspn(log, BLANKS);
    struct phrase phrase = {""};
    text_append(&phrase, "%.*s", (int)size_min(strcspn(line, "\n"), 400), line);
    return phrase;
}

static struct phrase describe_end(int status, const char *log) {
    struct phrase phrase = {""};
    if (WIFSIGNALED(status))
        text_append(&phrase, "signal %d", WTERMSIG(status));
    else
        text_append(&phrase, "exit status %d", WEXITSTATUS(status));
    if (log && log[strspn(log, BLANKS)])
        text_append(&phrase, ", %s", telling_line(log).text);
    return phrase;
}

/* What it has printed by its end, through a pipe: a cached model needs no temporary folder. */
static char *await_answer(struct process *process, int pipe_end) {
    char *answer = memory_zeroed(LOG_BYTES + 1, 1);
    size_t size = 0;
    for (bool ended = false; !ended;) {
        clock_sleep(5e-4);
        if (process_interrupted() || size == LOG_BYTES)
            process_kill(process);
        ended = process_ended(process);
        const ssize_t count = read(pipe_end, answer + size, LOG_BYTES - size);
        size += count > 0 ? (size_t)count : 0;
    }
    return answer;
}

static bool ask_version(struct compiler *compiler, struct error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return FAIL(error, "%s", strerror(errno));
    struct words words = start_words(compiler);
    add_split(&words, "--version");
    struct process process;
    const int cause = start(&process, &words, scratch_place(0), ends[1]);
    char *answer = cause ? NULL : await_answer(&process, ends[0]);
    close(ends[0]);
    close(ends[1]);
    if (cause)
        return FAIL(error, "%s", cause == ENOENT ? "it was not found" : strerror(cause));
    if (process.status == 0) {
        compiler->version = answer;
        return true;
    }
    error_set(error, "--version gave %s", describe_end(process.status, answer).text);
    free(answer);
    return false;
}

void compiler_find(struct compiler *compiler) {
    const char *chosen = getenv("CC");
    const char *command = chosen && chosen[strspn(chosen, BLANKS)] ? chosen : "cc";
    *compiler = (struct compiler){.command = memory_must(strdup(command)),
                                  .one_word = strchr(command, '/') && access(command, F_OK) == 0};
    if (!ask_version(compiler, &compiler->absence)) {
        error_prefix(&compiler->absence,
                     "the C compiler '%s' cannot be run: ", text_excerpt(command).text);
        return;
    }
    const char *line = compiler->version + strspn(compiler->version, BLANKS);
    struct error name;
    error_set(&name, "%.*s", (int)size_min(strcspn(line, "\n"), 120), *line ? line : "");
    text_append(&compiler->name, "%s", *line ? name.text : "unknown");
}

void compiler_free(struct compiler *compiler) {
    free(compiler->command);
    free(compiler->version);
}

/* The compiling of some libraries, in one temporary folder. */
struct workshop {
    const struct compiler *compiler;
    struct library *libraries;
    struct process *processes; /* for each */
    size_t count;
    char *folder;
};

static struct phrase file_name(size_t index, const char *ending) {
    struct phrase name = {""};
    text_append(&name, "model%zu.%s", index, ending);
    return name;
}

static bool put_text(const char *folder, const char *name, const char *text) {
    char *path = scratch_put(folder, name, text, strlen(text));
    const bool ok = path != NULL;
    free(path);
    return ok;
}

static bool put_sources(const struct workshop *shop) {
    bool ok = true;
    for (const struct embedded_header *header = embedded_headers; ok && header->path; header++)
        ok = put_text(shop->folder, header->path, header->text);
    for (size_t i = 0; ok && i < shop->count; i++)
        ok = put_text(shop->folder, file_name(i, "c").text, shop->libraries[i].source);
    return ok;
}

static bool open_workshop(struct workshop *shop, struct error *error) {
    int cause = 0;
    for (size_t i = 0; scratch_place(i); i++) {
        shop->folder = scratch_create(scratch_place(i));
        if (shop->folder && put_sources(shop))
            return true;
        cause = cause ? cause : errno;
        scratch_remove(shop->folder);
    }
    shop->folder = NULL;
    return FAIL(error, "no temporary folder takes its source (%s: %s; set TMPDIR)",
                scratch_place(0), strerror(cause));
}

static bool start_compiling(struct workshop *shop, size_t index, struct error *error) {
    char *log_path = scratch_path(shop->folder, file_name(index, "log").text);
    const int log = open(log_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    free(log_path);
    if (log < 0)
        return FAIL(error, "%s: %s", shop->folder, strerror(errno));
    struct words words = start_words(shop->compiler);
    add_split(&words, compiler_flags(&shop->libraries[index]).text);
    add_word(&words, path_join("-I", 2, shop->folder));
    add_word(&words, scratch_path(shop->folder, file_name(index, "c").text));
    add_split(&words, "-lm -o");
    add_word(&words, scratch_path(shop->folder, file_name(index, "so").text));
    const int cause = start(&shop->processes[index], &words, shop->folder, log);
    close(log);
    return !cause || FAIL(error, "the C compiler '%s' cannot be run: %s",
                          text_excerpt(shop->compiler->command).text, strerror(cause));
}

static bool collect(struct workshop *shop, size_t index, struct error *error) {
    struct library *library = &shop->libraries[index];
    const struct phrase command = text_excerpt(shop->compiler->command);
    const int status = shop->processes[index].status;
    if (status != 0) {
        char *log =
            scratch_get(shop->folder, file_name(index, "log").text, LOG_BYTES, &(size_t){0});
        error_set(error, "the C compiler '%s' failed with %s", command.text,
                  describe_end(status, log).text);
        free(log);
        return false;
    }
    library->bytes =
        scratch_get(shop->folder, file_name(index, "so").text, INT32_MAX, &library->size);
    library->compiler = shop->compiler->name;
    return library->bytes || FAIL(error, "the C compiler '%s' wrote no library", command.text);
}

/* At least two, since a launcher may have bound this rank to one core for a moment's work. */
static size_t count_at_once(void) {
    cpu_set_t cpus;
    const int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 0;
    return size_min(size_max((size_t)count, 2), MOST_AT_ONCE);
}

static bool run_workshop(struct workshop *shop, size_t *at, struct error *error) {
    const size_t at_once = count_at_once();
    for (size_t next = 0, running = 0; next < shop->count || running > 0;) {
        for (; next < shop->count && running < at_once; next++) {
            if (shop->libraries[ *at = next].bytes)
                continue;
            if (!start_compiling(shop, next, error))
                return false;
            running++;
        }
        clock_sleep(2e-3);
        if (process_interrupted())
            return FAIL(error, "interrupted");
        for (size_t i = 0; i < next; i++) {
            if (!shop->processes[i].id || !process_ended(&shop->processes[i]))
                continue;
            running--;
            if (!collect(shop, *at = i, error))
                return false;
        }
    }
    return true;
}

bool compiler_build(const struct compiler *compiler, struct library *libraries, size_t count,
                    const struct library **failed, struct error *error) {
    size_t at = 0;
    while (at < count && libraries[at].bytes)
        at++;
    if (at == count)
        return true;
    struct workshop shop = {compiler, libraries, memory_zeroed(count, sizeof *shop.processes),
                            count, NULL};
    const bool ok = (compiler->version || FAIL(error, "%s", compiler->absence.text)) &&
                    open_workshop(&shop, error) && run_workshop(&shop, &at, error);
    for (size_t i = 0; i < count; i++)
        process_kill(&shop.processes[i]);
    scratch_remove(shop.folder);
    free(shop.processes);
    *failed = &libraries[at];
    return ok;
}
