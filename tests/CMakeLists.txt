add_library(test_support STATIC unit/solve.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC driver)

include(../src/model/wide.cmake)
include_directories(.)
rollsweep_wide(test_support sincos_errors SOURCES unit/sincos_errors.c OPTIONS -ffp-contract=off)
add_subdirectory(models/pendulum)

# Each unit/test_*.c is a test and each bench/bench_*.c a benchmark program.
file(GLOB programs CONFIGURE_DEPENDS unit/test_*.c bench/bench_*.c)
foreach(source IN LISTS programs)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  if(name MATCHES "^test_")
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()

# The program with a test's model in place of the registry, for driver/test_large_model.py.
add_executable(rollsweep_large models/large.c)
target_link_libraries(rollsweep_large PRIVATE cli)

# system/test_launch.py compiles this itself; here it only meets the warnings and clang-tidy.
add_library(no_threads OBJECT system/no_threads.c)
target_link_libraries(no_threads PRIVATE test_support)

# fuzz/run.sh links these with clang; here they only meet the warnings and clang-tidy.
add_library(fuzz_targets OBJECT fuzz/fuzz_config.c fuzz/fuzz_formula.c fuzz/fuzz_table.c)
target_link_libraries(fuzz_targets PRIVATE test_support)

# The scripts that use these compile them; here they only meet the warnings and clang-tidy.
add_library(script_parts OBJECT reference/ball_moreau.c reference/cup_moreau.c bench/throw_plugin.c
            bench/plain_gsl.c bench/stack_offset.c system/interrupt.c system/no_memfd.c)
target_link_libraries(script_parts PRIVATE test_support)
