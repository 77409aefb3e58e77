# slurmlens_layer(NAME DEPENDENCY...) builds lib/NAME as the target slurmlens_NAME.
#
# A layer's headers are reached through a folder that holds only a link to that layer, so
# including one that is not among the dependencies fails to compile.
function(slurmlens_layer name)
  set(folder ${PROJECT_SOURCE_DIR}/lib/${name})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${folder} ${headers}/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(slurmlens_${name} STATIC ${sources})
  target_include_directories(slurmlens_${name} PUBLIC ${headers})
  target_link_libraries(slurmlens_${name} PUBLIC ${ARGN})
endfunction()
