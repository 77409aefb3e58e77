#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace slurmlens::usage {

struct Analysis;

// The parts of an analysis that something was made from. A DataView fills it in.
class DataReads {
 public:
  // Tells one version of a part from another, and keeps no old data alive.
  struct Version {
    bool operator==(const Version& other) const {
      return !object.owner_before(other.object) && !other.object.owner_before(object) &&
             number == other.number;
    }

    std::weak_ptr<const void> object;
    uint64_t number = 0;
  };
  using Part = Version (*)(const Analysis&);

  void Add(Part part, const Analysis& data) {
    if (!Has(part)) reads_.emplace_back(part, part(data));
  }
  void Add(const DataReads& other) {
    for (const auto& read : other.reads_) {
      if (!Has(read.first)) reads_.push_back(read);
    }
  }

  // Whether `data` has the same of each part.
  bool HoldFor(const Analysis& data) const {
    return std::ranges::all_of(reads_,
                               [&](const auto& read) { return read.first(data) == read.second; });
  }

 private:
  bool Has(Part part) const {
    return std::ranges::any_of(reads_, [&](const auto& read) { return read.first == part; });
  }

  std::vector<std::pair<Part, Version>> reads_;
};

}  // namespace slurmlens::usage
