#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "rpc/client.h"

namespace slurmlens::cli {

// Gathers the tasks of arrays that failed or were cancelled, to name them when a wait ends.
class FailedTasks {
 public:
  // Of a whole array, or of one task. Any other job is passed over.
  void Add(const v1::Job& job);

  // For each array, a line with the value for `sbatch --array`, and then the tasks' logs.
  std::vector<std::string> Describe(Client client);

 private:
  struct Array {
    std::set<uint32_t> tasks;
    std::map<uint32_t, std::string> lines;  // Of the first tasks. Empty if one never started.
    std::string log_pattern;
  };

  static void AddLine(const v1::Job& task, Array& array);

  std::map<uint32_t, Array> arrays_;
};

}  // namespace slurmlens::cli
