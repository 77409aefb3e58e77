file(GLOB sources CONFIGURE_DEPENDS */*.cc)
add_library(slurmlens_cli STATIC ${sources})
target_include_directories(slurmlens_cli PUBLIC .)
target_link_libraries(slurmlens_cli PUBLIC slurmlens_wire PRIVATE slurmlens_version gRPC::grpc++ CLI11::CLI11)

# A unity build joins the files of each folder. Only flags/ reads CLI11's headers, and only rpc/ gRPC's.
set_target_properties(slurmlens_cli PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  string(REGEX REPLACE ".*/(.+)/.*" "\\1" folder ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_executable(slurmlens main.cc)
target_link_libraries(slurmlens PRIVATE slurmlens_cli)
add_dependencies(programs slurmlens)
