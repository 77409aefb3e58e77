#include <gtest/gtest.h>

#include "base/text.h"
#include "slurm/json/jobs.h"
#include "slurm/json/nodes.h"
#include "support/slurm_output.h"

namespace slurmlens::test {
namespace {

// A byte at a time, so that every token is split.
template <typename Reader>
auto ReadJson(std::string_view text) {
  return ReadInPieces<Reader>(text, 1);
}

class JsonJobs : public testing::Test {
 protected:
  // Valid until the next call. A key that is repeated has its last value.
  const Job& Read(const std::string& members) {
    table_ = ReadJson<slurm::JsonJobsReader>(R"({"jobs":[{"job_id":7,"job_state":"RUNNING",)" +
                                             members + "}]}")
                 .value();
    return table_.jobs.at(0);
  }

  static std::string ErrorOf(std::string_view text) {
    return MessageOf(ReadJson<slurm::JsonJobsReader>(text).status());
  }

 private:
  JobTable table_;
};

TEST_F(JsonJobs, AStateIsAStringOrAListInWhichAFlagMayOverrideTheBase) {
  EXPECT_EQ(Read(R"("job_state":"PENDING")").state, "PENDING");
  EXPECT_EQ(Read(R"("job_state":["FAILED"])").state, "FAILED");
  EXPECT_EQ(Read(R"("job_state":["CANCELLED","COMPLETING"])").phase, Phase::kRunning);
  EXPECT_EQ(Read(R"("job_state":["PENDING","LAUNCH_FAILED"])").state, "PENDING");
}

TEST_F(JsonJobs, NumbersArePlainOrWrappedAndMayBeUnknown) {
  for (const std::string known : {"2", R"({"set":true,"infinite":false,"number":2})"}) {
    EXPECT_EQ(Read(R"("time_limit":)" + known).time_limit_seconds, 120U);
  }
  for (const std::string unknown : {"4294967294", "-2", "null", "Infinity", "-Infinity", "NaN",
                                    R"("2")", R"({"set":false,"infinite":false,"number":0})",
                                    R"({"set":false,"infinite":true,"number":0})"}) {
    EXPECT_FALSE(Read(R"("priority":)" + unknown).priority) << unknown;
  }
}

TEST_F(JsonJobs, AnExitCodeIsAWaitStatusOrAnObject) {
  const std::string failed = R"("job_state":"FAILED","exit_code":)";
  EXPECT_EQ(Read(failed + "768").exit_code, 3);
  EXPECT_EQ(Read(failed + R"({"set":true,"number":9})").signal, 9);
  EXPECT_EQ(Read(failed + R"({"return_code":{"set":true,"number":3}})").exit_code, 3);
  EXPECT_EQ(Read(failed + R"({"signal":{"id":{"set":true,"number":9}}})").signal, 9);
  EXPECT_FALSE(Read(failed + R"({"return_code":{"set":false,"number":0}})").exit_code);
}

TEST_F(JsonJobs, EachShapeOfAllocationGivesTheSamePlacements) {
  for (const std::string resources :
       {R"({"allocated_nodes":{"0":{"cpus":4,"memory":8},"1":{"cpus":2,"memory":5}}})",
        R"({"allocated_nodes":[
               {"nodename":"a1","cpus_used":0,"memory_allocated":8,
                "sockets":{"0":{"cores":{"0":"allocated","1":"allocated"}}}},
               {"nodename":"a2","cpus_used":0,"memory_allocated":5,
                "sockets":{"1":{"cores":{"3":"allocated"}}}}]})",
        R"({"nodes":{"allocation":[
               {"name":"a1","sockets":[{"x":["]"]}],"cpus":{"count":4,"used":0},"memory":{"allocated":8}},
               {"name":"a2","cpus":{"count":2,"used":0},"memory":{"allocated":5}}]}})"}) {
    const Job& job =
        Read(R"j("nodes":"a[1-2]","tres_alloc_str":"cpu=6","tres_per_node":"gres:gpu:1",
        "gres_detail":["gpu:a100:3(IDX:0-2)","gpu:a100:2(IDX:1,5)"],"job_resources":)j" +
             resources);
    EXPECT_EQ(job.gpus, 5U) << "the TRES has none, and the job holds more than it asked for";
    ASSERT_EQ(job.extras->placements.size(), 2U) << resources;
    EXPECT_EQ(job.extras->placements[0].cpus, 4U);
    const Placement& second = job.extras->placements[1];
    EXPECT_EQ(second.node, "a2");
    EXPECT_EQ(second.cpus, 2U);
    EXPECT_EQ(second.memory_bytes, 5 * kMiB);
    ASSERT_EQ(second.gpus.size(), 1U);
    EXPECT_EQ(second.gpus[0], (TypedGpus{"a100", 2}));
    EXPECT_TRUE(std::ranges::equal(second.gpu_indices, std::array{1U, 5U}));
  }
}

