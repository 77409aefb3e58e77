file(GLOB sources CONFIGURE_DEPENDS */*.cc)
add_library(slurmlens_cli STATIC ${sources})
target_include_directories(slurmlens_cli PUBLIC .)
target_link_libraries(slurmlens_cli PUBLIC slurmlens_sbatch slurmlens_system slurmlens_wire PRIVATE slurmlens_version gRPC::grpc++ CLI11::CLI11)

# Batches are by folder, as only flags/ reads CLI11's headers, and only rpc/ gRPC's.
if(CMAKE_UNITY_BUILD_BATCH_SIZE)
  set_target_properties(slurmlens_cli PROPERTIES UNITY_BUILD_MODE GROUP)
endif()
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/(.+)/.*" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_executable(slurmlens main.cc)
target_link_libraries(slurmlens PRIVATE slurmlens_cli)
add_dependencies(programs slurmlens)
