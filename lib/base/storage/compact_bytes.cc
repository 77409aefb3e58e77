#include "base/storage/compact_bytes.h"

#include <algorithm>
#include <new>

#include <absl/base/config.h>

#include "base/mutex.h"

namespace slurmlens {
namespace {

// Most tables hold one job that was looked up, so blocks start small.
constexpr size_t kFirstBlockBytes = 1024;

// With its number given out again, a handle that outlives its table would read another table's
// block, and ASan would see nothing wrong.
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
constexpr bool kPrefersNewNumbers = true;
#else
constexpr bool kPrefersNewNumbers = false;
#endif

// Hands out the numbers of blocks, from 1. Thread-safe.
class BlockNumbers {
 public:
  static BlockNumbers& Get() {
    static auto* const numbers = new BlockNumbers;  // Tables may outlive static objects.
    return *numbers;
  }

  uint32_t Take(size_t limit) {
    const MutexLock lock(mutex_);
    if (free_.empty() || (kPrefersNewNumbers && next_ < limit)) {
      if (next_ == limit) throw std::bad_alloc();
      // Return runs in destructors, so it must not allocate.
      if (free_.capacity() < next_) free_.reserve(size_t{2} * next_);
      return next_++;
    }
    const uint32_t number = free_.back();
    free_.pop_back();
    return number;
  }

  void Return(uint32_t number) {
    const MutexLock lock(mutex_);
    free_.push_back(number);
  }

 private:
  Mutex mutex_;
  uint32_t next_ ABSL_GUARDED_BY(mutex_) = 1;
  std::vector<uint32_t> free_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

void CompactBlocks::Release::operator()(char* block) const {
  if (number != 0) BlockNumbers::Get().Return(number);
  delete[] block;
}

// A block is larger than offsets reach only if it is for one item, which fills it.
void CompactBlocks::AddBlock(size_t min_size) {
  constexpr size_t kReach = CompactBytes::kUnit << CompactBytes::kOffsetBits;
  const size_t size = std::max(min_size, std::clamp(2 * size_, kFirstBlockBytes, kReach));
  std::unique_ptr<char, Release> block(new char[size], Release{0});
  block.get_deleter().number = BlockNumbers::Get().Take(CompactBytes::directory_.size());
  CompactBytes::directory_[block.get_deleter().number] = block.get();
  blocks_.push_back(std::move(block));
  size_ = size;
  used_ = 0;
}

CompactBytes CompactBlocks::Copy(std::string_view bytes, size_t alignment) {
  constexpr size_t kUnit = CompactBytes::kUnit;
  if (bytes.empty()) return {};
  if (bytes.size() > UINT32_MAX) throw std::bad_alloc();
  alignment = std::max(alignment, kUnit);
  // The data is aligned, and has its size just before it.
  const auto start_after = [&](size_t used) {
    return (used + kUnit + alignment - 1) & ~(alignment - 1);
  };
  if (blocks_.empty() || start_after(used_) + bytes.size() > size_)
    AddBlock(start_after(0) + bytes.size());
  const size_t start = start_after(used_);
  const auto size = static_cast<uint32_t>(bytes.size());
  std::memcpy(blocks_.back().get() + start - kUnit, &size, kUnit);
  std::memcpy(blocks_.back().get() + start, bytes.data(), size);
  bytes_ += start + size - used_;
  used_ = start + size;
  CompactBytes copy;
  copy.place_ = blocks_.back().get_deleter().number << CompactBytes::kOffsetBits |
                static_cast<uint32_t>(start / kUnit - 1);
  return copy;
}

}  // namespace slurmlens
