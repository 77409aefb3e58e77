#pragma once

// Slurm's JSON values, in whichever shape a release gives them.

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/status.h"

namespace slurmlens::slurm {

// A view of a parsed value. Nothing here throws: what is missing or of another type is empty.
class JsonValue {
 public:
  JsonValue() = default;
  explicit JsonValue(const nlohmann::json& value) : value_(&value) {}

  JsonValue operator[](const char* key) const;
  // Whether it is there and not null.
  explicit operator bool() const;
  JsonValue Or(JsonValue other) const { return *this ? *this : other; }

  std::string_view Text() const;
  std::optional<bool> Boolean() const;
  // A plain number, or from 23.02 {set, infinite, number}. Nothing for Slurm's markers of an
  // unknown or unlimited value.
  std::optional<uint32_t> Number() const;
  // The same where 0 means that there is none.
  std::optional<uint32_t> NonZero() const;
  // A number of MiB, in bytes.
  std::optional<uint64_t> Mebibytes() const;
  // A number of minutes, in seconds.
  std::optional<uint32_t> Minutes() const;
  // A list of strings, or the pieces of one string with commas.
  std::vector<std::string_view> Words() const;
  // A list's items, or those of a map whose keys are "0", "1", ..., in that order.
  std::vector<JsonValue> Items() const;

 private:
  const nlohmann::json* value_ = nullptr;
};

// Calls `use` with the value of `text`, which is valid only during the call. If `text` is not
// JSON, it makes no call and returns the offset of the byte at fault.
std::optional<size_t> WithJson(std::string_view text, const std::function<void(JsonValue)>& use);

}  // namespace slurmlens::slurm
