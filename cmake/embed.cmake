# cmake -D OUTPUT=embedded.cc -D "FILES=a;b" -P embed.cmake defines web::EmbeddedFiles().
set(rows "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND rows "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"web/embedded.h\"

std::span<const slurmlens::web::EmbeddedFile> slurmlens::web::EmbeddedFiles() {
  static constexpr EmbeddedFile kFiles[] = {
${rows}  };
  return kFiles;
}
")
