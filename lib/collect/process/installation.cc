#include "collect/process/installation.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/text.h"
#include "system/files.h"

namespace slurmlens::collect {

absl::StatusOr<std::string> FindProgram(const std::string& program, const std::string& slurm_bin) {
  if (!slurm_bin.empty() && program != "id" && program != "getent") {
    const std::string file = slurm_bin + "/" + program;
    if (access(file.c_str(), X_OK) != 0) return SystemError("cannot run " + file);
    return file;
  }
  const char* variable = std::getenv("PATH");
  for (const std::string_view folder :
       Split(variable != nullptr ? variable : "/bin:/usr/bin", ":")) {
    const std::string file = fmt::format("{}/{}", folder, program);
    std::error_code error;
    if (access(file.c_str(), X_OK) == 0 && !std::filesystem::is_directory(file, error)) return file;
  }
  return absl::NotFoundError(program + " is not on PATH; see --slurm-bin");
}

absl::Status CheckSlurmConf() {
  const char* file = std::getenv("SLURM_CONF");
  return file == nullptr ? absl::OkStatus() : Annotate("SLURM_CONF", OpenFile(file).status());
}

}  // namespace slurmlens::collect
