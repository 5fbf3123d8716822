# The headers and flags with which the program compiles users' models, in embedded_source.
include(model/wide.cmake)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" curve/curve.h formula/*.h
     model/*.h model/own/*.h solve/*.h)
set(flags)
foreach(isa IN LISTS ISAS)
  string(JOIN " " isa_flags -DWIDE_ISA=${isa} ${FLAGS_${isa}})
  list(APPEND flags "${isa_flags}")
endforeach()
set(embedded_source "${CMAKE_CURRENT_BINARY_DIR}/embedded.c")
add_custom_command(OUTPUT "${embedded_source}" DEPENDS ${headers} compile/embedded.cmake
  model/wide.cmake VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${CMAKE_CURRENT_SOURCE_DIR}" "-DHEADERS=${headers}"
          "-DFLAGS=${flags}" "-DOUTPUT=${embedded_source}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/compile/embedded.cmake")
