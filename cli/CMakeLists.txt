file(GLOB sources CONFIGURE_DEPENDS *.cc views/*.cc)
add_executable(slurmlens ${sources})
target_include_directories(slurmlens PRIVATE .)
target_link_libraries(slurmlens PRIVATE slurmlens_wire slurmlens_version gRPC::grpc++ CLI11::CLI11)

add_dependencies(programs slurmlens)
