# Compiler settings for every target.
option(SLURMLENS_WERROR "Treat compiler warnings as errors" OFF)
set(SLURMLENS_SANITIZE "" CACHE STRING "address (with undefined), thread, or fuzz: address, optimised")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# NDEBUG stays on under sanitizers too: the packaged Abseil and gRPC were built with it.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_UNOPTIMISED "-O0 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With paths that are relative to the checkout, one clone finds what another has compiled.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # g++ 12 reports these inside libstdc++'s own string and optional code (GCC bug 105329).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # In a unity build it takes each source file for a header.
  add_compile_options(-Wno-subobject-linkage)
else()
  add_compile_options(-Wthread-safety)
endif()
if(SLURMLENS_WERROR)
  add_compile_options(-Werror)
endif()

if(SLURMLENS_SANITIZE)
  set(sanitizers ${SLURMLENS_SANITIZE})
  if(SLURMLENS_SANITIZE STREQUAL address)
    set(sanitizers address,undefined)
    # What libFuzzer steers by, so that the fuzzers need no build of their own.
    add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fsanitize-coverage=inline-8bit-counters,pc-table>)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1 -DNDEBUG")
  if(SLURMLENS_SANITIZE STREQUAL fuzz)
    set(sanitizers address,undefined,fuzzer-no-link)
    set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG")
  endif()
  add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${sanitizers} $<$<CXX_COMPILER_ID:Clang>:-fuse-ld=lld>)
else()
  add_compile_options(-fstack-protector-strong $<$<CONFIG:Release>:-D_FORTIFY_SOURCE=2>)
endif()
add_link_options(LINKER:--as-needed,-z,relro,-z,now)
