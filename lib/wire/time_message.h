#pragma once

// google.protobuf.Timestamp and Duration by reflection, because a dynamic message of either type is
// not of the generated class.

#include <cstdint>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

namespace slurmlens::wire {

// The two fields that both types have, in their order.
struct TimeParts {
  int64_t seconds = 0;
  int32_t nanos = 0;
};

inline bool IsTimestamp(const google::protobuf::Descriptor& type) {
  return type.well_known_type() == google::protobuf::Descriptor::WELLKNOWNTYPE_TIMESTAMP;
}

inline bool IsDuration(const google::protobuf::Descriptor& type) {
  return type.well_known_type() == google::protobuf::Descriptor::WELLKNOWNTYPE_DURATION;
}

// In these two, `time` must be a Timestamp or a Duration.
inline TimeParts GetTimeParts(const google::protobuf::Message& time) {
  const google::protobuf::Descriptor& type = *time.GetDescriptor();
  const google::protobuf::Reflection& fields = *time.GetReflection();
  return {fields.GetInt64(time, type.field(0)), fields.GetInt32(time, type.field(1))};
}

inline void SetTimeParts(TimeParts parts, google::protobuf::Message& time) {
  const google::protobuf::Descriptor& type = *time.GetDescriptor();
  time.GetReflection()->SetInt64(&time, type.field(0), parts.seconds);
  time.GetReflection()->SetInt32(&time, type.field(1), parts.nanos);
}

}  // namespace slurmlens::wire
