#pragma once

// The messages of every_type.proto. No code is generated for them: they are built at run time.

#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/text_format.h>

namespace slurmlens::test {

inline google::protobuf::FileDescriptorSet EveryTypeFiles() {
  google::protobuf::FileDescriptorSet files;
  std::ifstream schema(EVERY_TYPE_SCHEMA, std::ios::binary);
  if (!files.ParseFromIstream(&schema)) throw std::runtime_error("cannot read " EVERY_TYPE_SCHEMA);
  return files;
}

// A message of `type`, such as "Every", with `fields` in Protobuf's text format.
inline std::unique_ptr<google::protobuf::Message> SampleMessage(const std::string& type,
                                                                const std::string& fields = "") {
  static google::protobuf::DescriptorPool pool;
  static google::protobuf::DynamicMessageFactory factory;
  if (pool.FindFileByName("every_type.proto") == nullptr) {
    const google::protobuf::FileDescriptorSet files = EveryTypeFiles();
    for (const auto& file : files.file()) pool.BuildFile(file);
  }
  std::unique_ptr<google::protobuf::Message> message(
      factory.GetPrototype(pool.FindMessageTypeByName("sample." + type))->New());
  if (!google::protobuf::TextFormat::ParseFromString(fields, message.get()))
    throw std::runtime_error("bad text format: " + fields);
  return message;
}

}  // namespace slurmlens::test
