slurmlens_layer(base absl::statusor absl::strings absl::time absl::flat_hash_map
                absl::flat_hash_set fmt::fmt)
target_include_directories(slurmlens_base SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
slurmlens_layer(system slurmlens_base)
target_link_libraries(slurmlens_system PRIVATE spdlog::spdlog)
slurmlens_layer(terms slurmlens_base)
slurmlens_layer(sbatch slurmlens_terms slurmlens_proto)
slurmlens_layer(model slurmlens_terms absl::inlined_vector)
slurmlens_layer(slurm slurmlens_model nlohmann_json::nlohmann_json)
slurmlens_layer(exporters slurmlens_model)
target_link_libraries(slurmlens_exporters PRIVATE nlohmann_json::nlohmann_json)
slurmlens_layer(usage slurmlens_model)
slurmlens_layer(fit slurmlens_usage absl::node_hash_map)
slurmlens_layer(store slurmlens_model slurmlens_system)
target_link_libraries(slurmlens_store PRIVATE slurmlens_records_proto SQLiteCpp absl::cleanup OpenSSL::Crypto)
slurmlens_layer(findings slurmlens_fit)
slurmlens_layer(ledger slurmlens_store slurmlens_usage)
slurmlens_layer(history slurmlens_ledger slurmlens_fit)
slurmlens_layer(collect slurmlens_exporters slurmlens_history)
target_link_libraries(slurmlens_collect PRIVATE slurmlens_slurm asio httplib::httplib OpenSSL::SSL)
slurmlens_layer(call slurmlens_collect absl::hash)
slurmlens_layer(jobs slurmlens_call)
slurmlens_layer(wire slurmlens_base slurmlens_proto nlohmann_json::nlohmann_json)
slurmlens_layer(api slurmlens_jobs slurmlens_findings slurmlens_sbatch slurmlens_wire)
target_link_libraries(slurmlens_api PRIVATE PkgConfig::utf8proc)
slurmlens_layer(metrics slurmlens_fit)
target_link_libraries(slurmlens_metrics PRIVATE PkgConfig::prometheus)
foreach(layer api metrics)
  target_compile_definitions(slurmlens_${layer} PUBLIC SLURMLENS_VERSION="${PROJECT_VERSION}")
endforeach()
# Every byte that is read or sent passes through these. Under a sanitizer and unoptimised, they take
# seconds for one large reply. Optimising the rest would cost more time than it saves.
if(SLURMLENS_SANITIZE)
  foreach(layer base wire)
    target_compile_options(slurmlens_${layer} PRIVATE -O1)
  endforeach()
endif()

# A library of its own, so that a new commit compiles nothing else.
set(version ${CMAKE_CURRENT_BINARY_DIR}/version.cc)
add_custom_target(read_commit
  COMMAND ${CMAKE_COMMAND} -D SOURCE=${PROJECT_SOURCE_DIR} -D VERSION=${PROJECT_VERSION} -D OUTPUT=${version}
          -P ${PROJECT_SOURCE_DIR}/cmake/version.cmake
  BYPRODUCTS ${version}
  VERBATIM)
add_library(slurmlens_version STATIC ${version})
set_target_properties(slurmlens_version PROPERTIES UNITY_BUILD OFF)
add_dependencies(slurmlens_version read_commit)
