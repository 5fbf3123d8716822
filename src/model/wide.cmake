set(ISAS baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND ISAS avx2 avx512)
endif()
set(FLAGS_avx2 -mavx2 -mfma)
set(FLAGS_avx512 -mavx2 -mfma -mavx512f -mavx512dq -mavx512vl)

# Compiles SOURCES into a library once per instruction set; solve/wide.h says how they name what
# they export.
function(rollsweep_wide library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;OPTIONS" ${ARGN})
  foreach(isa IN LISTS ISAS)
    add_library(${name}_${isa} OBJECT ${ARG_SOURCES})
    target_compile_definitions(${name}_${isa} PRIVATE WIDE_ISA=${isa})
    target_compile_options(${name}_${isa} PRIVATE ${FLAGS_${isa}} -fno-math-errno ${ARG_OPTIONS})
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${name}_${isa}>)
  endforeach()
endfunction()

# Adds a model's folder to LIBRARY, by default to the program's. SYSTEM is the file that
# solve/system.h describes. A model with a kernel of its own names that as WIDE, with its OPTIONS.
function(rollsweep_model name)
  cmake_parse_arguments(ARG "" "LIBRARY;SYSTEM" "SOURCES;WIDE;OPTIONS" ${ARGN})
  if(NOT ARG_LIBRARY)
    set(ARG_LIBRARY models)
  endif()
  list(TRANSFORM ARG_SOURCES PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  target_sources(${ARG_LIBRARY} PRIVATE ${ARG_SOURCES})
  if(ARG_WIDE)
    rollsweep_wide(${ARG_LIBRARY} ${name} SOURCES ${ARG_WIDE} OPTIONS ${ARG_OPTIONS})
  endif()
  if(ARG_SYSTEM)
    # Without contraction, only the multiply-adds written as wide_fma are fused. A case then has the
    # same bits in every inlined copy of the equations.
    set(options -ffp-contract=off)
    if(ROLLSWEEP_SANITIZE)
      list(APPEND options -O1) # at -O3 the instrumented kernels take four times as long to compile
    endif()
    rollsweep_wide(${ARG_LIBRARY} ${name}_native SOURCES ${ARG_SYSTEM} OPTIONS ${options})
    rollsweep_wide(${ARG_LIBRARY} ${name}_gsl SOURCES ${ARG_SYSTEM} OPTIONS ${options} -DWIDE_NARROW)
  endif()
endfunction()