TEST_F(JsonJobs, TheMapOf2108IsInOrderOfNumber) {
  std::vector<std::string> nodes(12);
  for (int i = 0; i < 12; ++i) nodes[i] = fmt::format(R"("{}":{{"cpus":{}}})", i, i + 1);
  const Job& job =
      Read(R"("nodes":"a[1-12]","job_resources":{"allocated_nodes":{)" + Join(nodes, ",") + "}}");
  ASSERT_EQ(job.extras->placements.size(), 12U);
  EXPECT_EQ(job.extras->placements[2].cpus, 3U);
}

TEST_F(JsonJobs, APendingJobHasItsRequestAndNoPlacements) {
  for (const std::string resources : {"", R"(,"job_resources":{})", R"(,"job_resources":null)"}) {
    const Job& job =
        Read(R"("job_state":"PENDING","tres_alloc_str":"","tres_req_str":"cpu=2,gres/gpu=4")" +
             resources);
    EXPECT_EQ(job.gpus, 4U);
    EXPECT_TRUE(job.extras->placements.empty());
  }
}

TEST_F(JsonJobs, GpusWithoutDetailsAreNotPlacedAsNone) {
  EXPECT_TRUE(Read(R"("nodes":"a1","tres_alloc_str":"gres/gpu=1","gres_detail":[],
                      "job_resources":{"allocated_nodes":[{"nodename":"a1"}]})")
                  .extras->placements.empty());
}

TEST_F(JsonJobs, TextStaysTextAndIsRepaired) {
  EXPECT_EQ(Read(R"("name":"a \"}], Infinity \\")").name, R"(a "}], Infinity \)");
  EXPECT_EQ(Read("\"name\":\"caf\xe9 \xc3\xa9\"").name, "caf\xef\xbf\xbd \xc3\xa9");
}

TEST_F(JsonJobs, ABomCrlfAndLogLinesArePassedOver) {
  for (const std::string before :
       {"", "\xef\xbb\xbf", "\xef\xbb\xbfsqueue: error: \"{x\r\n[12:00] y\r\n\r\n"}) {
    const auto table =
        ReadJson<slurm::JsonJobsReader>(before +
                                        "{\r\n \"jobs\" : [\r\n {\"job_id\": 7, \"job_state\": "
                                        "\"RUNNING\"}\r\n ]\r\n}\r\nsqueue: done\r\n");
    ASSERT_TRUE(table.ok()) << table.status();
    EXPECT_EQ(table->jobs.size(), 1U);
  }
}

TEST_F(JsonJobs, EveryHalfWrittenDocumentFails) {
  const std::string whole = R"({"jobs":[{"job_id":7,"job_state":"RUNNING"}],"errors":[]})";
  EXPECT_EQ(ErrorOf(whole), "");
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_NE(ErrorOf(whole.substr(0, size)), "") << size;
}

TEST_F(JsonJobs, AnEmptyQueueIsNoFailureButErrorsAre) {
  EXPECT_EQ(ErrorOf(R"({"jobs":[],"errors":[],"warnings":[{"description":"none found"}]})"), "");
  EXPECT_EQ(ErrorOf(R"({"errors":[{"error":"no"}],"jobs":[]})"), "Slurm reported an error: 'no'");
  EXPECT_EQ(ErrorOf(R"({"jobs":[],"errors":[{"description":"down"}]})"),
            "Slurm reported an error: 'down'");
}

TEST_F(JsonJobs, WhatIsNotAQueueIsNamed) {
  EXPECT_EQ(ErrorOf(R"({"meta":{"jobs":[]},"sinfo":[]})"), "it has no list 'jobs'");
  EXPECT_EQ(ErrorOf("{\"jobs\":[\n{\"a\"}]}"), "it is not JSON at line 2, column 5");
  EXPECT_EQ(ErrorOf("{\"jobs\":[]}\n{\"jobs\":[]}"),
            "a second document starts at line 2, column 1");
  EXPECT_EQ(ErrorOf("\xff\xfe{"), "it holds no JSON object from its start to line 1, column 8");
  EXPECT_EQ(ErrorOf("{\"jobs\":" + std::string(100, '[')),
            "it is nested too deeply at line 1, column 72");
}

TEST_F(JsonJobs, OneUnreadableRecordIsSkipped) {
  const auto table = ReadJson<slurm::JsonJobsReader>(
      R"({"jobs":[{"job_id":7,"job_state":"RUNNING"},{"job_id":8}]})");
  EXPECT_EQ(table.value().jobs.size(), 1U);
  EXPECT_EQ(table->skipped.count, 1U);
}

TEST(JsonNodes, TheNodesKeyIsReadInOldAndNewShapes) {
  for (const std::string shape : {R"("state":"mixed","state_flags":["DRAIN"],"features":"ib,x")",
                                  R"("state":["MIXED","DRAIN"],"features":["ib","x"])"}) {
    const NodeTable table =
        ReadJson<slurm::JsonNodesReader>(
            R"j({"nodes":[{"name":"a1","cpus":8,"alloc_cpus":2,"real_memory":9,"alloc_memory":1,"partitions":["p","q"],
            "gres":"gpu:a100:4","gres_used":"gpu:a100:1(IDX:0)",)j" +
            shape + "}]}")
            .value();
    const Node& node = table.nodes.at(0);
    EXPECT_EQ(node.state, "MIXED");
    EXPECT_EQ(Join(node.flags, "+"), "DRAIN");
    EXPECT_EQ(Join(node.features, "+"), "ib+x");
    EXPECT_EQ(Join(node.partitions, "+"), "p+q");
    EXPECT_EQ(node.gpus.at(0), (NodeGpus{"a100", 4, 1}));
  }
}

