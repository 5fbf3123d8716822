add_subdirectory(model)

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
include(store/hdf5.cmake)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)

# Another library's folder may hold GNU libiconv's header, which hides the C library's. FindIconv
# does not look there.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS} ${MPI_C_INCLUDE_DIRS} ${GSL_INCLUDE_DIRS}
                            "${YAML_INCLUDE_DIR}")
check_c_source_compiles("#include <iconv.h>\nint main(void) { return iconv_close(0); }"
                        ICONV_IN_LIBC)
if(NOT ICONV_IN_LIBC)
  list(TRANSFORM CMAKE_REQUIRED_INCLUDES APPEND /../lib OUTPUT_VARIABLE beside_headers)
  find_library(ICONV_LIBRARY iconv HINTS ${beside_headers} REQUIRED)
endif()
unset(CMAKE_REQUIRED_INCLUDES)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(compiler "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_C_FLAGS_${build_type}}")
string(STRIP "${compiler} ${CMAKE_C_FLAGS}" compiler)
set(version_source "${CMAKE_CURRENT_BINARY_DIR}/version.c")
add_custom_target(version BYPRODUCTS "${version_source}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DCOMPILER=${compiler}" "-DOUTPUT=${version_source}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/util/version.cmake")

include(compile/compile.cmake)
file(GLOB driver_sources CONFIGURE_DEPENDS util/*.c compile/*.c config/*.c formula/*.c model/own/*.c
     plan/*.c scheduler/*.c store/*.c study/*.c)
file(GLOB curve_sources CONFIGURE_DEPENDS curve/*.c)
list(FILTER curve_sources EXCLUDE REGEX "/(curve|hollows)\\.c$") # the models have them
# A resumed run must make the same points, whatever compiled it.
set_source_files_properties(${curve_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
add_library(driver STATIC ${curve_sources} ${driver_sources} model/create.c "${version_source}"
            "${embedded_source}")
add_dependencies(driver version)
# Neither changes a value; they let square roots and comparisons of blocks use SIMD.
set_source_files_properties(formula/evaluate.c PROPERTIES
                            COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
target_include_directories(driver SYSTEM PUBLIC ${HDF5_INCLUDE_DIRS} "${YAML_INCLUDE_DIR}")
target_link_libraries(driver PUBLIC models ${hdf5_libraries} "${YAML_LIBRARY}" ${ICONV_LIBRARY}
                      MPI::MPI_C OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_library(cli OBJECT main.c ${cli_sources})
target_link_libraries(cli PUBLIC driver)
add_executable(rollsweep)
target_link_libraries(rollsweep PRIVATE cli)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/compile/exports.list")
target_link_options(rollsweep PRIVATE "LINKER:--dynamic-list=${exports}")
set_target_properties(rollsweep PROPERTIES LINK_DEPENDS "${exports}")

include(packaging.cmake)
