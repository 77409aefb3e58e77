#include <gmock/gmock.h>

#include "commands/commands.h"
#include "filters/job_filters.h"
#include "support/status.h"

namespace slurmlens::cli {
namespace {

using namespace std::chrono_literals;
using test::ErrorOf;
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

absl::StatusOr<CommandLine> ReadTyped(std::string_view line) {
  return ReadCommandLine(SplitCopy(line, " "));
}

std::string Respelled(std::string_view line) {
  JobFilters filters;
  const CommandFlags commands[] = {
      {"nodes"}, {"fit"}, {"jobs", "", filters.FlagsWith({})}, {"job"}, {"history"}};
  return Join(Respell(SplitCopy(line, " "), commands), " ");
}

v1::ListJobsRequest FilteredBy(Words words) {
  JobFilters filters;
  const CommandFlags jobs[] = {{"jobs", "", filters.FlagsWith({})}};
  Must(ParseFlags(std::move(words), {}, jobs));
  return Must(filters.ToRequest<v1::ListJobsRequest>());
}

TEST(CommandLine, WithoutACommandItListsNodes) {
  for (const char* line : {"", "-u ana --all", "--server jobs"})
    EXPECT_EQ(Must(ReadTyped(line)).command->name, "nodes") << line;
  EXPECT_THAT(ErrorOf(ReadTyped("nodez")), HasSubstr("nodez"));
}

TEST(CommandLine, SharedFlagsMayComeBeforeOrAfterTheCommand) {
  const CommandLine line = Must(ReadTyped("--json gpus --server host:1 --watch 1.5m"));
  EXPECT_EQ(line.command->name, "gpus");
  EXPECT_TRUE(line.command->output.json);
  EXPECT_EQ(line.command->output.watch, 90s);
  EXPECT_EQ(line.connection.server, "host:1");
}

TEST(CommandLine, ALongOptionOfJobsMayBeCutShortWhileItNamesOneFlag) {
  EXPECT_EQ(Respelled("jobs --job=7 --us ana --part a"), "jobs --jobs=7 --user ana --partition a");
  EXPECT_EQ(Respelled("jobs --state PD --n x --json"), "jobs --state PD --n x --json");
  EXPECT_EQ(Respelled("jobs -lh"), "jobs --noheader -l");
}

TEST(CommandLine, AFlagOverridesItsVariable) {
  setenv("SLURMLENS_TLS_CA", "variable.pem", 1);
  EXPECT_TRUE(Must(ReadTyped("gpus")).connection.uses_tls());
  EXPECT_EQ(Must(ReadTyped("gpus --tls-ca flag.pem")).connection.tls_ca, "flag.pem");
  unsetenv("SLURMLENS_TLS_CA");
  EXPECT_FALSE(Must(ReadTyped("gpus")).connection.uses_tls());
}

TEST(CommandLine, HelpAndVersionRunNoCommand) {
  EXPECT_THAT(Must(ReadTyped("--version")).text_to_print, StartsWith("slurmlens "));
  EXPECT_THAT(Must(ReadTyped("jobs --help")).text_to_print, HasSubstr("--noheader"));
  const CommandLine help = Must(ReadTyped("wait --help"));
  EXPECT_THAT(help.text_to_print, HasSubstr("Usage: slurmlens wait [OPTIONS] [ID...]"));
  EXPECT_EQ(help.command, nullptr);
}

TEST(CommandLine, FitTakesOptionsOfSbatchThatItsHelpLeavesOut) {
  EXPECT_EQ(ErrorOf(ReadTyped("fit -L matlab:2 --contiguous --nice=5 -J name")), "no error");
  EXPECT_EQ(Must(ReadTyped("fit --help")).text_to_print.find("--licenses"), std::string::npos);
}

TEST(CommandLine, BadUsageNamesTheFlag) {
  const std::pair<const char*, const char*> cases[] = {
      {"fit -N two", "--nodes: 'two' is not"},
      {"fit -n 0", "--ntasks: '0' is not"},
      {"fit -c 1.5", "--cpus-per-task: '1.5' is not"},
      {"fit -t soon", "--time: 'soon' is not"},
      {"fit --gpsu 4", "--gpsu"},
      {"fit -w a100-07", "nodes are named with --nodelist"},
      {"gpus -w soon", "--watch: 'soon' is not a time such as 90, 30s or 2h; see"},
      {"fit --watch 1 -", "--watch cannot read standard input again"},
      {"gpus --all", "--all"},
      {"nodes a1 --search down", "excludes"},
      {"nodes --sort me", "--sort: 'me' is not name, cpus, memory or gpus"},
      {"limits -u ana --all", "--user excludes --all"},
      {"unused -u ana --me", "--user excludes --me"},
      {"history -n --me", "--name: '--me' is not a list"},
      {"history -E soon", "--until: 'soon' is not a time"},
      {"job", "ID is required"},
      {"job 1 2", "ID"},
      {"wait", "either ids or --me"},
      {"wait 1 --until never", "--until: never not in"},
      {"wait 1 --timeout 0", "--timeout: '0' is not a time"},
      {"wait 1 --watch", "wait takes no --watch"}};
  for (const auto& [line, message] : cases) {
    const absl::StatusOr<CommandLine> read = ReadTyped(line);
    EXPECT_THAT(ErrorOf(read), HasSubstr(message)) << line;
    EXPECT_EQ(ExitCodeOf(read.status()), kUsage) << line;
  }
}

TEST(CommandLine, OnlyThePlainQueueTakesAnEmptyUserOrPartition) {
  EXPECT_EQ(ErrorOf(ReadCommandLine({"jobs", "-u", "", "-p", ""})), "no error");
  for (const Words& words :
       {Words{"jobs", "-h", "-u", "", "-o", "%i"}, Words{"jobs", "-u", "", "-o", "%i"},
        Words{"jobs", "-p", "", "--noheader"}, Words{"history", "-p", ""}})
    EXPECT_THAT(ErrorOf(ReadCommandLine(words)), StartsWith("--user or --partition is empty"));
  EXPECT_THAT(ErrorOf(ReadCommandLine({"jobs", "-j", ""})), HasSubstr("'' is not a list"));
}

TEST(Respell, BesideOtherFlagsOfJobsDashHLeavesOutTheHeader) {
  EXPECT_EQ(Respelled("jobs -h -o %i"), "jobs --noheader -o %i");
  EXPECT_EQ(Respelled("jobs -ho %i"), "jobs --noheader -o %i");
  EXPECT_EQ(Respelled("jobs -ho%i -h"), "jobs --noheader -o%i --noheader");
  for (const char* line : {"-h jobs", "history -h -u ana"}) EXPECT_EQ(Respelled(line), line);
}

TEST(Respell, WatchTakesTheNextWordOnlyIfThatCanBeItsPeriod) {
  EXPECT_EQ(Respelled("-w"), "nodes --watch=2");
  EXPECT_EQ(Respelled("-w jobs"), "--watch=2 jobs");
  EXPECT_EQ(Respelled("jobs -w --me"), "jobs --watch=2 --me");
  EXPECT_EQ(Respelled("jobs -w 5"), "jobs --watch 5");
  EXPECT_EQ(Respelled("job --watch 7"), "job --watch=2 7");
  EXPECT_EQ(Respelled("job --watch 5 7"), "job --watch 5 7");
  EXPECT_EQ(Respelled("nodes --watch a1"), "nodes --watch=2 a1");
  EXPECT_EQ(Respelled("nodes --watch 5"), "nodes --watch 5");
  EXPECT_EQ(Respelled("fit --watch train.sh"), "fit --watch=2 train.sh");
  EXPECT_EQ(Respelled("fit -w a1"), "fit --watch a1");
}

TEST(Respell, ASizeAndItsUnitAreOneWord) {
  EXPECT_EQ(Respelled("fit --mem 200 G"), "fit --mem 200G");
  EXPECT_EQ(Respelled("fit --mem=200 GB"), "fit --mem=200GB");
  EXPECT_EQ(Respelled("fit --mem-per-gpu 1.5 GiB"), "fit --mem-per-gpu 1.5GiB");
  for (const char* line : {"fit --mem 200 go.sh", "fit --mem 2G G", "fit -c 2 G"})
    EXPECT_EQ(Respelled(line), line);
}

TEST(JobFilters, EachUseOfAFlagAddsToItsList) {
  const auto request = FilteredBy({"-u", "ana,ben", "--users=cai", "--nodelist", "a[1,3],b"});
  EXPECT_THAT(request.users(), ElementsAre("ana", "ben", "cai"));
  EXPECT_EQ(request.nodes(), "a[1,3],b");
}

TEST(JobFilters, AStepStandsForItsJob) {
  EXPECT_THAT(FilteredBy({"-j", "13.1,14_[1,3]"}).ids(), ElementsAre("13", "14_[1,3]"));
}

TEST(JobFilters, StatesMayBeCodesAndAllIsNoFilter) {
  EXPECT_THAT(FilteredBy({"-t", "pd,TIMEOUT"}).state(), ElementsAre("PENDING", "TIMEOUT"));
  EXPECT_THAT(FilteredBy({"-t", "R,All"}).state(), IsEmpty());
}

}  // namespace
}  // namespace slurmlens::cli
