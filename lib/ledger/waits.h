#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace slurmlens::ledger {

// The quantiles of some waits, in 1 KiB. Up to 256 waits they are exact. Beyond, waits are counted
// in eight bins for each doubling, so a quantile is within 6%.
class Waits {
 public:
  void Add(uint32_t seconds) {
    if (count_ == kBins) {
      for (const uint32_t wait : std::exchange(values_, std::vector<uint32_t>(kBins)))
        ++values_[BinOf(wait)];
    }
    count_++ < kBins ? values_.push_back(seconds) : void(++values_[BinOf(seconds)]);
  }

  // The least wait that `share` of them do not exceed.
  std::optional<uint64_t> Quantile(double share) const {
    if (count_ == 0) return std::nullopt;
    auto rank = static_cast<int64_t>(std::ceil(share * static_cast<double>(count_) - 1e-9)) - 1;
    if (count_ <= kBins) {
      std::vector<uint32_t> waits = values_;
      std::ranges::nth_element(waits, waits.begin() + rank);
      return waits[rank];
    }
    uint32_t bin = 0;
    while ((rank -= values_[bin]) >= 0) ++bin;
    const uint32_t shift = std::max(bin / 8, 1U) - 1;
    return (uint64_t{bin - 8 * shift} << shift) + (uint64_t{1} << shift) / 2;
  }

 private:
  static constexpr uint64_t kBins = 256;

  static uint32_t BinOf(uint32_t seconds) {
    const int shift = 28 - std::countl_zero(seconds | 8U);
    return 8 * shift + (seconds >> shift);
  }

  uint64_t count_ = 0;
  std::vector<uint32_t> values_;  // The waits, or else the bins' counts.
};

}  // namespace slurmlens::ledger
