#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace slurmlens {

// Owns the text and lists that a table's records point to. They stay put until the arena is
// destroyed, also when it is moved. Not thread-safe while it is being filled.
class Arena {
 public:
  std::string_view Copy(std::string_view text) {
    const std::span<const char> copy = CopyItems(text.data(), text.size());
    return {copy.data(), copy.size()};
  }

  template <typename T>
  std::span<const T> Copy(const std::vector<T>& items) {
    return CopyItems(items.data(), items.size());
  }

  // How much has been copied in.
  size_t bytes() const { return bytes_; }

 private:
  template <typename T>
  std::span<const T> CopyItems(const T* items, size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    if (count == 0) return {};
    T* copy = static_cast<T*>(memory_->allocate(count * sizeof(T), alignof(T)));
    bytes_ += count * sizeof(T);
    std::uninitialized_copy_n(items, count, copy);
    return {copy, count};
  }

  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory_ =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
  size_t bytes_ = 0;
};

}  // namespace slurmlens
