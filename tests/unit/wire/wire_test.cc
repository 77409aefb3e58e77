#include <gtest/gtest.h>

#include "slurmlens/v1/slurmlens.pb.h"
#include "wire/json.h"
#include "wire/query.h"

namespace slurmlens::wire {
namespace {

TEST(Json, ZerosArePresentAndWideIntegersAreNumbers) {
  v1::JobCounts counts;
  counts.set_pending(UINT64_MAX);
  EXPECT_EQ(ToJson(counts), R"({"running":0,"pending":18446744073709551615,"suspended":0})");
}

TEST(Json, AnUnknownValueIsAbsentAndAKnownZeroIsNot) {
  v1::Partition partition;
  EXPECT_EQ(ToJson(partition), R"({"name":"","gpu_models":[],"node_count":0,"usable_gpus":0})");
  partition.set_hidden(false);
  partition.set_pending_gpus(0);
  EXPECT_EQ(
      ToJson(partition),
      R"({"name":"","hidden":false,"gpu_models":[],"pending_gpus":0,"node_count":0,"usable_gpus":0})");
}

TEST(Json, ListsAndNestedMessages) {
  v1::Snapshot snapshot;
  snapshot.set_stale(true);
  snapshot.add_warnings()->set_code("{");
  snapshot.add_warnings()->set_message("b");
  EXPECT_EQ(ToJson(snapshot),
            R"({"stale":true,"warnings":[{"code":"{","message":""},{"code":"","message":"b"}]})");
  v1::GpuModel model;
  model.add_requestable(1);
  model.add_requestable(2);
  EXPECT_EQ(ToJson(model),
            R"({"model":"","requestable":[1,2],"max_idle_on_node":0,"idle_in_groups":0})");
}

TEST(Json, TimesAreRfc3339ToTheMillisecond) {
  google::protobuf::Timestamp time;
  time.set_seconds(1700000000);
  EXPECT_EQ(ToJson(time), R"("2023-11-14T22:13:20Z")");
  time.set_nanos(7000000);
  EXPECT_EQ(ToJson(time), R"("2023-11-14T22:13:20.007Z")");
}

TEST(Json, AMapIsAnObjectWithSortedKeys) {
  v1::Job job;
  job.mutable_member_counts()->insert({{"RUNNING", 2}, {"FAILED", 1}, {"PENDING", 8}});
  const std::string json = ToJson(job);
  EXPECT_NE(json.find(R"("member_counts":{"FAILED":1,"PENDING":8,"RUNNING":2})"), json.npos)
      << json;
}

std::string JsonString(std::string_view text) {
  std::string json;
  AppendJsonString(text, json);
  return json;
}

TEST(Json, QuotesAndControlCharactersAreEscapedAndOtherTextIsNot) {
  EXPECT_EQ(JsonString(R"(a"b\c)"), R"("a\"b\\c")");
  EXPECT_EQ(JsonString(std::string("\0\n\x1b\x7f", 4)), R"("\u0000\u000a\u001b\u007f")");
  EXPECT_EQ(JsonString("a\xc2\x9bz"), R"("a\u009bz")");
  EXPECT_EQ(JsonString("£5 größe 学"), R"("£5 größe 学")");
}

// The request as JSON, or the message of the INVALID_ARGUMENT.
template <typename Request>
std::string Read(const Parameters& parameters) {
  Request request;
  const absl::Status status = ReadParameters(parameters, request);
  EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << status;
  return status.ok() ? ToJson(request) : MessageOf(status);
}

TEST(Query, SetsFieldsByName) {
  EXPECT_EQ(
      Read<v1::ListNodesRequest>(
          {{"page_size", "4294967295"}, {"partition", "a,b"}, {"available", "0"}}),
      R"({"partition":"a,b","gpu_model":"","available":false,"page_size":4294967295,)"
      R"("page_token":"","user":"","names":"","q":"","order":"","min_idle_gpus":0,"fields":"",)"
      R"("status":[],"reason":"","gpu_state":""})");
}

TEST(Query, BooleansAreWordsInAnyCaseOrDigits) {
  for (const auto& [text, value] :
       {std::pair{"true", true}, {"True", true}, {"1", true}, {"FALSE", false}}) {
    v1::ListNodesRequest request;
    EXPECT_TRUE(ReadParameters({{"available", text}}, request).ok()) << text;
    EXPECT_EQ(request.available(), value) << text;
  }
}

TEST(Query, ARepeatedFieldTakesCommasAndRepeats) {
  v1::ListJobsRequest request;
  ASSERT_TRUE(ReadParameters({{"state", "PENDING,RUNNING"}, {"state", "FAILED"}}, request).ok());
  EXPECT_EQ(std::vector<std::string>(request.state().begin(), request.state().end()),
            (std::vector<std::string>{"PENDING", "RUNNING", "FAILED"}));
}

TEST(Query, ABadValueIsNamed) {
  const Parameters bad = {{"available", "perhaps"}, {"available", ""}, {"page_size", "-1"},
                          {"page_size", "1.5"},     {"page_size", ""}, {"page_size", "4294967296"},
                          {"partition", "\xff"}};
  for (const auto& parameter : bad) {
    const std::string message = Read<v1::ListNodesRequest>({parameter});
    EXPECT_TRUE(message.starts_with(parameter.first + ": ")) << message;
  }
}

TEST(Query, ASingleFieldCannotBeGivenTwice) {
  EXPECT_EQ(Read<v1::ListJobsRequest>({{"user", "ana"}, {"user", "ben"}}), "user is given twice");
}

TEST(Query, AnUnknownParameterIsAnsweredWithTheKnownOnes) {
  EXPECT_EQ(
      Read<v1::ListPartitionsRequest>({{"pageSize", "1"}}),
      R"(unknown parameter 'pageSize'; this route takes page_size, page_token, user, fields)");
  EXPECT_EQ(Read<v1::GetStatusRequest>({{"x", ""}}),
            R"(unknown parameter 'x'; this route takes none)");
}

}  // namespace
}  // namespace slurmlens::wire
