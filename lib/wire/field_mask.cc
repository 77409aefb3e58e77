#include "wire/field_mask.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "base/text.h"
#include "base/utf8.h"
#include "wire/time_message.h"

namespace slurmlens::wire {
namespace {

// Job.members are jobs, so a path could go on without end.
constexpr size_t kMaxNamesInPath = 8;

bool HasFields(const google::protobuf::FieldDescriptor& field) {
  const google::protobuf::Descriptor* type = field.message_type();
  return type != nullptr && !field.is_map() && !IsTimestamp(*type) && !IsDuration(*type);
}

}  // namespace

absl::StatusOr<FieldMask> FieldMask::Parse(const google::protobuf::Descriptor& type,
                                           std::string_view paths) {
  FieldMask mask;
  for (const std::string_view path : Split(paths, ", ")) {
    if (Split(path, ".").size() > kMaxNamesInPath)
      return Invalid("fields: {} has over {} names", Quoted(path), kMaxNamesInPath);
    RETURN_IF_ERROR(mask.Add(type, path));
  }
  return mask;
}

FieldMask FieldMask::Around(const google::protobuf::Descriptor& type, int number, FieldMask inner) {
  FieldMask mask;
  if (inner.is_all()) return mask;
  for (int i = 0; i < type.field_count(); ++i) mask.named_.push_back({type.field(i), {}});
  mask.named_[type.FindFieldByNumber(number)->index()].inner = std::move(inner);
  return mask;
}

const FieldMask& FieldMask::Of(int number) const { return is_all() ? *this : Find(number)->inner; }

std::span<const FieldMask::Named> FieldMask::named() const { return named_; }

const FieldMask::Named* FieldMask::Find(int number) const {
  const auto found =
      std::ranges::find(named_, number, [](const Named& one) { return one.field->number(); });
  return found == named_.end() ? nullptr : &*found;
}

absl::Status FieldMask::Add(const google::protobuf::Descriptor& type, std::string_view path) {
  const auto [name, rest] = Cut(path, '.');
  const google::protobuf::FieldDescriptor* field = type.FindFieldByName(std::string(name));
  if (field == nullptr) return Invalid("fields: {} has no field {}", type.name(), Quoted(name));
  const bool was_named = Find(field->number()) != nullptr;
  auto place = std::ranges::lower_bound(named_, field->index(), {},
                                        [](const Named& one) { return one.field->index(); });
  if (!was_named) place = named_.insert(place, {field, {}});
  // A field that is named whole stays whole, wherever its parts are named too.
  const bool is_whole = name == path || (was_named && place->inner.is_all());
  if (name != path) {
    if (!HasFields(*field)) return Invalid("fields: {} has no field {}", name, Quoted(rest));
    RETURN_IF_ERROR(place->inner.Add(*field->message_type(), rest));
  }
  if (is_whole) place->inner = {};
  return absl::OkStatus();
}

void FieldMask::Trim(google::protobuf::Message& message) const {
  if (is_all()) return;
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> present;
  reflection.ListFields(message, &present);
  for (const google::protobuf::FieldDescriptor* field : present) {
    const Named* kept = Find(field->number());
    if (kept == nullptr) {
      reflection.ClearField(&message, field);
    } else if (kept->inner.is_all()) {
      continue;
    } else if (field->is_repeated()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i)
        kept->inner.Trim(*reflection.MutableRepeatedMessage(&message, field, i));
    } else {
      kept->inner.Trim(*reflection.MutableMessage(&message, field));
    }
  }
}

}  // namespace slurmlens::wire
