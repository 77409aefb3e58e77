slurmlens_layer(base absl::statusor absl::strings absl::time absl::flat_hash_map
                absl::flat_hash_set fmt::fmt)
slurmlens_layer(model slurmlens_base)
slurmlens_layer(slurm slurmlens_model nlohmann_json::nlohmann_json)
slurmlens_layer(usage slurmlens_model)
