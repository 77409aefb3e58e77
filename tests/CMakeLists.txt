find_package(GTest REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS unit/*/*.cc)
add_executable(unit_tests ${sources})
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(unit_tests PRIVATE unit)
# Optimising the tests' own code would double the build time and check nothing more.
target_compile_options(unit_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
target_compile_definitions(unit_tests PRIVATE FIXTURES_DIR="${PROJECT_SOURCE_DIR}/fixtures")
target_link_libraries(unit_tests PRIVATE slurmlens_daemon slurmlens_cli GTest::gmock GTest::gtest_main rapidcheck)
if(SLURMLENS_SANITIZE) # There, starting a program takes longer than most tests.
  foreach(half 0 1)
    add_test(NAME unit_${half} COMMAND env GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${half} ./unit_tests)
  endforeach()
else()
  gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

add_executable(fill_history EXCLUDE_FROM_ALL bench/fill_history.cc)
target_link_libraries(fill_history PRIVATE slurmlens_history slurmlens_slurm)

set(every_type ${CMAKE_CURRENT_BINARY_DIR}/every_type.binpb)
add_custom_command(
  OUTPUT ${every_type}
  COMMAND protobuf::protoc -I . --include_imports --include_source_info -o ${every_type}
          every_type.proto
  DEPENDS unit/wire/every_type.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/unit/wire)
target_sources(unit_tests PRIVATE ${every_type})
target_compile_definitions(unit_tests PRIVATE EVERY_TYPE_SCHEMA="${every_type}")

if(SLURMLENS_SANITIZE MATCHES "address|fuzz" AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_custom_target(fuzzers DEPENDS fuzz_parsers fuzz_http_front fuzz_client)
  add_executable(fuzz_http_front fuzz/http_front.cc)
  add_executable(fuzz_parsers fuzz/parsers.cc fuzz/checks.cc fuzz/fits.cc fuzz/mutator.cc)
  target_include_directories(fuzz_parsers PRIVATE unit)
  target_compile_definitions(fuzz_parsers PRIVATE FUZZ_WORDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/words.txt")
  foreach(name parsers http_front)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_definitions(fuzz_${name} PRIVATE FIXTURES_DIR="${PROJECT_SOURCE_DIR}/fixtures")
    target_link_libraries(fuzz_${name} PRIVATE slurmlens_daemon)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()

  add_executable(fuzz_client fuzz/client.cc)
  set_target_properties(fuzz_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(fuzz_client PRIVATE unit)
  target_link_libraries(fuzz_client PRIVATE slurmlens_cli)
  target_link_options(fuzz_client PRIVATE -fsanitize=fuzzer)
  foreach(reader script format time ids table)
    file(CREATE_LINK fuzz_client ${CMAKE_CURRENT_BINARY_DIR}/fuzz_client_${reader} SYMBOLIC)
  endforeach()
endif()

if(SLURMLENS_SANITIZE STREQUAL thread)
  add_library(tsan_annotations OBJECT tsan_annotations.cc)
  foreach(program slurmlensd slurmlens unit_tests)
    target_link_libraries(${program} PRIVATE tsan_annotations gRPC::grpc++ absl::synchronization
                                             ${CMAKE_DL_LIBS})
  endforeach()
endif()
