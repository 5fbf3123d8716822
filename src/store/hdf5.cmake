# Finds HDF5 and sets hdf5_libraries, and for a static one hdf5_licence. With HDF5_PREFER_PARALLEL=ON,
# or where only that is installed, this finds parallel HDF5.
find_package(HDF5 1.10 REQUIRED COMPONENTS C HL)
set(hdf5_libraries ${HDF5_C_HL_LIBRARIES} ${HDF5_C_LIBRARIES})

# A shared HDF5 may load libcurl, and with it thirty more libraries, for a driver that is never used
# here. That is most of the time which the program takes to start.
option(ROLLSWEEP_STATIC_HDF5 "Link Debian's HDF5 statically" ON)

function(prefer_static_hdf5)
  # A program that holds HDF5 is installed with its licence, which Debian's package has here.
  set(licence /usr/share/doc/libhdf5-dev/copyright)
  if(NOT HDF5_C_LIBRARIES MATCHES "^/usr/lib/" OR NOT EXISTS "${licence}")
    return()
  endif()
  set(static "")
  foreach(library IN LISTS hdf5_libraries)
    string(REGEX REPLACE "(/libhdf5[^/]*)\\.so$" "\\1.a" archive "${library}")
    if(NOT archive STREQUAL library AND NOT EXISTS "${archive}")
      return()
    endif()
    list(APPEND static "${archive}")
  endforeach()

  # An archive may need libraries that FindHDF5 does not list, or may not suit the compiler.
  set(source "${CMAKE_CURRENT_BINARY_DIR}/static_hdf5.c")
  file(WRITE "${source}" "#include <hdf5.h>\n#include <hdf5_hl.h>\n"
       "int main(void) { return H5DSattach_scale(H5Fcreate(\"\", 0, 0, 0), 0, 0); }\n")
  try_compile(STATIC_HDF5_LINKS "${CMAKE_CURRENT_BINARY_DIR}" "${source}"
              CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${HDF5_INCLUDE_DIRS}"
              LINK_LIBRARIES ${static} MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS} m)
  if(STATIC_HDF5_LINKS)
    set(hdf5_libraries ${static} PARENT_SCOPE)
    set(hdf5_licence "${licence}" PARENT_SCOPE)
  endif()
endfunction()

if(ROLLSWEEP_STATIC_HDF5)
  prefer_static_hdf5()
endif()
