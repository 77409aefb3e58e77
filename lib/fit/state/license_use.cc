#include "fit/state/license_use.h"

#include "model/site/counted_list.h"

namespace slurmlens::fit {

LicenseUse::LicenseUse(usage::DataView data) {
  for (const Job& job : data.queue()->index.table().jobs) {
    if (!HoldsResources(job) || job.options->licenses.empty()) continue;
    for (const CountedItem& item :
         ParseCountedList(job.options->licenses).value_or(std::vector<CountedItem>())) {
      Held& held = by_name_[item.name];
      held.count += item.count;
      held.by_end.emplace_back(EndOf(job), item.count);
    }
  }
  for (auto& [name, held] : by_name_) std::ranges::sort(held.by_end);
}

const LicenseUse::Held& LicenseUse::operator[](const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? none_ : found->second;
}

}  // namespace slurmlens::fit
