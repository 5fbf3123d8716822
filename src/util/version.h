/* What was built, and how. The build generates the definitions; see version.cmake. */
#ifndef ROLLSWEEP_VERSION_H
#define ROLLSWEEP_VERSION_H

extern const char version_number[], version_revision[], version_compiler[];
/* A hash of the sources, compiler and flags: equal where the results' bits are. */
extern const char version_build_id[];

#endif
