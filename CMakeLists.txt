cmake_minimum_required(VERSION 3.18)
project(rollsweep VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Parallel parameter sweeps of a rolling ball and a shaken die")

option(ROLLSWEEP_WERROR "Treat warnings as errors" OFF)
option(ROLLSWEEP_SANITIZE "Build with ASan and UBSan" OFF)
option(ROLLSWEEP_TESTS "Build the C tests and benchmarks" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(ROLLSWEEP_WERROR)
  add_compile_options(-Werror)
endif()
if(ROLLSWEEP_SANITIZE)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(src)

# An active conda environment that brings MPI is meant for building, and its libraries do not mix
# with the system's.
if(DEFINED ENV{CONDA_PREFIX} AND EXISTS "$ENV{CONDA_PREFIX}/bin/mpicc")
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
  if(EXISTS "$ENV{CONDA_PREFIX}/include/hdf5.h" AND NOT HDF5_ROOT AND NOT DEFINED ENV{HDF5_ROOT})
    set(HDF5_ROOT "$ENV{CONDA_PREFIX}")
  endif()
endif()

find_package(GSL REQUIRED)
add_subdirectory(src)

if(ROLLSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
