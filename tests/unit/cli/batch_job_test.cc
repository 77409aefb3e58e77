#include "input/batch_job.h"

#include <fstream>

#include <gmock/gmock.h>

namespace slurmlens::cli {
namespace {

TEST(BatchJob, AScriptThatCannotBeReadIsNamed) {
  v1::FindCapacityRequest request;
  EXPECT_THAT(AddScriptAndVariables("none.sh", request).ToString(),
              testing::HasSubstr("INVALID_ARGUMENT: cannot read none.sh: No such file"));
  EXPECT_EQ(AddScriptAndVariables(".", request), Invalid("cannot read .: Is a directory"));
  const std::string large = testing::TempDir() + "large-" + std::to_string(getpid());
  std::ofstream(large) << "#!/bin/sh\n" << std::string(4 << 20, '#');
  EXPECT_EQ(AddScriptAndVariables(large, request), Invalid("{} is larger than 4 MiB", large));
  unlink(large.c_str());
}

TEST(BatchJob, OnlyTheValuesOfVariablesThatBearOnTheStartAreSent) {
  const std::pair<const char*, const char*> variables[] = {{"SBATCH_QOS", "short"},
                                                           {"SBATCH_EXPORT", "KEY=secret"},
                                                           {"SBATCH_NEW", "secret"},
                                                           {"SLURM_JWT", "secret"}};
  for (const auto& [name, value] : variables) setenv(name, value, 1);
  v1::FindCapacityRequest request;
  EXPECT_TRUE(AddScriptAndVariables("", request).ok());
  for (const auto& [name, value] : variables) unsetenv(name);
  EXPECT_EQ(request.variables(), "SBATCH_QOS=short\nSBATCH_NEW=\n");
}

}  // namespace
}  // namespace slurmlens::cli
