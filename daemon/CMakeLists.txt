file(GLOB sources CONFIGURE_DEPENDS daemon.cc */*.cc)
add_library(slurmlens_daemon STATIC ${sources})
target_include_directories(slurmlens_daemon PUBLIC .)
target_link_libraries(slurmlens_daemon
  PUBLIC slurmlens_api slurmlens_metrics slurmlens_wire
  PRIVATE asio httplib::httplib gRPC::grpc++ CLI11::CLI11 tomlplusplus::tomlplusplus ZLIB::ZLIB
          gRPC::grpc++_reflection)
target_compile_definitions(slurmlens_daemon PRIVATE ZLIB_CONST)
# These run once, and optimising them takes longer than compiling the rest of their folder.
set_source_files_properties(options/command_line.cc options/config_file.cc
                            PROPERTIES COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")

add_executable(slurmlensd main.cc)
target_link_libraries(slurmlensd PRIVATE slurmlens_daemon PkgConfig::systemd)
add_dependencies(programs slurmlensd)
