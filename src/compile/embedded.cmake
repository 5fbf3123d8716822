# Run with ROOT, HEADERS (relative to it), FLAGS (a text for each instruction set) and OUTPUT set.
set(text "#include \"compile/embedded.h\"\n\nconst struct embedded_header embedded_headers[] = {\n")
foreach(header IN LISTS HEADERS)
  file(READ "${ROOT}/${header}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND text "    {\"${header}\", \"${bytes}\"},\n")
endforeach()
list(JOIN FLAGS "\", \"" flags)
file(WRITE "${OUTPUT}" "${text}    {0}};\nconst char *const embedded_flags[ISA_COUNT] = {\"${flags}\"};\n")
