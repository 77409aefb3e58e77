set(out ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${out})
file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} slurmlens/v1/*.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.h" OUTPUT_VARIABLE headers)

add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I . --cpp_out=${out} ${protos}
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(slurmlens_proto STATIC ${sources})
target_include_directories(slurmlens_proto SYSTEM PUBLIC ${out})
target_link_libraries(slurmlens_proto PUBLIC protobuf::libprotobuf)
target_compile_options(slurmlens_proto PRIVATE -w)
set_target_properties(slurmlens_proto PROPERTIES UNITY_BUILD OFF)

set(health_folder ${PROJECT_SOURCE_DIR}/daemon/grpc/schema)
set(health grpc/health/v1/health)
add_custom_command(
  OUTPUT ${out}/${health}.pb.cc ${out}/${health}.pb.h
  COMMAND protobuf::protoc -I ${health_folder} --cpp_out=${out} ${health}.proto
  DEPENDS ${health_folder}/${health}.proto)
add_library(slurmlens_health_proto STATIC ${out}/${health}.pb.cc)
target_include_directories(slurmlens_health_proto SYSTEM PUBLIC ${out})
target_link_libraries(slurmlens_health_proto PUBLIC protobuf::libprotobuf)
target_compile_options(slurmlens_health_proto PRIVATE -w)

add_custom_target(protos DEPENDS slurmlens_proto slurmlens_health_proto)
