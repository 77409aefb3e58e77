#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "call/context.h"
#include "wire/field_mask.h"

namespace slurmlens::api {

using Message = google::protobuf::Message;

inline constexpr std::string_view kServiceName = "slurmlens.v1.Slurmlens";

struct Reply {
  std::unique_ptr<Message> message;
  wire::FieldMask fields;  // Those that were asked for. JSON must not show the others as zero.
};

// One API method, as both transports see it.
struct Method {
  std::string_view name;
  std::string_view route;            // "/v1/nodes/{name}": the braces name a field of the request.
  const Message* request = nullptr;  // An empty one.
  // Never blocks. It is run again for as long as it returns NotYet.
  Outcome<Reply> (*answer)(const Context&, const Message&) = nullptr;
  // Whether `answer` takes mere microseconds, whatever the size of the cluster. Null means no.
  bool (*is_quick)(const Context&, const Message&) = nullptr;
  bool is_stream = false;
  // Of a stream that a request's `after` resumes: the value that does so after this message.
  const std::string& (*cursor_of)(const Message&) = nullptr;
};

// A route that is a special case of another comes before it.
std::span<const Method> Methods();

}  // namespace slurmlens::api
