#include "exporters/reply.h"

#include <gmock/gmock.h>

#include "support/status.h"

namespace slurmlens::exporters {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;

std::string Reply(std::string_view series) {
  return fmt::format(R"({{"status":"success","data":{{"resultType":"vector","result":[{}]}}}})",
                     series);
}

std::string Series(std::string_view labels, std::string_view value = "0") {
  return fmt::format(R"({{"metric":{{{}}},"value":[1000.5,"{}"]}})", labels, value);
}

std::string FailureOf(std::string_view json) { return MessageOf(ParseReply(json).status()); }

TEST(PrometheusReply, ASeriesHasAGpusFigures) {
  const GpuMeasurements read = Must(ParseReply(Reply(Series(
      R"("at":"N1.Example.org","gpu":"2","peak":"1","latest":"0.25","memory":"3")", "0.5"))));
  const GpuSample& sample = read.hosts.at({"n1.example.org"}).by_index.at(2);
  EXPECT_EQ(std::tuple(sample.mean, sample.peak, sample.latest), std::tuple(0.5F, 1.0F, 0.25F));
  EXPECT_EQ(sample.memory_bytes, 3 * kMiB);
  EXPECT_TRUE(sample.is_known());
  EXPECT_FALSE(read.hosts.at({"n1.example.org"}).by_index[0].is_known());
  EXPECT_EQ(read.time, WallTime(std::chrono::milliseconds(1'000'500)));
}

TEST(PrometheusReply, AHostLosesItsPort) {
  const std::pair<const char*, const char*> cases[] = {{"n1:9400", "n1"},
                                                       {"[fd00::1]:9400", "fd00::1"},
                                                       {"fd00::1", "fd00::1"},
                                                       {"10.0.0.1:1", "10.0.0.1"}};
  for (const auto& [label, host] : cases) {
    const std::string series = Series(fmt::format(R"("at":"{}","gpu":"0")", label));
    EXPECT_TRUE(Must(ParseReply(Reply(series))).hosts.contains({host})) << host;
  }
}

TEST(PrometheusReply, ASecondSeriesShowsUseEvenIfItCoversLessThanTheWindow) {
  const GpuMeasurements read =
      Must(ParseReply(Reply(Series(R"("at":"n1","gpu":"0","peak":"0","latest":"0")") + "," +
                            Series(R"("at":"n1","gpu":"0")", "0.75"))));
  EXPECT_EQ(read.hosts.at({"n1"}).by_index[0].peak, 0.75F);
}

TEST(PrometheusReply, AnUnreadableSeriesIsSkippedAndLeavesItsGpuUnknown) {
  const std::string idle = Series(R"("at":"n1","gpu":"0","peak":"0","latest":"0")");
  for (const char* value : {"NaN", "+Inf", "-1", "93", "busy", ""}) {
    const GpuMeasurements read =
        Must(ParseReply(Reply(idle + "," + Series(R"("at":"n1","gpu":"0")", value))));
    EXPECT_EQ(read.skipped.count, 1) << value;
    EXPECT_FALSE(read.hosts.at({"n1"}).by_index[0].is_known()) << value;
  }
}

TEST(PrometheusReply, ItFailsWithTheCauseIfNoSeriesIsReadable) {
  EXPECT_THAT(FailureOf(Reply(Series(R"("gpu":"0")"))), HasSubstr("none of the labels node"));
  EXPECT_THAT(FailureOf(Reply(Series(R"("at":"n1")"))), HasSubstr("none of the labels gpu"));
  EXPECT_THAT(FailureOf(Reply(Series(R"("at":"n1","gpu":"4000000000")"))),
              HasSubstr("not an index"));
  EXPECT_THAT(FailureOf(Reply(R"({"metric":{"at":"n1","gpu":"0"}})")), HasSubstr("no time"));
}

TEST(PrometheusReply, AnotherDocumentIsNoEmptyAnswer) {
  EXPECT_TRUE(Must(ParseReply(Reply(""))).hosts.empty());
  for (const char* json :
       {"", "{}", "[]", "null", R"({"status":"success"})",
        R"({"status":"success","data":{"resultType":"vector","result":{}}})",
        R"({"status":"success","data":{"resultType":"scalar","result":[1,"1"]}})"})
    EXPECT_TRUE(absl::IsDataLoss(ParseReply(json).status())) << json;
  EXPECT_THAT(FailureOf(R"({"status":"error","error":"a\nb"})"), HasSubstr("a\\nb"));
}

TEST(PrometheusReply, ItsWarningsAreKeptAsText) {
  const auto read = Must(ParseReply(
      R"({"warnings":["a\u001b"],"data":{"result":[],"resultType":"vector"},"status":"success"})"));
  EXPECT_THAT(read.warnings, ElementsAre("a\\x1b"));
}

}  // namespace
}  // namespace slurmlens::exporters
