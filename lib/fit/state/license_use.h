#pragma once

#include "fit/state/inventory.h"

namespace slurmlens::fit {

// Which jobs hold each licence. The queue is read more often than the licences are.
class LicenseUse {
 public:
  struct Held {
    uint64_t count = 0;
    std::vector<std::pair<int64_t, uint64_t>> by_end;  // Each job's end and count, ascending.
  };

  // Made on first demand. `data` must have a queue.
  static const LicenseUse& Of(usage::DataView data) { return data.Table<LicenseUse>(); }

  explicit LicenseUse(usage::DataView data);

  const Held& operator[](const std::string& name) const;

 private:
  absl::flat_hash_map<std::string, Held> by_name_;
  Held none_;
};

}  // namespace slurmlens::fit
