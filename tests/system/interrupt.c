/* Preloaded, it has a rank send itself the signal INTERRUPT_SIGNAL at a fixed point of its work:
 * when it writes the number INTERRUPT_AT, or without that, when it first sends a message. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void interrupt(void) {
    const char *number = getenv("INTERRUPT_SIGNAL");
    if (number)
        raise((int)strtol(number, NULL, 10));
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset) {
    const char *text = getenv("INTERRUPT_AT");
    const double value = text ? strtod(text, NULL) : 0;
    if (text && memmem(buf, n, &value, sizeof value))
        interrupt();
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request) {
    if (!getenv("INTERRUPT_AT"))
        interrupt();
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}
