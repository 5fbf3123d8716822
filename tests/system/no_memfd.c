/* Preloaded into the program, refuses it files in memory, and with NO_FOLDERS set temporary folders
 * too. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int memfd_create(const char *name, unsigned flags) {
    (void)name;
    (void)flags;
    errno = ENOSYS;
    return -1;
}

char *mkdtemp(char *template) {
    if (!getenv("NO_FOLDERS") || !strstr(template, "rollsweep-"))
        return ((char *(*)(char *))dlsym(RTLD_NEXT, "mkdtemp"))(template);
    errno = EROFS;
    return NULL;
}
