#include "slurm/text/table.h"

#include <gtest/gtest.h>

#include "support/builders.h"

namespace slurmlens::test {
namespace {

using testing::IsSubstring;

std::string IdsAndNames(const JobTable& table) {
  std::string text;
  for (const Job& job : table.jobs) text += fmt::format("{}={};", ToString(job.id), job.name);
  return text;
}

TEST(Tables, EveryFieldHasASuffixSoThatSlurmPrintsItWhole) {
  constexpr std::string_view kFields[] = {"Name", "State"};
  EXPECT_EQ(slurm::TableFormat(kFields, "|"), "Name:|,State:|\x1e");
}

TEST(Tables, AnyRandomNumberGivesItsOwnWorkingSeparator) {
  std::vector<std::string> seen;
  for (const uint64_t random : {uint64_t{0}, uint64_t{35}, uint64_t{1} << 50, UINT64_MAX}) {
    const std::string separator = slurm::Separator(random);
    EXPECT_FALSE(Contains(seen, separator));
    EXPECT_EQ(IdsAndNames(Must(ReadSqueue(SqueueOutput({{.id = "7"}}, separator)))), "7=train;");
    seen.push_back(separator);
  }
}

TEST(Tables, AUsersTextCannotForgeOrLoseARecord) {
  const std::string guess = slurm::Separator(1);
  for (const std::string& text : std::vector<std::string>{
           "a|b,c", "two\nlines", "\x1f", "\x1e\n", "\x1e\r\nx", "\x1f\x1e\n",
           std::string(kSeparator.substr(0, kSeparator.size() - 1)),
           "\x1f\x1e\n" + Record(SqueueRow{.id = "666"}, "\x1f"),
           guess + "\x1e\n" + Record(SqueueRow{.id = "666"}, guess), SqueueOutput({{}}, guess)}) {
    const std::string output = SqueueOutput(
        {{.id = "1", .name = text, .command = text, .comment = text, .constraint = text},
         {.id = "2"}});
    for (const size_t piece : {size_t{1}, output.size()}) {
      const JobTable table = Must(ReadSqueue(output, piece));
      EXPECT_EQ(IdsAndNames(table), "1=" + text + ";2=train;");
      EXPECT_EQ(table.skipped.count, 0U);
    }
  }
}

TEST(Tables, OutputMayArriveInPiecesOfAnySize) {
  const std::string output =
      "CLUSTER: lab\n" + SqueueOutput({{.id = "1", .name = "日本"}, {.id = "2", .name = ""}});
  for (size_t piece = 1; piece <= output.size(); ++piece) {
    ASSERT_EQ(IdsAndNames(Must(ReadSqueue(output, piece))), "1=日本;2=;") << piece;
  }
}

TEST(Tables, TextAtTheEndOfTheHeaderIsPassedOverInPiecesOfAnySize) {
  std::string header = SqueueOutput({});
  header.insert(header.size() - 1, " and more");
  for (size_t piece = 1; piece <= header.size(); ++piece) {
    const absl::StatusOr<JobTable> table = ReadSqueue(header, piece);
    ASSERT_TRUE(table.ok()) << piece << ": " << table.status();
    EXPECT_TRUE(table->jobs.empty());
  }
}

TEST(Tables, AClusterLineMayComeFirst) {
  EXPECT_EQ(Must(ReadSinfo("CLUSTER: lab\n" + SinfoOutput({{.name = "a"}}))).nodes[0].name, "a");
}

TEST(Tables, OutputCutOffInsideARecordFails) {
  const size_t first_end = SqueueOutput({{.id = "1"}}).size();
  const std::string output = SqueueOutput({{.id = "1"}, {.id = "2"}});
  for (size_t length = first_end + 1; length < output.size() - 1; ++length) {
    ASSERT_EQ(ErrorOf(ReadSqueue(output.substr(0, length))), "the output is cut off in record 2")
        << length;
  }
}

TEST(Tables, OutputWithoutAWholeHeaderIsNotAnEmptyQueue) {
  const std::string header = SqueueOutput({});
  EXPECT_TRUE(Must(ReadSqueue(header)).jobs.empty());
  for (size_t length = 0; length < header.size() - 1; ++length) {
    ASSERT_FALSE(ReadSqueue(header.substr(0, length)).ok()) << length;
  }
}

TEST(Tables, AMessageInPlaceOfATableIsQuoted) {
  EXPECT_PRED_FORMAT2(IsSubstring, "Unable to contact",
                      ErrorOf(ReadSqueue("slurm_load_jobs error: Unable to contact controller\n")));
}

TEST(Tables, AHeaderWithTooFewColumnsFails) {
  EXPECT_PRED_FORMAT2(IsSubstring, "16 columns", ErrorOf(ReadSqueue(SinfoOutput({{}}))));
}

TEST(Tables, OneUnreadableRecordIsSkippedAndReported) {
  const JobTable table =
      Must(ReadSqueue(SqueueOutput({{.id = "1"}, {.id = "2", .nodes = "a[1"}, {.id = "3"}})));
  EXPECT_EQ(IdsAndNames(table), "1=train;3=train;");
  EXPECT_EQ(table.skipped.count, 1U);
  EXPECT_PRED_FORMAT2(IsSubstring, "job 2", table.skipped.first_error);
}

TEST(Tables, MostlyUnreadableOutputFails) {
  EXPECT_PRED_FORMAT2(IsSubstring, "2 of 3 records are unreadable",
                      ErrorOf(ReadSqueue(SqueueOutput({{.id = "1"}, {.id = "x"}, {.id = "y"}}))));
}

TEST(Tables, InARecordingAFieldThatHoldsTheFixedSeparatorCostsOnlyItsRecord) {
  const JobTable table = Must(
      ReadSqueue(SqueueOutput({{.id = "1"}, {.id = "2", .name = "x\x1fy"}, {.id = "3"}}, "\x1f")));
  EXPECT_EQ(IdsAndNames(table), "1=train;3=train;");
  EXPECT_EQ(table.skipped.count, 1U);
}

TEST(Sinfo, ReadsANode) {
  const Node node = NodeWith({.name = "a100-04",
                              .state = "mixed+drain",
                              .cpus = "4/0/60/64",
                              .memory = "512000",
                              .allocated_memory = "8192",
                              .gres = "gpu:a100:8(S:0-1)",
                              .used = "gpu:a100:4(IDX:0-3)",
                              .features = "ib,nvlink",
                              .reason = "Xid 79 | \"fell off\"\n\xff",
                              .reason_time = "1798188549"});
  EXPECT_EQ(node.state, "MIXED");
  EXPECT_EQ(Join(node.flags, " "), "DRAIN");
  EXPECT_EQ(node.cpus, 64U);
  EXPECT_EQ(node.allocated_cpus, 4U);
  EXPECT_EQ(node.memory_bytes, 512000 * kMiB);
  EXPECT_EQ(node.allocated_memory_bytes, 8192 * kMiB);
  EXPECT_EQ(node.gpus, (std::vector<NodeGpus>{{.type = "a100", .total = 8, .allocated = 4}}));
  EXPECT_EQ(Join(node.features, " "), "ib nvlink");
  EXPECT_EQ(node.reason, "Xid 79 | \"fell off\"\n\ufffd");
  EXPECT_EQ(node.reason_time, 1798188549U);
}

TEST(Sinfo, ANodeInSeveralPartitionsIsListedOnceAndInNaturalOrder) {
  const auto table = NodesWith({{.name = "n10", .partition = "a"},
                                {.name = "n9", .partition = "a"},
                                {.name = "n10", .partition = "b"}});
  ASSERT_EQ(table->nodes.size(), 2U);
  EXPECT_EQ(table->nodes[0].name, "n9");
  EXPECT_EQ(Join(table->nodes[1].partitions, " "), "a b");
}

TEST(Sinfo, AStarMarksTheDefaultPartition) {
  const auto table = NodesWith({{.partition = "gpu*"}});
  EXPECT_EQ(Join(table->nodes[0].partitions, " "), "gpu");
  EXPECT_EQ(table->partitions[0].name, "gpu");
  EXPECT_EQ(table->partitions[0].is_default, true);
}

TEST(Sinfo, APartitionWithoutNodesAddsNoNode) {
  const auto table =
      NodesWith({{}, {.name = "", .partition = "old", .partition_state = "inact", .state = "n/a"}});
  EXPECT_EQ(table->nodes.size(), 1U);
  EXPECT_EQ(table->partitions.at(1).state, "INACTIVE");
}

TEST(Sinfo, ADrainingNodeWithFreeCpusIsMixedInEveryRelease) {
  EXPECT_EQ(NodeWith({.state = "allocated+drain", .cpus = "4/0/60/64"}).state, "MIXED");
  EXPECT_EQ(NodeWith({.state = "allocated+drain", .cpus = "64/0/0/64"}).state, "ALLOCATED");
}

TEST(Sinfo, UnheardOfStatesAndFlagsPassThrough) {
  const Node node = NodeWith({.state = "dreaming+lucid"});
  EXPECT_EQ(node.state, "DREAMING");
  EXPECT_EQ(Join(node.flags, " "), "LUCID");
}

TEST(Sinfo, AnEmptyStateIsNeverIdle) {
  EXPECT_PRED_FORMAT2(IsSubstring, "21.08", ErrorOf(ReadSinfo(SinfoOutput({{.state = ""}}))));
}

TEST(Sinfo, AHeaderAloneIsAnEmptyClusterButUnreadableNodesAreNot) {
  EXPECT_TRUE(Must(ReadSinfo(SinfoOutput({}))).nodes.empty());
  EXPECT_FALSE(ReadSinfo("").ok());
  EXPECT_FALSE(
      ReadSinfo(SinfoOutput({{.name = ""}, {.name = "", .partition = "b"}, {.cpus = "?"}})).ok());
}

TEST(Sinfo, ANodeWithUnreadableNumbersIsSkippedByName) {
  for (const SinfoRow& row :
       {SinfoRow{.name = "bad", .cpus = "64"}, SinfoRow{.name = "bad", .memory = "N/A"},
        SinfoRow{.name = "bad", .used = "gpu:a100:?"}}) {
    const NodeTable table = Must(ReadSinfo(SinfoOutput({{.name = "a"}, row, {.name = "c"}})));
    EXPECT_EQ(table.nodes.size(), 2U);
    EXPECT_PRED_FORMAT2(IsSubstring, "node 'bad'", table.skipped.first_error);
  }
}

}  // namespace
}  // namespace slurmlens::test
