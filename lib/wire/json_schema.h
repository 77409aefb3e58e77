#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <nlohmann/json.hpp>

namespace slurmlens::wire {

using Json = nlohmann::ordered_json;

// The comment above a part of a .proto file, as one line.
std::string CommentOn(const auto& part) {
  google::protobuf::SourceLocation location;
  if (!part.GetSourceLocation(&location)) return "";
  std::string text = location.leading_comments;
  std::erase(text, '\n');  // Each line begins with a space.
  return text.erase(0, text.find_first_not_of(' '));
}

// Makes the JSON schemas of an OpenAPI document, and collects the messages and enums that they
// refer to as its components.
class JsonSchemas {
 public:
  // The names of components leave out `package`, so they are like "Job" or "Job.Step".
  explicit JsonSchemas(std::string package) : package_(std::move(package)) {}

  // A reference to `message` as ToJson writes it.
  Json ForMessage(const google::protobuf::Descriptor& message);

  // `field` as ToJson writes it. ReadParameters takes the same spellings.
  Json ForField(const google::protobuf::FieldDescriptor& field);

  // Adds a component that no .proto file has, and returns a reference to it.
  Json Add(const std::string& name, Json schema);

  // All that the schemas so far refer to, by name.
  const std::map<std::string, Json>& components() const { return components_; }

 private:
  Json ForValue(const google::protobuf::FieldDescriptor& field);
  Json ForEnum(const google::protobuf::EnumDescriptor& type);
  std::string ComponentName(std::string_view full_name) const;

  std::string package_;
  std::map<std::string, Json> components_;
};

}  // namespace slurmlens::wire
