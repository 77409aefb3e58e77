// Running commands, and making readings of what they print.

#include <csignal>
#include <cstdlib>
#include <map>
#include <set>

#include <gmock/gmock.h>

#include "collect/process_runner.h"
#include "collect/replay_runner.h"
#include "collect/slurm_sources.h"
#include "support/builders.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;
using test::ErrorOf;
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;

Command Script(const std::string& text) { return {"sh", {"-c", text}}; }

absl::StatusOr<std::string> OutputOf(const Command& command, ProcessSettings settings = {}) {
  return ProcessRunner(std::move(settings)).Capture(command);
}

TEST(ProcessRunner, ArgumentsPassThroughNoShell) {
  EXPECT_EQ(Must(OutputOf({"printf", {"%s|", "$PATH; *", "a b"}})), "$PATH; *|a b|");
}

TEST(ProcessRunner, OutputLargerThanAPipeArrivesWholeBesideErrors) {
  EXPECT_EQ(Must(OutputOf(Script("seq 100000 >&2; head -c 1000000 /dev/zero"))).size(), 1000000U);
}

TEST(ProcessRunner, TheEnvironmentKeepsOnlyWhatFindsTheCluster) {
  setenv("SQUEUE_USERS", "ana", 1);
  setenv("SLURM_TIME_FORMAT", "relative", 1);
  setenv("SLURM_CONF", "/site/slurm.conf", 1);
  Command command = Script("echo ${SQUEUE_USERS-unset} $SLURM_TIME_FORMAT $SLURM_CONF $OWN");
  command.environment = {"OWN=given"};
  EXPECT_EQ(Must(OutputOf(command)), "unset %s /site/slurm.conf given\n");
  for (const char* name : {"SQUEUE_USERS", "SLURM_TIME_FORMAT", "SLURM_CONF"}) unsetenv(name);
}

TEST(ProcessRunner, AFailureCarriesTheExitCodeAndTheComplaint) {
  EXPECT_EQ(ErrorOf(OutputOf(Script("echo rows; printf 'one\\ntwo\\n' >&2; exit 3"))),
            "sh exited with code 3: one; two");
  EXPECT_EQ(ErrorOf(OutputOf(Script("kill -9 $$"))), "sh was killed by signal 9");
}

TEST(ProcessRunner, ExitCodeZeroDoesNotHideAnError) {
  EXPECT_EQ(ErrorOf(OutputOf(Script("echo HEADER; echo 'slurm_load_jobs error: down' >&2"))),
            "sh failed: slurm_load_jobs error: down");
  EXPECT_EQ(ErrorOf(OutputOf(Script("echo 'error: no munge' >&2"))), "sh failed: error: no munge");
}

TEST(ProcessRunner, AComplaintBesideGoodOutputIsNoFailure) {
  EXPECT_EQ(Must(OutputOf(Script("echo rows; echo 'error: obsolete option' >&2"))), "rows\n");
}

TEST(ProcessRunner, AMissingProgramIsNamed) {
  const auto off_path = OutputOf({"slurmlens-no-such-program"});
  EXPECT_TRUE(absl::IsNotFound(off_path.status()));
  EXPECT_THAT(ErrorOf(off_path), HasSubstr("--slurm-bin"));
  EXPECT_THAT(ErrorOf(OutputOf(Script("true"), {.slurm_bin = FIXTURES_DIR})),
              HasSubstr(FIXTURES_DIR "/sh"));
}

TEST(ProcessRunner, ACommandThatOverrunsTimesOut) {
  for (const char* script : {"trap '' TERM; sleep 600", "exec >&- 2>&-; sleep 600"}) {
    EXPECT_EQ(ErrorOf(OutputOf(Script(script), {.timeout = 100ms})), "sh timed out after 0.1 s");
  }
}

TEST(ProcessRunner, EndlessOutputIsCutOff) {
  EXPECT_EQ(ErrorOf(OutputOf({"yes"}, {.max_output_bytes = kMiB})), "yes printed more than 1M");
}

TEST(ProcessRunner, AGrandchildThatKeepsThePipesOpenIsNotWaitedFor) {
  EXPECT_EQ(Must(OutputOf(Script("sleep 600 & echo rows"))), "rows\n");
}

TEST(ProcessRunner, StoppingEndsTheRunningCommandAndRefusesTheNext) {
  ProcessRunner runner({});
  pid_t pid = 0;
  const absl::Status status =
      runner.Run(Script("echo $$; exec sleep 600"), [&](std::string_view line) {
        pid = ParseNumber<pid_t>(Trim(line)).value_or(pid);
        runner.Stop();
      });
  EXPECT_TRUE(absl::IsCancelled(status)) << status;
  ASSERT_GT(pid, 0);
  EXPECT_EQ(kill(pid, 0), -1);
  EXPECT_TRUE(absl::IsCancelled(runner.Capture(Script("true")).status()));
}

