#include "compile/process.h"

#include "model/model.h"
#include "util/memory.h"
#include "util/path.h"
#include "util/stop.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static bool deferred[COUNT_OF(ENDING_SIGNALS)];
static atomic_int caught;

static void note_signal(int number) {
    caught = number;
}

static bool is_handled_by(int number, void (*handler)(int)) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == handler;
}

void process_defer_signals(void) {
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        deferred[i] = is_handled_by(ENDING_SIGNALS[i], SIG_DFL) &&
                      sigaction(ENDING_SIGNALS[i], &action, NULL) == 0;
    /* If a launcher has left it ignored, no child has an exit status. */
    if (is_handled_by(SIGCHLD, SIG_IGN))
        signal(SIGCHLD, SIG_DFL);
}

void process_admit_signals(void) {
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        if (deferred[i])
            signal(ENDING_SIGNALS[i], SIG_DFL);
    if (caught)
        raise(caught);
}

bool process_interrupted(void) {
    return caught || stop_requested();
}

/* The caller frees the list and its first entry. */
static char **make_environment(const char *folder) {
    const size_t count = words_count((const char *const *)environ);
    char **list = memory_zeroed(count + 3, sizeof *list), **next = list;
    *next++ = path_join("TMPDIR=", (int)strlen("TMPDIR="), folder);
    *next++ = "LC_ALL=C";
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "TMPDIR=", 7) != 0 && strncmp(*entry, "LC_ALL=", 7) != 0)
            *next++ = *entry;
    return list;
}

/* A child that outlives a killed run must not hold its lock on the results, or MPI's sockets. */
static void close_the_rest(posix_spawn_file_actions_t *actions) {
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return;
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        const long descriptor = strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO)
            posix_spawn_file_actions_addclose(actions, (int)descriptor);
    }
    closedir(open_files);
}

int process_start(struct process *process, char *const *words, const char *folder, int log) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    close_the_rest(&actions);

    /* A process group of its own holds all that it starts. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    char **environment = make_environment(folder);
    pid_t id;
    const int cause = posix_spawnp(&id, words[0], &actions, &attributes, words, environment);
    *process = (struct process){.id = cause ? 0 : id, .status = -1};
    free(environment[0]);
    free(environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

bool process_ended(struct process *process) {
    if (process->id && waitpid(process->id, &process->status, WNOHANG) != 0)
        process->id = 0;
    return !process->id;
}

void process_kill(struct process *process) {
    if (!process->id)
        return;
    kill(-process->id, SIGKILL);
    waitpid(process->id, &process->status, 0);
    process->id = 0;
}
