#include "compile/library.h"

#include "compile/scratch.h"
#include "model/model.h"
#include "util/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* solve/solver.h defines these. In the wide library the second is a pointer, for us to set. */
static const char SOLVE[] = "loaded_solve", GSL[] = "loaded_gsl";

static bool open_path(struct library *library, const char *path, struct error *error) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (handle && dlsym(handle, GSL) && (library->narrow || dlsym(handle, SOLVE))) {
        library->handle = handle;
        return true;
    }
    const char *cause = dlerror();
    const size_t length = strlen(path);
    error_set(error, "%s", strncmp(cause, path, length) == 0 ? cause + length + 2 : cause);
    if (handle)
        dlclose(handle);
    return false;
}

/* The descriptor stays open: dlopen would take the next library of that number for this one. */
static bool load_from_memory(struct library *library, struct error *error) {
#ifdef MFD_CLOEXEC
    const int descriptor = memfd_create("rollsweep-model", MFD_CLOEXEC);
    if (descriptor < 0)
        return false;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    if (file_write(descriptor, library->bytes, library->size) && open_path(library, path, error))
        return true;
    close(descriptor);
#endif
    return false;
}

static bool load_from_folder(struct library *library, const char *place, struct error *error) {
    char *folder = scratch_create(place);
    char *path = folder ? scratch_put(folder, "model.so", library->bytes, library->size) : NULL;
    const bool ok = path           ? open_path(library, path, error)
                    : *error->text ? false
                                   : FAIL(error, "%s: %s", place, strerror(errno));
    free(path);
    scratch_remove(folder);
    return ok;
}

/* A site may forbid to run what is in memory, or in some of the temporary folders. */
bool library_load(struct library *library, struct error *error) {
    struct error cause = {""};
    bool ok = load_from_memory(library, &cause);
    for (size_t i = 0; !ok && scratch_place(i); i++)
        ok = load_from_folder(library, scratch_place(i), &cause);
    return ok || FAIL(error, "%s", cause.text);
}

void library_attach(const struct model *model, const struct library *wide,
                    const struct library *narrow) {
    if (narrow)
        *(void **)dlsym(wide->handle, GSL) = dlsym(narrow->handle, GSL);
    model->attach(model, (system_solver *)dlsym(wide->handle, SOLVE));
}
