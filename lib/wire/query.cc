#include "wire/query.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status Set(Message& request, const FieldDescriptor* field, const std::string& value) {
  const google::protobuf::Reflection& fields = *request.GetReflection();
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_BOOL) {
    const bool yes = EqualsIgnoringCase(value, "true") || value == "1";
    if (!yes && !EqualsIgnoringCase(value, "false") && value != "0") {
      return Invalid("{} is not true or false", Quoted(value));
    }
    fields.SetBool(&request, field, yes);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_UINT32) {
    const auto number = ParseNumber<uint32_t>(value);
    if (!number) return Invalid("{} is not a whole number from 0 to {}", Quoted(value), UINT32_MAX);
    fields.SetUInt32(&request, field, *number);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE) {
    const auto number = ParseNumber<double>(value);
    if (!number) return Invalid("{} is not a number", Quoted(value));
    fields.SetDouble(&request, field, *number);
  } else if (!IsValidUtf8(value)) {
    return Invalid("{} is not UTF-8", Quoted(value));
  } else if (field->is_repeated()) {
    for (std::string& item : SplitCopy(value, ","))
      fields.AddString(&request, field, std::move(item));
  } else {
    fields.SetString(&request, field, value);
  }
  return absl::OkStatus();
}

absl::Status Unknown(const std::string& name, const google::protobuf::Descriptor& type) {
  std::vector<std::string> known(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) known[i] = type.field(i)->name();
  return Invalid("unknown parameter {}; this route takes {}", Quoted(name),
                 known.empty() ? "none" : Join(known, ", "));
}

}  // namespace

absl::Status ReadParameters(const Parameters& parameters, Message& request) {
  std::vector<const FieldDescriptor*> given;
  for (const auto& [name, value] : parameters) {
    const FieldDescriptor* field = request.GetDescriptor()->FindFieldByName(name);
    if (field == nullptr || field->name() != name) return Unknown(name, *request.GetDescriptor());
    if (!field->is_repeated() && Contains(given, field)) return Invalid("{} is given twice", name);
    given.push_back(field);
    RETURN_IF_ERROR(Annotate(name, Set(request, field, value)));
  }
  return absl::OkStatus();
}

}  // namespace slurmlens::wire