TEST(JsonNodes, UnknownUseIsNotIdle) {
  for (const std::string use : {R"("alloc_cpus":0,"alloc_memory":0)",
                                R"("alloc_cpus":-2,"alloc_memory":0,"gres_used":"")"}) {
    EXPECT_FALSE(
        ReadJson<slurm::JsonNodesReader>(
            R"({"nodes":[{"name":"a1","state":"mixed","cpus":8,"real_memory":9,"gres":"gpu:4",)" +
            use + "}]}")
            .ok());
  }
}

std::string SinfoJsonRow(std::string_view partition, std::string_view nodes, int cpus, int memory) {
  return fmt::format(
      R"({{"node":{{"state":["MIXED"]}},"nodes":{{"nodes":[{}]}},"partition":{{"name":"{}"}},
      "cpus":{{"minimum":8,"maximum":8,"allocated":{}}},"memory":{{"minimum":9,"maximum":9,"allocated":{}}},
      "gres":{{"total":"gpu:4","used":"gpu:1"}}}})",
      nodes, partition, cpus, memory);
}

TEST(JsonNodes, AMergedRowGivesBoundsUnlessAnotherRowIsExact) {
  const NodeTable table =
      ReadJson<slurm::JsonNodesReader>(R"({"sinfo":[)" + SinfoJsonRow("p", R"("a1","a2")", 5, 1) +
                                       "," + SinfoJsonRow("q", R"("a2")", 2, 1) + "]}")
          .value();
  ASSERT_EQ(table.nodes.size(), 2U);
  EXPECT_EQ(table.nodes[0].gpus.at(0), (NodeGpus{"", 4, 1}));
  EXPECT_EQ(table.nodes[0].allocated_cpus, 5U);
  EXPECT_EQ(table.nodes[0].allocated_memory_bytes, 9 * kMiB);
  EXPECT_EQ(table.nodes[1].allocated_cpus, 2U);
  EXPECT_EQ(table.nodes[1].allocated_memory_bytes, kMiB);
  EXPECT_EQ(Join(table.nodes[1].partitions, "+"), "p+q");
  EXPECT_NE(table.warnings.at(0).message.find("of 1 node,"), std::string::npos);
}

}  // namespace
}  // namespace slurmlens::test
