#pragma once

// Text, lists and shared values for records of which there are very many. Each handle takes four
// bytes, is made by a CompactArena, and is valid for as long as that is.

#include <compare>
#include <string_view>
#include <type_traits>
#include <vector>

#include <fmt/format.h>

#include "base/storage/compact_bytes.h"

namespace slurmlens {

// Reads as a std::string_view, and converts to one.
class CompactText {
 public:
  CompactText() = default;
  explicit CompactText(CompactBytes bytes) : bytes_(bytes) {}

  std::string_view view() const { return bytes_.get(); }
  operator std::string_view() const { return view(); }  // NOLINT(google-explicit-constructor)

  bool empty() const { return bytes_.empty(); }
  size_t size() const { return view().size(); }
  const char* data() const { return view().data(); }
  const char* begin() const { return data(); }
  const char* end() const { return data() + size(); }
  bool starts_with(auto start) const { return view().starts_with(start); }
  bool ends_with(auto end) const { return view().ends_with(end); }

  bool operator==(CompactText other) const { return view() == other.view(); }
  bool operator==(std::string_view other) const { return view() == other; }
  auto operator<=>(CompactText other) const { return view() <=> other.view(); }
  auto operator<=>(std::string_view other) const { return view() <=> other; }

 private:
  CompactBytes bytes_;
};

// Reads as a std::span<const T>, and converts to one.
template <typename T>
class CompactList {
 public:
  CompactList() = default;
  explicit CompactList(CompactBytes bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }
  size_t size() const { return bytes_.get().size() / sizeof(T); }
  const T* data() const { return reinterpret_cast<const T*>(bytes_.get().data()); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size(); }
  const T& operator[](size_t i) const { return data()[i]; }

 private:
  CompactBytes bytes_;
};

// Reads as a const T* that is never null: by default it points to a default T.
template <typename T>
class CompactPtr {
 public:
  CompactPtr() = default;
  explicit CompactPtr(CompactBytes bytes) : bytes_(bytes) {}

  const T& operator*() const {
    return bytes_.empty() ? kDefault : *reinterpret_cast<const T*>(bytes_.get().data());
  }
  const T* operator->() const { return &**this; }

 private:
  static constexpr T kDefault{};

  CompactBytes bytes_;
};

// Not thread-safe while it is being filled.
class CompactArena {
 public:
  CompactText Copy(std::string_view text) { return CompactText(blocks_.Copy(text, 1)); }

  template <typename T>
  CompactList<T> Copy(const std::vector<T>& items) {
    return CompactList<T>(CopyItems(items.data(), items.size()));
  }

  template <typename T>
  CompactPtr<T> CopyValue(const T& value) {
    return CompactPtr<T>(CopyItems(&value, 1));
  }

  // Points `shared` to a copy of its value, and returns that copy to be changed.
  template <typename T>
  T& Edit(CompactPtr<T>& shared) {
    shared = CopyValue(*shared);
    return const_cast<T&>(*shared);
  }

  // How much has been copied in.
  size_t bytes() const { return blocks_.bytes(); }

 private:
  friend class Interner;

  template <typename T>
  CompactBytes CopyItems(const T* items, size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= CompactBlocks::kMaxAlignment);
    return blocks_.Copy({reinterpret_cast<const char*>(items), count * sizeof(T)}, alignof(T));
  }

  CompactBlocks blocks_;
};

}  // namespace slurmlens

template <>
struct fmt::formatter<slurmlens::CompactText> : fmt::formatter<fmt::string_view> {
  auto format(slurmlens::CompactText text, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(text.view(), context);
  }
};
