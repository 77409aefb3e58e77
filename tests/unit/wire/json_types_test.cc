#include <set>

#include <fmt/core.h>
#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include "wire/every_type.h"
#include "wire/json.h"

namespace slurmlens::wire {
namespace {

std::string JsonOf(const std::string& type, const std::string& fields) {
  return ToJson(*test::SampleMessage(type, fields));
}

TEST(JsonTypes, TheSampleHasEveryTypeOfProto3) {
  const google::protobuf::Descriptor& every = *test::SampleMessage("Every")->GetDescriptor();
  std::set<int> types = {google::protobuf::FieldDescriptor::TYPE_GROUP};  // Only proto2 has it.
  for (int i = 0; i < every.field_count(); ++i) types.insert(every.field(i)->type());
  EXPECT_EQ(types.size(), size_t{google::protobuf::FieldDescriptor::MAX_TYPE});
}

TEST(JsonTypes, IntegersKeepTheirSignAndEveryDigit) {
  for (const auto& [field, number] : {std::pair<std::string, std::string>{"int32", "-2147483648"},
                                      {"sint32", "-2147483648"},
                                      {"sfixed32", "2147483647"},
                                      {"int64", "-9223372036854775808"},
                                      {"sint64", "9223372036854775807"},
                                      {"sfixed64", "-9223372036854775808"},
                                      {"uint32", "4294967295"},
                                      {"fixed32", "4294967295"},
                                      {"uint64", "18446744073709551615"},
                                      {"fixed64", "18446744073709551615"}}) {
    EXPECT_EQ(JsonOf("Every", fmt::format("{}: {}", field, number)),
              fmt::format(R"({{"{}":{}}})", field, number));
  }
}

TEST(JsonTypes, RealsAreAsShortAsTheirOwnWidthAllows) {
  EXPECT_EQ(JsonOf("Every", "float: 0.1 double: -2.2250738585072014e-308"),
            R"({"float":0.1,"double":-2.2250738585072014e-308})");
}

TEST(JsonTypes, NanAndTheInfinitiesAreStrings) {
  EXPECT_EQ(JsonOf("Every", "float: nan double: inf"), R"({"float":"NaN","double":"Infinity"})");
  EXPECT_EQ(JsonOf("Every", "float: -inf double: -nan"), R"({"float":"-Infinity","double":"NaN"})");
}

TEST(JsonTypes, AnEnumIsItsNameOrElseItsNumber) {
  EXPECT_EQ(JsonOf("Every", "phase: FAILED"), R"({"phase":"FAILED"})");
  EXPECT_EQ(JsonOf("Every", "phase: 7"), R"({"phase":7})");
}

TEST(JsonTypes, BytesArePaddedBase64) {
  EXPECT_EQ(JsonOf("Every", R"(bytes: "\xfb\xff\xfe\0")"), R"({"bytes":"+//+AA=="})");
}

TEST(JsonTypes, TimesSpanTheYears1To9999) {
  EXPECT_EQ(JsonOf("Every", "time {seconds: -62135596800}"), R"({"time":"0001-01-01T00:00:00Z"})");
  EXPECT_EQ(JsonOf("Every", "time {seconds: 253402300799 nanos: 999999999}"),
            R"({"time":"9999-12-31T23:59:59.999Z"})");
}

TEST(JsonTypes, ADurationHasItsDecimalsInThrees) {
  EXPECT_EQ(JsonOf("Every", "span {}"), R"({"span":"0s"})");
  EXPECT_EQ(JsonOf("Every", "span {seconds: 1000}"), R"({"span":"1000s"})");
  EXPECT_EQ(JsonOf("Every", "span {seconds: 1 nanos: 500000000}"), R"({"span":"1.500s"})");
  EXPECT_EQ(JsonOf("Every", "span {nanos: -1000}"), R"({"span":"-0.000001s"})");
  EXPECT_EQ(JsonOf("Every", "span {seconds: -2 nanos: -1}"), R"({"span":"-2.000000001s"})");
}

TEST(JsonTypes, ZerosArePresentUnlessTheFieldCanBeUnset) {
  EXPECT_EQ(JsonOf("Zeros", ""), R"({"number":0,"real":0,"bytes":"","phase":"UNKNOWN"})");
  EXPECT_EQ(JsonOf("Every", ""), "{}");
  EXPECT_EQ(JsonOf("Every", "uid: 0"), R"({"uid":0})");
}

constexpr char kListFields[] = R"(
    int32: [-1, 2] int64: [-3, 4] uint32: [5, 6] uint64: [7, 8] float: [0.5, inf]
    double: [nan, 1.5] bool: [true, false] string: ["a", ""] bytes: ["b", ""]
    phase: [RUNNING, UNKNOWN] time: [{}, {seconds: 1}] span: [{}, {seconds: -1}]
    child: [{}, {child {int64: 9}}])";

TEST(JsonTypes, EveryTypeCanRepeat) {
  EXPECT_EQ(JsonOf("Lists", kListFields),
            R"({"int32":[-1,2],"int64":[-3,4],"uint32":[5,6],"uint64":[7,8],)"
            R"("float":[0.5,"Infinity"],"double":["NaN",1.5],"bool":[true,false],)"
            R"("string":["a",""],"bytes":["Yg==",""],"phase":["RUNNING","UNKNOWN"],)"
            R"("time":["1970-01-01T00:00:00Z","1970-01-01T00:00:01Z"],"span":["0s","-1s"],)"
            R"("child":[{},{"child":{"int64":9}}]})");
}

TEST(JsonTypes, ProtobufsOwnParserReadsItBack) {
  const auto written = test::SampleMessage("Lists", kListFields);
  const auto read = test::SampleMessage("Lists");
  ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(ToJson(*written), read.get()).ok());
  EXPECT_EQ(read->DebugString(), written->DebugString());
}

TEST(JsonTypes, TheKeysOfAMapAreAlwaysStrings) {
  EXPECT_EQ(JsonOf("Maps", R"(by_name: [{key: "b" value: FAILED}, {key: "a\""}]
                              by_number: [{key: 2 value {bool: true}}, {key: -1 value {}}]
                              by_bool: [{key: true value {seconds: 3}}])"),
            R"({"by_name":{"a\"":"UNKNOWN","b":"FAILED"},)"
            R"("by_number":{"-1":{},"2":{"bool":true}},"by_bool":{"true":"3s"}})");
  EXPECT_EQ(JsonOf("Maps", ""), R"({"by_name":{},"by_number":{},"by_bool":{}})");
}

}  // namespace
}  // namespace slurmlens::wire
