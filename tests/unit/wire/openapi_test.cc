#include "wire/openapi.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "wire/every_type.h"

namespace slurmlens::wire {
namespace {

nlohmann::json SampleDocument() {
  const HttpRoute routes[] = {{"Echo", "/echo/{int64}"}, {"Watch", "/watch"}};
  return nlohmann::json::parse(
      OpenApiDocument(test::EveryTypeFiles().SerializeAsString(), "sample.Samples", routes, "1.2"));
}

nlohmann::json Component(const std::string& name) {
  return SampleDocument().at("components").at("schemas").at(name);
}

// Without its description.
nlohmann::json Property(const std::string& message, const std::string& field) {
  nlohmann::json schema = Component(message).at("properties").at(field);
  schema.erase("description");
  return schema;
}

TEST(OpenApi, EachTypeHasItsSchema) {
  const std::pair<std::vector<std::string>, nlohmann::json> rows[] = {
      {{"int32", "sint32", "sfixed32"}, R"({"type":"integer","format":"int32"})"_json},
      {{"int64", "sint64", "sfixed64"}, R"({"type":"integer","format":"int64"})"_json},
      {{"uint32", "fixed32"},
       R"({"type":"integer","format":"int64","minimum":0,"maximum":4294967295})"_json},
      {{"uint64", "fixed64"}, R"({"type":"integer","format":"int64","minimum":0})"_json},
      {{"float"}, R"({"type":"number","format":"float"})"_json},
      {{"double"}, R"({"type":"number","format":"double"})"_json},
      {{"bool"}, R"({"type":"boolean"})"_json},
      {{"string"}, R"({"type":"string"})"_json},
      {{"bytes"}, R"({"type":"string","contentEncoding":"base64"})"_json},
      {{"phase"}, R"({"$ref":"#/components/schemas/Phase"})"_json},
      {{"time"}, R"({"type":"string","format":"date-time"})"_json},
      {{"span"}, R"({"type":"string","pattern":"^-?[0-9]+(\\.[0-9]+)?s$"})"_json},
      {{"child"}, R"({"$ref":"#/components/schemas/Every"})"_json}};
  for (const auto& [fields, schema] : rows) {
    for (const std::string& field : fields) EXPECT_EQ(Property("Every", field), schema) << field;
  }
}

TEST(OpenApi, AnEnumListsItsNames) {
  EXPECT_EQ(Component("Phase"), R"({"type": "string", "description": "How a job is doing.",
                                    "enum": ["UNKNOWN", "RUNNING", "FAILED"]})"_json);
}

TEST(OpenApi, AMapIsAnObjectThatIsAlwaysPresent) {
  EXPECT_EQ(Property("Maps", "by_name"), R"({"type": "object",
      "additionalProperties": {"$ref": "#/components/schemas/Phase"}})"_json);
  EXPECT_EQ(Property("Maps", "by_number").at("propertyNames"), R"({"pattern":"^-?[0-9]+$"})"_json);
  EXPECT_EQ(Property("Maps", "by_bool").at("propertyNames"), R"({"enum":["false","true"]})"_json);
  EXPECT_EQ(Component("Maps").at("required"), R"(["by_name","by_number","by_bool"])"_json);
  EXPECT_EQ(Component("Every").at("required"), nlohmann::json::array());
}

TEST(OpenApi, ANestedMessageDoesNotReplaceAnotherOfItsName) {
  EXPECT_EQ(Property("Every", "error").at("$ref"), "#/components/schemas/Every.Error");
  EXPECT_EQ(Component("Every.Error").at("required"), R"(["line"])"_json);
  EXPECT_EQ(Component("Error").at("required"), R"(["message"])"_json);
}

TEST(OpenApi, ParametersAreTheFieldsThatAQueryCanSet) {
  const nlohmann::json paths = SampleDocument().at("paths");
  const nlohmann::json& lists = paths.at("/watch").at("get").at("parameters");
  ASSERT_EQ(lists.size(), 12U);  // All but `child`.
  EXPECT_EQ(lists[10], R"({"name": "time", "in": "query", "required": false, "description": "",
      "schema": {"type": "array", "items": {"type": "string", "format": "date-time"}}})"_json);
  EXPECT_EQ(paths.at("/echo/{int64}").at("get").at("parameters").at(1),
            R"({"name": "int64", "in": "path", "required": true, "description": "",
                "schema": {"type": "integer", "format": "int64"}})"_json);
}

TEST(OpenApi, ACommentMayHoldQuotes) {
  EXPECT_EQ(SampleDocument().at("info").at("description"), R"(Says "hello".)");
}

}  // namespace
}  // namespace slurmlens::wire
