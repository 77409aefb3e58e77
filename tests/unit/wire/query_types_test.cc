#include <gtest/gtest.h>

#include "wire/every_type.h"
#include "wire/query.h"

namespace slurmlens::wire {
namespace {

// The message in Protobuf's text format, or the message of the INVALID_ARGUMENT.
std::string ReadSample(const std::string& type, const Parameters& parameters) {
  const auto request = test::SampleMessage(type);
  const absl::Status status = ReadParameters(parameters, *request);
  EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << status;
  if (!status.ok()) return MessageOf(status);
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  printer.SetUseShortRepeatedPrimitives(true);
  std::string text;
  printer.PrintToString(*request, &text);
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string ReadOne(const std::string& name, const std::string& value) {
  return ReadSample("Every", {{name, value}});
}

TEST(QueryTypes, AnIntegerTakesItsWholeRangeAndNoMore) {
  const struct {
    std::vector<std::string> fields;
    std::string below, min, max, above;
  } ranges[] = {
      {{"int32", "sint32", "sfixed32"}, "-2147483649", "-2147483648", "2147483647", "2147483648"},
      {{"uint32", "fixed32"}, "-1", "0", "4294967295", "4294967296"},
      {{"int64", "sint64", "sfixed64"},
       "-9223372036854775809",
       "-9223372036854775808",
       "9223372036854775807",
       "9223372036854775808"},
      {{"uint64", "fixed64"}, "-1", "0", "18446744073709551615", "18446744073709551616"}};
  for (const auto& range : ranges) {
    for (const std::string& field : range.fields) {
      for (const std::string& good : {range.min, range.max})
        EXPECT_EQ(ReadOne(field, good), fmt::format("{}: {}", field, good));
      for (const std::string& bad : {range.below, range.above}) {
        EXPECT_EQ(ReadOne(field, bad), fmt::format("{}: '{}' is not a whole number from {} to {}",
                                                   field, bad, range.min, range.max));
      }
    }
  }
}

TEST(QueryTypes, RealsTakeNanAndTheInfinitiesButDoNotOverflow) {
  EXPECT_EQ(ReadOne("float", "-0.25"), "float: -0.25");
  EXPECT_EQ(ReadOne("float", "NaN"), "float: nan");
  EXPECT_EQ(ReadOne("double", "Infinity"), "double: inf");
  EXPECT_EQ(ReadOne("double", "-Infinity"), "double: -inf");
  EXPECT_EQ(ReadOne("double", "1e39"), "double: 1e+39");
  EXPECT_EQ(ReadOne("float", "1e39"), "float: '1e39' is out of range");
  EXPECT_EQ(ReadOne("double", "1.5s"), "double: '1.5s' is not a number");
  EXPECT_EQ(ReadOne("double", ""), "double: '' is not a number");
}

TEST(QueryTypes, AnEnumIsANameInAnyCase) {
  EXPECT_EQ(ReadOne("phase", "FAILED"), "phase: FAILED");
  EXPECT_EQ(ReadOne("phase", "running"), "phase: RUNNING");
  EXPECT_EQ(ReadOne("phase", "1"), "phase: '1' is not one of UNKNOWN, RUNNING, FAILED");
}

TEST(QueryTypes, BytesAreBase64InEitherAlphabet) {
  EXPECT_EQ(ReadOne("bytes", "+//+AA=="), R"(bytes: "\373\377\376\000")");
  EXPECT_EQ(ReadOne("bytes", "-__-AA"), R"(bytes: "\373\377\376\000")");
  EXPECT_EQ(ReadOne("bytes", "a!"), "bytes: 'a!' is not base64");
}

TEST(QueryTypes, ATimeIsRfc3339WithAnyOffset) {
  EXPECT_EQ(ReadOne("time", "2023-11-14T22:13:20Z"), "time { seconds: 1700000000 }");
  EXPECT_EQ(ReadOne("time", "2023-11-14T23:43:20.000000007+01:30"),
            "time { seconds: 1700000000 nanos: 7 }");
  EXPECT_EQ(ReadOne("time", "1969-12-31T23:59:59.75Z"), "time { seconds: -1 nanos: 750000000 }");
  EXPECT_EQ(ReadOne("time", "0000-12-31T23:59:59Z"),
            "time: '0000-12-31T23:59:59Z' is not in the years 1 to 9999");
}

TEST(QueryTypes, OtherSpellingsOfATimeAreRefused) {
  for (const char* text : {"", "1700000000", "2023-11-14", "2023-11-14T22:13:20",
                           "2023-02-30T00:00:00Z", "23-11-14T22:13:20Z", "infinite-future"}) {
    EXPECT_EQ(
        ReadOne("time", text),
        fmt::format("time: '{}' is not an RFC 3339 time, such as 2025-01-31T12:00:00Z", text));
  }
  EXPECT_TRUE(ReadOne("time", std::string("2023-11-14T22:13:20Z") + '\0').starts_with("time: '"));
}

TEST(QueryTypes, APlusThatBecameASpaceIsPointedOut) {
  EXPECT_EQ(ReadOne("bytes", " // AA=="), "bytes: ' // AA==' is not base64; write + as %2B");
  EXPECT_TRUE(ReadOne("time", "2023-11-14T23:13:20 01:00").ends_with("; write + as %2B"));
}

TEST(QueryTypes, ADurationNeedsAUnit) {
  EXPECT_EQ(ReadOne("span", "1h30m"), "span { seconds: 5400 }");
  EXPECT_EQ(ReadOne("span", "-1.5s"), "span { seconds: -1 nanos: -500000000 }");
  EXPECT_EQ(ReadOne("span", "90"), "span: '90' is not a duration, such as 1.5s or 2h");
  EXPECT_EQ(ReadOne("span", "315576000001s"), "span: '315576000001s' is longer than 10,000 years");
  EXPECT_EQ(ReadOne("span", "-inf"), "span: '-inf' is longer than 10,000 years");
}

TEST(QueryTypes, EveryTypeCanRepeat) {
  EXPECT_EQ(ReadSample("Lists", {{"int32", "-1,2"},
                                 {"int64", "-3,4"},
                                 {"uint32", "5,6"},
                                 {"uint64", "7,8"},
                                 {"float", "0.5,1"},
                                 {"double", "1.5,NaN"},
                                 {"bool", "true,0"},
                                 {"string", "a,b"},
                                 {"bytes", "Yw,ZA"},
                                 {"phase", "running"},
                                 {"phase", "failed"},
                                 {"time", "1970-01-01T00:00:01Z,1970-01-01T00:00:02Z"},
                                 {"span", "3s,4s"}}),
            "int32: [-1, 2] int64: [-3, 4] uint32: [5, 6] uint64: [7, 8] float: [0.5, 1] "
            R"(double: [1.5, nan] bool: [true, false] string: "a" string: "b" bytes: "c" )"
            R"(bytes: "d" phase: [RUNNING, FAILED] time { seconds: 1 } time { seconds: 2 } )"
            "span { seconds: 3 } span { seconds: 4 }");
}

TEST(QueryTypes, TheBadItemOfAListIsQuoted) {
  EXPECT_EQ(ReadSample("Lists", {{"bool", "true,perhaps"}}),
            "bool: 'perhaps' is not true or false");
}

TEST(QueryTypes, MessagesAndMapsAreNotParameters) {
  EXPECT_EQ(ReadOne("child", "{}"), "child: a message cannot be given in a query");
  EXPECT_EQ(ReadSample("Maps", {{"by_name", "a"}}), "by_name: a map cannot be given in a query");
  EXPECT_EQ(ReadSample("Maps", {{"x", ""}}), "unknown parameter 'x'; this route takes none");
}

TEST(QueryTypes, AOneofTakesOneMember) {
  EXPECT_EQ(ReadSample("Every", {{"user", "ana"}, {"uid", "7"}}), "uid cannot be given with user");
  EXPECT_EQ(ReadSample("Every", {{"int32", "1"}, {"uid", "7"}}), "int32: 1 uid: 7");
}

}  // namespace
}  // namespace slurmlens::wire
