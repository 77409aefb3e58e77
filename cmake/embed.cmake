# cmake -D OUTPUT=embedded.cc -D "FILES=a;b" -P embed.cmake defines http::EmbeddedFiles().
# A file is named by its path within web/, and any other by its last part.
set(rows "")
foreach(file IN LISTS FILES)
  if(file MATCHES "^web/(.*)")
    set(name ${CMAKE_MATCH_1})
  else()
    cmake_path(GET file FILENAME name)
  endif()
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND rows "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"http/embedded.h\"

std::span<const slurmlens::http::EmbeddedFile> slurmlens::http::EmbeddedFiles() {
  static constexpr EmbeddedFile kFiles[] = {
${rows}  };
  return kFiles;
}
")
