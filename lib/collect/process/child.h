#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "collect/process/command.h"
#include "system/files.h"

namespace slurmlens::collect {

// A running command: no shell, a clean environment, default signals, and a process group of its
// own. Destroying it kills the group and reaps the child.
class Child {
 public:
  // `file` is the command's program.
  static absl::StatusOr<std::unique_ptr<Child>> Start(const std::string& file,
                                                      const Command& command);
  ~Child() { Reap(); }

  // Does not reap, so the process group's id cannot be reused before Reap kills the group.
  bool HasExited() const;
  // Kills whatever is left of the group, and returns the child's wait status.
  int Reap();

  Descriptor output;  // Both are non-blocking.
  Descriptor errors;

 private:
  pid_t pid_ = -1;
  int status_ = 0;
};

}  // namespace slurmlens::collect
