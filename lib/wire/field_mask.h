#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace google::protobuf {
class Descriptor;
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace slurmlens::wire {

// Some of a message's fields, or by default all. Unlike protobuf's own, it reaches into lists.
class FieldMask {
 public:
  struct Named;

  // From "id,gpu_usage.unused_gpus". Fails with INVALID_ARGUMENT, and names what `type` lacks.
  static absl::StatusOr<FieldMask> Parse(const google::protobuf::Descriptor& type,
                                         std::string_view paths);
  // All the fields of `type`, but of the one with this number only `inner`.
  static FieldMask Around(const google::protobuf::Descriptor& type, int number, FieldMask inner);

  bool is_all() const { return named_.empty(); }
  bool Has(int number) const { return is_all() || Find(number) != nullptr; }
  // Of a field that it has.
  const FieldMask& Of(int number) const;
  // In the order of the schema.
  std::span<const Named> named() const;

  // Clears the other fields.
  void Trim(google::protobuf::Message& message) const;

 private:
  const Named* Find(int number) const;
  absl::Status Add(const google::protobuf::Descriptor& type, std::string_view path);

  std::vector<Named> named_;
};

struct FieldMask::Named {
  const google::protobuf::FieldDescriptor* field;
  FieldMask inner;
};

}  // namespace slurmlens::wire
