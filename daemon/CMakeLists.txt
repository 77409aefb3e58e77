# The descriptors in protoc's C++ lack the comments that /openapi.json quotes.
set(schema ${CMAKE_CURRENT_BINARY_DIR}/schema.binpb)
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/slurmlens/v1/*.proto)
add_custom_command(
  OUTPUT ${schema}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto --include_imports --include_source_info
          --descriptor_set_out=${schema} ${protos}
  DEPENDS ${protos}
  VERBATIM)

set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
file(GLOB_RECURSE page CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/web/*)
list(FILTER page INCLUDE REGEX "\\.(html|css|js|svg)$")
list(TRANSFORM page PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE page_paths)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -D OUTPUT=${embedded} "-DFILES=${page};${schema}" -P ${embed}
  DEPENDS ${page_paths} ${schema} ${embed}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS daemon.cc */*.cc)
add_library(slurmlens_daemon STATIC ${sources} ${embedded})
target_include_directories(slurmlens_daemon PUBLIC .)
target_link_libraries(slurmlens_daemon
  PUBLIC slurmlens_api slurmlens_slurm slurmlens_metrics slurmlens_wire
  PRIVATE slurmlens_version asio Boost::url gRPC::grpc++ CLI11::CLI11 tomlplusplus::tomlplusplus ZLIB::ZLIB OpenSSL::SSL
          gRPC::grpc++_reflection slurmlens_health_proto absl::synchronization OpenSSL::Crypto)
target_compile_definitions(slurmlens_daemon PRIVATE ZLIB_CONST)

add_executable(slurmlensd main.cc)
target_link_libraries(slurmlensd PRIVATE slurmlens_daemon)
if(SLURMLENS_SANITIZE)
  target_compile_definitions(slurmlensd PRIVATE SLURMLENS_SANITIZED)
endif()
add_dependencies(programs slurmlensd)
