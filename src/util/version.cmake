# Run at every build, with ROOT, VERSION, COMPILER and OUTPUT set. Rewrites OUTPUT only on a change.
set(revision unknown)
if(EXISTS "${ROOT}/.git")
  execute_process(COMMAND git -C "${ROOT}" describe --always --dirty --abbrev=12
                  OUTPUT_VARIABLE described RESULT_VARIABLE failed
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT failed)
    set(revision "${described}")
  endif()
endif()

file(GLOB_RECURSE sources "${ROOT}/src/*.[ch]" "${ROOT}/src/*CMakeLists.txt")
set(hashes "${COMPILER}")
foreach(source IN LISTS sources ITEMS "${ROOT}/CMakeLists.txt")
  file(SHA256 "${source}" hash)
  string(APPEND hashes "${hash}")
endforeach()
string(SHA256 build_id "${hashes}")
string(SUBSTRING "${build_id}" 0 16 build_id)

string(REGEX REPLACE "[\"\\]" "" compiler "${COMPILER}")
file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
#include "util/version.h"
const char version_number[] = "@VERSION@";
const char version_revision[] = "@revision@";
const char version_compiler[] = "@compiler@";
const char version_build_id[] = "@build_id@";
]])
