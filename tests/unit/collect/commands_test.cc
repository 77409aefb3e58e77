// Running commands.

#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>

#include "collect/process/process_runner.h"
#include "support/builders.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;
using test::ErrorOf;
using test::Must;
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

}  // namespace
}  // namespace slurmlens::collect
