/* Short forms of the HDF5 calls that the store makes. */
#ifndef ROLLSWEEP_H5_H
#define ROLLSWEEP_H5_H

#include "util/text.h"

#include <hdf5.h>
#include <stdint.h>

/* Before any other HDF5 call, and before MPI starts its threads: it changes the environment. */
void h5_start(void);

/* The number of HDF5 calls that have failed so far. A call that is handed a failed call's id fails
 * too, so a sequence of them needs only one comparison at its end. */
unsigned long h5_failures(void);

/* Closes an id of any kind. */
void h5_close(hid_t id);

/* Access properties under which nothing is cached or reordered. */
hid_t h5_access(void);
/* UTF-8 of `size` bytes, or H5T_VARIABLE. */
hid_t h5_string_type(size_t size);

/* An unsigned number of `size` bytes, or for 0 a double. It is not to be closed. */
hid_t h5_number_type(size_t size);

void h5_put_text(hid_t object, const char *name, const char *text);
void h5_put_scalar(hid_t object, const char *name, hid_t type, const void *value);

bool h5_has_attribute(hid_t object, const char *name);
bool h5_has_link(hid_t group, const char *name);
/* "" or NaN if the attribute is missing or not of that kind. */
struct phrase h5_get_text(hid_t object, const char *name);
double h5_get_number(hid_t object, const char *name);
/* The text at any length. The caller frees it. */
char *h5_copy_text(hid_t object, const char *name);

/* The number of elements of a dataset; 0 if there is none of that name. */
size_t h5_size(hid_t group, const char *name);

/* Elements `first` to `first + count` of a dataset of any shape, in C order. */
bool h5_read(hid_t group, const char *name, hid_t type, size_t first, size_t count, void *values);
bool h5_write(hid_t dataset, hid_t type, size_t first, size_t count, const void *values);

/* Where a dataset's values are in the file, if they are `count` contiguous ones of exactly that
 * type; otherwise -1. */
int64_t h5_offset(hid_t group, const char *name, hid_t type, size_t count);

#endif