// Slurm 25.11, except for the recordings in `answers`.
class FakeSlurm : public CommandRunner {
 public:
  absl::Status Run(const Command& command, const OutputSink& sink) override {
    asked.push_back(command.recording);
    command_lines.insert(Join(command.environment, " ") + Join(command.arguments, " "));
    const auto answer = answers.find(command.recording);
    if (answer == answers.end()) return ReplayRunner(FIXTURES_DIR "/25.11").Run(command, sink);
    if (answer->second.ok()) sink(*answer->second);
    return answer->second.status();
  }

  std::map<std::string, absl::StatusOr<std::string>> answers;
  std::vector<std::string> asked;
  std::set<std::string> command_lines;
};

Snapshot After(const Reading& reading) {
  Snapshot snapshot;
  if (reading.apply) reading.apply(snapshot);
  return snapshot;
}

TEST(Sources, NodesComeWithSlurmsVersionWhichIsAskedForOnce) {
  FakeSlurm slurm;
  Snapshot snapshot = After(NodesSource(slurm)({}));
  ASSERT_NE(snapshot.nodes, nullptr);
  EXPECT_EQ(snapshot.nodes->nodes.size(), 18U);
  snapshot.health(SourceId::kNodes).runs = 1;
  EXPECT_EQ(After(NodesSource(slurm)(snapshot)).nodes->slurm_version, "25.11.7");
  EXPECT_THAT(slurm.asked, ElementsAre("version.txt", "sinfo.txt", "sinfo.txt"));
}

TEST(Sources, AnOldSlurmGetsAClearMessageAndNoNumbers) {
  FakeSlurm slurm;
  slurm.answers["version.txt"] = "slurm-wlm 20.11.4\n";
  for (const Source& source : {NodesSource(slurm), JobsSource(slurm)}) {
    const Reading reading = source({});
    EXPECT_EQ(MessageOf(reading.status),
              "Slurm 20.11.4 is too old: slurmlens needs Slurm 21.08 or later");
    EXPECT_FALSE(reading.apply);
  }
}

TEST(Sources, EachRunHasANewSeparator) {
  FakeSlurm slurm;
  const Snapshot healthy = test::SnapshotWith({{.name = "node1"}});
  for (const Source& source : {NodesSource(slurm), JobsSource(slurm)}) {
    EXPECT_TRUE(source(healthy).status.ok() && source(healthy).status.ok());
  }
  EXPECT_EQ(slurm.command_lines.size(), 4U);
}

TEST(Sources, AnEmptyQueueIsNoFailureButNoOutputIs) {
  FakeSlurm slurm;
  slurm.answers["squeue.txt"] = test::SqueueOutput({});
  const Snapshot snapshot = After(JobsSource(slurm)({}));
  ASSERT_NE(snapshot.jobs, nullptr);
  EXPECT_TRUE(snapshot.jobs->jobs.empty());
  slurm.answers["squeue.txt"] = "";
  EXPECT_EQ(MessageOf(JobsSource(slurm)({}).status), "squeue: there is no output");
}

TEST(Sources, AFailedCommandFailsTheReading) {
  FakeSlurm slurm;
  slurm.answers["sinfo.txt"] = Unavailable("no controller");
  const Reading reading = NodesSource(slurm)({});
  EXPECT_EQ(MessageOf(reading.status), "no controller");
  EXPECT_FALSE(reading.apply);
}

TEST(Sources, AnUnreadableRecordIsSkippedAndCounted) {
  FakeSlurm slurm;
  slurm.answers["sinfo.txt"] =
      test::SinfoOutput({{.name = "a"}, {.name = "b", .cpus = "many"}, {.name = "c"}});
  const Reading reading = NodesSource(slurm)({});
  ASSERT_TRUE(reading.status.ok()) << reading.status;
  EXPECT_EQ(reading.skipped.count, 1U);
  EXPECT_EQ(After(reading).nodes->nodes.size(), 2U);
}

TEST(Sources, APartOfTheLayoutThatFailsKeepsItsLastValueAndCostsNoOther) {
  FakeSlurm slurm;
  const Snapshot before = After(LayoutSource(slurm)({}));
  ASSERT_NE(before.layout.partitions, nullptr);
  slurm.answers["scontrol-partitions.txt"] = Unavailable("refused");
  const Reading reading = LayoutSource(slurm)(before);
  EXPECT_EQ(MessageOf(reading.status), "scontrol show partitions: refused");
  EXPECT_EQ(After(reading).layout.partitions, before.layout.partitions);
  EXPECT_NE(After(reading).layout.nodes, before.layout.nodes);
}

TEST(Sources, AControllerThatTimesOutIsNotAskedForTheRestOfTheLayout) {
  FakeSlurm slurm;
  slurm.answers["scontrol-config.txt"] = absl::DeadlineExceededError("timed out");
  EXPECT_TRUE(absl::IsDeadlineExceeded(LayoutSource(slurm)({}).status));
  EXPECT_THAT(slurm.asked, ElementsAre("scontrol-config.txt"));
}

}  // namespace
}  // namespace slurmlens::collect
