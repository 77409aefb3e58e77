#include "slurm/json/value.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/units.h"

namespace slurmlens::slurm {

JsonValue JsonValue::operator[](const char* key) const {
  if (value_ == nullptr || !value_->is_object()) return {};
  const auto member = value_->find(key);
  return member == value_->end() ? JsonValue() : JsonValue(*member);
}

JsonValue::operator bool() const { return value_ != nullptr && !value_->is_null(); }

std::string_view JsonValue::Text() const {
  if (value_ == nullptr || !value_->is_string()) return {};
  return value_->get_ref<const std::string&>();
}

std::optional<bool> JsonValue::Boolean() const {
  if (value_ == nullptr || !value_->is_boolean()) return std::nullopt;
  return value_->get<bool>();
}

std::optional<uint32_t> JsonValue::Number() const {
  const auto is_true = [](JsonValue flag) { return flag && *flag.value_ == true; };
  const bool wrapped = is_true((*this)["set"]) && !is_true((*this)["infinite"]);
  const nlohmann::json* plain = wrapped ? (*this)["number"].value_ : value_;
  if (plain == nullptr || !plain->is_number()) return std::nullopt;
  // NO_VAL and INFINITE are the two largest values, or -2 and -1 where they are printed signed.
  const auto number = plain->get<double>();
  if (number < 0 || number >= UINT32_MAX - 1) return std::nullopt;
  return static_cast<uint32_t>(number);
}

std::optional<uint32_t> JsonValue::NonZero() const {
  const std::optional<uint32_t> number = Number();
  return number > 0U ? number : std::nullopt;
}

std::optional<uint64_t> JsonValue::Mebibytes() const {
  const std::optional<uint32_t> number = Number();
  return number ? std::optional(*number * kMiB) : std::nullopt;
}

std::optional<uint32_t> JsonValue::Minutes() const {
  const std::optional<uint32_t> number = Number();
  return number && *number <= UINT32_MAX / 60 ? std::optional(*number * 60) : std::nullopt;
}

std::vector<std::string_view> JsonValue::Words() const {
  std::vector<std::string_view> words = Split(Text(), ",");
  for (const JsonValue item : Items()) {
    if (!item.Text().empty()) words.push_back(item.Text());
  }
  return words;
}

std::vector<JsonValue> JsonValue::Items() const {
  std::vector<JsonValue> items;
  if (value_ == nullptr || !value_->is_structured()) return items;
  std::vector<std::pair<uint32_t, JsonValue>> numbered;
  for (auto item = value_->begin(); item != value_->end(); ++item) {
    if (value_->is_array()) {
      items.emplace_back(*item);
    } else if (const auto index = ParseNumber<uint32_t>(item.key())) {
      numbered.emplace_back(*index, JsonValue(*item));
    }
  }
  std::ranges::sort(numbered, {}, &std::pair<uint32_t, JsonValue>::first);
  for (const auto& entry : numbered) items.push_back(entry.second);
  return items;
}

std::optional<size_t> WithJson(std::string_view text, const std::function<void(JsonValue)>& use) {
  nlohmann::json value;
  try {
    value = nlohmann::json::parse(text.begin(), text.end());
  } catch (const nlohmann::json::parse_error& error) {
    return error.byte - 1;
  } catch (const nlohmann::json::out_of_range&) {  // A number such as 1e999, at no known offset.
    return 0;
  }
  use(JsonValue(value));
  return std::nullopt;
}

}  // namespace slurmlens::slurm
