#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace slurmlens::usage {

// The states of a GPU, a CPU or a byte of memory. docs/counting.md defines them.
enum class State : uint8_t {
  kAllocated,
  kIdle,
  kPlanned,
  kStranded,  // GPUs only.
  kReserved,
  kPoweredDown,
  kUnavailable
};
inline constexpr std::array<std::string_view, 7> kStateNames = {
    "allocated", "idle", "planned", "stranded", "reserved", "powered_down", "unavailable"};

inline std::string_view NameOf(State state) { return kStateNames[static_cast<size_t>(state)]; }

// An amount by state. The total is derived, so the states cannot fail to add up.
struct Counts {
  std::array<uint64_t, kStateNames.size()> by_state{};

  uint64_t& operator[](State state) { return by_state[static_cast<size_t>(state)]; }
  uint64_t operator[](State state) const { return by_state[static_cast<size_t>(state)]; }
  uint64_t total() const { return std::accumulate(by_state.begin(), by_state.end(), uint64_t{0}); }
  uint64_t usable() const {
    return total() - (*this)[State::kUnavailable] - (*this)[State::kReserved] -
           (*this)[State::kPoweredDown];
  }
  Counts& operator+=(const Counts& other);
  bool operator==(const Counts&) const = default;

  // As counted in a partition that is not UP: all that is not allocated is unavailable.
  Counts Closed() const;
  // As counted where a job of one GPU would not get its default memory.
  Counts Stranded() const;
};

struct ModelCounts {
  std::string model;
  Counts gpus;
};

struct Resources {
  Counts cpus;
  Counts memory_bytes;
  Counts gpus;
  std::vector<ModelCounts> models;  // By name. They sum to `gpus`.

  void AddGpus(std::string_view model, const Counts& counts);
  void Add(const Resources& other, bool closed = false, bool stranded = false);
};

}  // namespace slurmlens::usage
