#pragma once

// References of four bytes, where a pointer and a size take sixteen. A reference is the number of
// a block and an offset in it, and the size is stored at that place, before the data. The blocks
// of the whole process are numbered in one directory, so a reference is read without its owner.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace slurmlens {

// Refers to bytes in a CompactBlocks, and is valid for as long as that is. Empty by default.
class CompactBytes {
 public:
  std::string_view get() const {
    if (place_ == 0) return {};
    const char* start = directory_[place_ >> kOffsetBits] + (place_ & kOffsetMask) * kUnit;
    uint32_t size;
    std::memcpy(&size, start, kUnit);
    return {start + kUnit, size};
  }
  bool empty() const { return place_ == 0; }

 private:
  friend class CompactBlocks;

  // Offsets count in units, so blocks of 64 KiB let the process refer to 16 GiB.
  static constexpr size_t kUnit = sizeof(uint32_t);
  static constexpr int kOffsetBits = 14;
  static constexpr uint32_t kOffsetMask = (1U << kOffsetBits) - 1;

  // Needs no lock: an entry is set before any reference to its block exists, and stays while one
  // is valid. Pages of it that were never used take no memory.
  static inline std::array<const char*, size_t{1} << (32 - kOffsetBits)> directory_{};

  uint32_t place_ = 0;
};

// Owns bytes, which stay put until it is destroyed, also when it is moved. Not thread-safe while
// it is being filled.
class CompactBlocks {
 public:
  static constexpr size_t kMaxAlignment = 8;

  // Throws std::bad_alloc for 4 GiB or more, and when the directory is full.
  CompactBytes Copy(std::string_view bytes, size_t alignment);

  // How much has been copied in.
  size_t bytes() const { return bytes_; }

 private:
  struct Release {
    uint32_t number;
    void operator()(char* block) const;
  };

  void AddBlock(size_t min_size);

  std::vector<std::unique_ptr<char, Release>> blocks_;
  size_t size_ = 0;  // Of the last block, as is used_.
  size_t used_ = 0;
  size_t bytes_ = 0;
};

}  // namespace slurmlens
