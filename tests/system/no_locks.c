/* Preloaded into the program, makes every file system one without locks: they fail with the error
 * number LOCK_ERROR. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(void) {
    const char *number = getenv("LOCK_ERROR");
    errno = number ? atoi(number) : ENOLCK;
    return -1;
}

int flock(int fd, int operation) {
    (void)fd;
    (void)operation;
    return refuse();
}

int fcntl(int fd, int cmd, ...) {
    if (cmd == F_SETLK || cmd == F_SETLKW || cmd == F_GETLK || cmd == F_OFD_SETLK ||
        cmd == F_OFD_SETLKW || cmd == F_OFD_GETLK)
        return refuse();
    va_list arguments;
    va_start(arguments, cmd);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    return (int)syscall(SYS_fcntl, fd, cmd, argument);
}

int fcntl64(int fd, int cmd, ...) __attribute__((alias("fcntl")));
