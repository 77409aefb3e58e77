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

# The library slurmlens_NAME_proto, of one file that is not part of the API.
function(private_proto name folder file)
  add_custom_command(
    OUTPUT ${out}/${file}.pb.cc ${out}/${file}.pb.h
    COMMAND protobuf::protoc -I ${folder} --cpp_out=${out} ${file}.proto
    DEPENDS ${folder}/${file}.proto)
  add_library(slurmlens_${name}_proto STATIC ${out}/${file}.pb.cc)
  target_include_directories(slurmlens_${name}_proto SYSTEM PUBLIC ${out})
  target_link_libraries(slurmlens_${name}_proto PUBLIC protobuf::libprotobuf)
  target_compile_options(slurmlens_${name}_proto PRIVATE -w)
endfunction()
private_proto(health ${PROJECT_SOURCE_DIR}/daemon/grpc/schema grpc/health/v1/health)
private_proto(records ${PROJECT_SOURCE_DIR}/lib/store records)

add_custom_target(protos DEPENDS slurmlens_proto slurmlens_health_proto slurmlens_records_proto)
