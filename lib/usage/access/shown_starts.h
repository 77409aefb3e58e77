#pragma once

#include "model/starts/forecast.h"
#include "usage/access/visibility.h"

namespace slurmlens::usage {

// Which earlier starts an estimate may rest on: those of the jobs that its reader could have seen.
struct ShownStarts {
  bool operator()(const PastStart& start) const {
    if (!IsOpen(visibility.jobs)) return reader && start.uid == reader;
    return start.is_public || IsOpen(visibility.looked_up_jobs);
  }

  const Visibility& visibility;
  std::optional<uint32_t> reader;  // A uid. It counts only where jobs are private.
};

}  // namespace slurmlens::usage
