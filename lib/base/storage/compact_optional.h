#pragma once

#include <array>
#include <compare>
#include <concepts>
#include <cstring>
#include <optional>

namespace slurmlens {

// A std::optional of a number, without the padding: one byte more than the number. With
// kZeroIsNone it has no such byte, and 0 means no value. It converts to and from std::optional,
// and compares as that does.
template <std::unsigned_integral T, bool kZeroIsNone = false>
class CompactOptional {
 public:
  constexpr CompactOptional() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  CompactOptional(T value) {
    std::memcpy(bytes_.data(), &value, sizeof(T));
    if constexpr (!kZeroIsNone) bytes_.back() = 1;
  }
  CompactOptional(std::optional<T> value) {
    if (value) *this = CompactOptional(*value);
  }
  operator std::optional<T>() const { return get(); }
  // NOLINTEND(google-explicit-constructor)

  std::optional<T> get() const { return has_value() ? std::optional(**this) : std::nullopt; }
  bool has_value() const { return kZeroIsNone ? **this != 0 : bytes_.back() != 0; }
  explicit operator bool() const { return has_value(); }
  T operator*() const {
    T value;
    std::memcpy(&value, bytes_.data(), sizeof(T));
    return value;
  }
  T value_or(T other) const { return has_value() ? **this : other; }
  void reset() { bytes_ = {}; }

  bool operator==(const CompactOptional&) const = default;
  bool operator==(const std::optional<T>& other) const { return get() == other; }
  bool operator==(std::nullopt_t) const { return !has_value(); }
  bool operator==(std::integral auto other) const { return get() == other; }
  auto operator<=>(const CompactOptional& other) const { return get() <=> other.get(); }
  auto operator<=>(const std::optional<T>& other) const { return get() <=> other; }
  auto operator<=>(std::integral auto other) const { return get() <=> other; }

 private:
  std::array<unsigned char, sizeof(T) + (kZeroIsNone ? 0 : 1)> bytes_{};
};

}  // namespace slurmlens
