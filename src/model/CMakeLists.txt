add_library(models STATIC model.c registry.c isa.c ../curve/curve.c ../curve/hollows.c ../solve/frames.c ../solve/odeiv.c
                          ../solve/pool.c ../solve/roots.c ../solve/turns.c)
target_link_libraries(models PUBLIC GSL::gsl m)

include(wide.cmake)
include(elementary.cmake)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder "${folder}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
