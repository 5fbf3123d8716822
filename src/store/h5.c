#include "store/h5.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static unsigned long failures;
static hid_t transfers = H5P_DEFAULT;

static herr_t count_failure(hid_t stack, void *context) {
    (void)stack;
    (void)context;
    failures++;
    return 0;
}

void h5_start(void) {
    /* HDF5's own lock would shut readers out; output.c locks instead. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    /* After a failed close, the library's exit handler crashes. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, count_failure, NULL);
    /* By default, each transfer that converts its values clears a megabyte or two first. */
    transfers = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_buffer(transfers, 1 << 16, NULL, NULL);
}

unsigned long h5_failures(void) {
    return failures;
}

void h5_close(hid_t id) {
    if (id > 0)
        H5Idec_ref(id);
}

hid_t h5_access(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_sieve_buf_size(access, 0);
    H5Pset_alignment(access, 1 << 16, 4096); /* large datasets start on a page */
    return access;
}

hid_t h5_string_type(size_t size) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

void h5_put_scalar(hid_t object, const char *name, hid_t type, const void *value) {
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, value);
    h5_close(attribute);
    h5_close(space);
}

hid_t h5_number_type(size_t size) {
    const hid_t types[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_UINT8,
                           H5T_NATIVE_UINT16, [4] = H5T_NATIVE_UINT32, [8] = H5T_NATIVE_UINT64};
    return types[size];
}

void h5_put_text(hid_t object, const char *name, const char *text) {
    const hid_t type = h5_string_type(H5T_VARIABLE);
    h5_put_scalar(object, name, type, &text);
    h5_close(type);
}

bool h5_has_attribute(hid_t object, const char *name) {
    return H5Aexists(object, name) > 0;
}

bool h5_has_link(hid_t group, const char *name) {
    return H5Lexists(group, name, H5P_DEFAULT) > 0;
}

static void get_scalar(hid_t object, const char *name, hid_t type, void *value) {
    if (!h5_has_attribute(object, name))
        return;
    const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_npoints(space) == 1)
        H5Aread(attribute, type, value);
    h5_close(space);
    h5_close(attribute);
}

char *h5_copy_text(hid_t object, const char *name) {
    const hid_t type = h5_string_type(H5T_VARIABLE);
    char *text = NULL;
    get_scalar(object, name, type, &text);
    char *copy = memory_must(strdup(text ? text : ""));
    H5free_memory(text);
    h5_close(type);
    return copy;
}

struct phrase h5_get_text(hid_t object, const char *name) {
    char *text = h5_copy_text(object, name);
    struct phrase phrase = {""};
    text_append(&phrase, "%s", text);
    free(text);
    return phrase;
}

double h5_get_number(hid_t object, const char *name) {
    double value = NAN;
    get_scalar(object, name, H5T_NATIVE_DOUBLE, &value);
    return value;
}

static size_t dataset_size(hid_t dataset) {
    const hid_t space = H5Dget_space(dataset);
    const hssize_t size = H5Sget_simple_extent_npoints(space);
    h5_close(space);
    return size < 0 ? 0 : (size_t)size;
}

size_t h5_size(hid_t group, const char *name) {
    if (!h5_has_link(group, name))
        return 0;
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    const size_t size = dataset_size(dataset);
    h5_close(dataset);
    return size;
}

/* Selects the largest box that starts at element `first` and is contiguous in C order, of at most
 * *count elements. Sets *count to its size, and returns a memory space of its shape. */
static hid_t select_box(hid_t space, size_t first, size_t *count) {
    hsize_t shape[H5S_MAX_RANK], start[H5S_MAX_RANK], box[H5S_MAX_RANK];
    const int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    if (rank <= 0)
        return H5Screate(H5S_SCALAR);
    size_t size = 1;
    bool growing = true;
    for (int d = rank; d-- > 0;) {
        start[d] = first % shape[d];
        first /= shape[d];
        box[d] = growing ? size_min(shape[d] - start[d], *count / size) : 1;
        growing = growing && box[d] == shape[d];
        size *= box[d];
    }
    *count = size;
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, box, NULL);
    return H5Screate_simple(rank, box, NULL);
}

static bool transfer(hid_t dataset, hid_t type, size_t first, size_t count, void *into,
                     const void *from) {
    bool ok = first + count <= dataset_size(dataset);
    const hid_t space = H5Dget_space(dataset);
    for (size_t done = 0, part; ok && done < count; done += part) {
        part = count - done;
        const hid_t memory = select_box(space, first + done, &part);
        const size_t at = done * H5Tget_size(type);
        ok = (into ? H5Dread(dataset, type, memory, space, transfers, (char *)into + at)
                   : H5Dwrite(dataset, type, memory, space, transfers, (const char *)from + at)) >=
             0;
        h5_close(memory);
    }
    h5_close(space);
    return ok;
}

bool h5_read(hid_t group, const char *name, hid_t type, size_t first, size_t count, void *values) {
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT);
    const bool ok = transfer(dataset, type, first, count, values, NULL);
    h5_close(dataset);
    return ok;
}

bool h5_write(hid_t dataset, hid_t type, size_t first, size_t count, const void *values) {
    return transfer(dataset, type, first, count, NULL, values);
}

int64_t h5_offset(hid_t group, const char *name, hid_t type, size_t count) {
    const hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), own = H5Dget_type(dataset);
    const bool fits = H5Tequal(own, type) > 0 && dataset_size(dataset) == count;
    const haddr_t offset = fits ? H5Dget_offset(dataset) : HADDR_UNDEF;
    h5_close(own);
    h5_close(dataset);
    return offset == HADDR_UNDEF ? -1 : (int64_t)offset;
}
