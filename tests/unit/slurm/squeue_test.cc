#include "slurm/commands/squeue.h"

#include <gtest/gtest.h>

#include "support/builders.h"

namespace slurmlens::test {
namespace {

class Squeue : public testing::Test {
 protected:
  // Valid until the next call.
  const Job& Read(const SqueueRow& row) {
    table_ = JobsWith({row});
    return table_->jobs.at(0);
  }

 private:
  std::shared_ptr<const JobTable> table_;
};

TEST(SqueueFormat, NamesTheFieldInWhichEachReleaseShowsAnOwner) {
  const auto column = [](int release) {
    return SplitCopy(slurm::SqueueFormat("|", release), ",").at(42);
  };
  for (const int release : {0, 2108, 2511})
    EXPECT_EQ(column(release), "OverSubscribe:|") << release;
  EXPECT_EQ(column(2605), "Exclusive:|");
}

TEST_F(Squeue, ReadsARunningJob) {
  const Job& job = Read({.id = "7",
                         .nodes = "a100-[02-03]",
                         .node_count = "2",
                         .tres = "cpu=22,mem=200G,node=2,gres/gpu=11",
                         .submit = "100",
                         .start = "200",
                         .time_limit = "1:00:00"});
  EXPECT_EQ(fmt::format("{} {} {} {} {}", job.name, job.user, job.account, job.qos, job.work_dir),
            "train ana vision normal /home/ana");
  EXPECT_EQ(job.raw_id, 7U);
  EXPECT_EQ(job.phase, Phase::kRunning);
  EXPECT_EQ(Join(job.nodes, " "), "a100-02 a100-03");
  EXPECT_EQ(job.resources->cpus, 22U);
  EXPECT_EQ(job.resources->memory_bytes, 200 * (1024 * kMiB));
  EXPECT_EQ(job.gpus, 11U);
  EXPECT_EQ(job.submit_time, 100U);
  EXPECT_EQ(job.start_time, 200U);
  EXPECT_EQ(job.time_limit_seconds, 3600U);
}

TEST_F(Squeue, MissingValuesAreAbsentButAJobMayBeNamedNone) {
  const Job& job = Read({.name = "None", .account = "(null)", .nodes = "None assigned"});
  EXPECT_EQ(job.name, "None");
  EXPECT_EQ(job.account, "");
  EXPECT_EQ(job.reason, "");
  EXPECT_EQ(job.dependency, "");
  EXPECT_TRUE(job.nodes.empty());
  EXPECT_FALSE(job.start_time);
  EXPECT_FALSE(job.time_limit_seconds);
}

TEST_F(Squeue, InvalidUtf8IsRepaired) {
  const Job& job = Read({.name = "caf\xe9", .work_dir = "/\xff"});
  EXPECT_EQ(job.name, "caf\ufffd");
  EXPECT_EQ(job.work_dir, "/\ufffd");
}

TEST_F(Squeue, AUserMayBeAnAddressOrANumber) {
  EXPECT_EQ(Read({.user = "jo@example.org"}).user, "jo@example.org");
  EXPECT_EQ(Read({.user = "6002"}).user, "6002");
}

TEST_F(Squeue, AJobMayWaitInSeveralPartitions) {
  EXPECT_EQ(Join(Read({.partition = "research,misc"}).partitions, " "), "research misc");
}

TEST_F(Squeue, FeaturesAreTheNamesInAConstraint) {
  EXPECT_EQ(Join(Read({.constraint = "[(a100&ib)*2&v100*1]|ib"}).resources->features, " "),
            "a100 ib v100");
}

TEST_F(Squeue, UnheardOfStatesAndReasonsPassThrough) {
  const Job& job = Read({.state = "HIBERNATING", .reason = "ReqNodeNotAvail, Nodes:a[1-2]"});
  EXPECT_EQ(job.state, "HIBERNATING");
  EXPECT_EQ(job.phase, Phase::kUnknown);
  EXPECT_EQ(job.reason, "ReqNodeNotAvail, Nodes:a[1-2]");
}

TEST_F(Squeue, AFinishedJobHasAnEndAndAnExitCode) {
  const Job& job = Read({.state = "FAILED", .nodes = "a", .end = "300", .exit_code = "3:0"});
  EXPECT_EQ(job.end_time, 300U);
  EXPECT_EQ(job.exit_code, 3);
  EXPECT_EQ(job.signal, 0);
}

TEST_F(Squeue, AnUnfinishedJobHasNeitherThoughSlurmPrintsThem) {
  for (const char* state : {"PENDING", "RUNNING", "COMPLETING", "SUSPENDED", "HIBERNATING"}) {
    const Job& job = Read({.state = state, .end = "300", .exit_code = "3:0"});
    EXPECT_FALSE(job.end_time || job.exit_code || job.signal) << state;
  }
}

TEST_F(Squeue, AJobCancelledWhilePendingNeverStarted) {
  EXPECT_FALSE(Read({.state = "CANCELLED", .start = "300", .end = "300"}).start_time);
}

TEST_F(Squeue, RequestsAreMultipliedByTheJobsOwnCounts) {
  EXPECT_EQ(Read({.node_count = "2-4", .per_node = "gres/gpu:8"}).gpus, 16U);
  EXPECT_EQ(Read({.tasks = "3", .per_task = "gres:gpu:2"}).gpus, 6U);
  EXPECT_EQ(Read({.node_count = "3", .sockets = "2", .per_socket = "gres/gpu:2"}).gpus, 12U);
}

TEST_F(Squeue, AnUnknownTaskCountIsNotFourBillion) {
  EXPECT_EQ(Read({.tasks = "4294967294", .per_task = "gres/gpu=1"}).gpus, 1U);
}

TEST_F(Squeue, AJobMayOwnItsNodes) {
  EXPECT_TRUE(Read({.oversubscribe = "USER"}).owns_nodes);
  EXPECT_FALSE(Read({.oversubscribe = "NO"}).owns_nodes);
}

TEST_F(Squeue, AnArraysRemainderHasTheArraysIdAndCountsItsTasks) {
  const Job& job = Read({.id = "14_[2-9%2]", .state = "PENDING"});
  EXPECT_EQ(ToString(job.id), "14");
  EXPECT_EQ(job.task_list, "2-9%2");
  EXPECT_EQ(job.tasks, 8U);
}

TEST_F(Squeue, OnlyBracketsTellARemainderOfOneFromATask) {
  EXPECT_TRUE(IsRemainder(Read({.id = "14_[9]"})));
  EXPECT_FALSE(IsRemainder(Read({.id = "14_9"})));
}

TEST_F(Squeue, RecordsAreOrderedByIdWithARemainderAfterItsTasks) {
  const auto table = JobsWith({{.id = "17+1", .raw_id = "18"},
                               {.id = "14_[11-19]"},
                               {.id = "14_10", .raw_id = "15"},
                               {.id = "17+0"},
                               {.id = "14_2", .raw_id = "16"},
                               {.id = "9"}});
  std::vector<std::string> ids;
  for (const Job& job : table->jobs) ids.push_back(ToString(job.id));
  EXPECT_EQ(Join(ids, " "), "9 14_2 14_10 14 17+0 17+1");
}

TEST_F(Squeue, EveryReleaseGivesTheSameExitCodesAndNames) {
  for (const std::string_view release : kReleases) {
    SCOPED_TRACE(release);
    const auto table = WholeTable(ReadSqueue(ReadFixture(release, "squeue.txt")));
    ASSERT_EQ(table->jobs.size(), 29U);
    EXPECT_EQ(table->jobs[1].exit_code, 3);
    EXPECT_EQ(table->jobs[2].signal, 15);
    EXPECT_EQ(table->jobs[28].name, "two\nlines");
  }
}

}  // namespace
}  // namespace slurmlens::test
