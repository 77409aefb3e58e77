#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include "base/text.h"
#include "sbatch/asked_job.h"
#include "support/status.h"

namespace slurmlens::cli {
namespace {

using test::ErrorOf;
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kClean = R"(#!/bin/bash
# Fine-tunes the café model.
#SBATCH --job-name="fine tune"
#SBATCH --partition=research
#SBATCH --gres=gpu:a100:4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --mem=200G
#SBATCH --time=1-12:00:00

srun python train.py
)";
const std::string kCleanRequest =
    R"(memory: "200G" time_limit_seconds: 129600 partition: "research" tasks_per_node: 4 )"
    R"(cpus_per_task: 8 gres: "gpu:a100:4")";

std::string Changed(std::string_view old, std::string_view with, std::string text = kClean) {
  EXPECT_NE(text.find(old), text.npos) << old;
  for (size_t at = 0; (at = text.find(old, at)) != text.npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

std::string WithLine10(const std::string& line) { return Changed("\nsrun", line + "\nsrun"); }

std::string Fields(const v1::FindCapacityRequest& request) {
  std::string text;
  google::protobuf::TextFormat::PrintToString(request, &text);
  return Join(Split(text, "\n"), " ");
}

GivenOption Given(std::string_view name, const char* value = "") {
  return {FindSbatchOption(name), value};
}

std::string FieldsOf(std::string_view name, const char* value) {
  const auto job = ReadAskedJob({.options = {Given(name, value)}});
  return job.ok() ? Fields(job->request) : ErrorOf(job);
}

// Each test has a working folder of its own.
class Script : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    for (const char* name : {"SBATCH_TIMELIMIT", "SBATCH_MEM_PER_CPU", "SBATCH_PARTITION"})
      unsetenv(name);
    std::filesystem::current_path(before_);
    std::filesystem::remove_all(folder_);
  }

  static absl::StatusOr<AskedJob> Ask(const std::string& script,
                                      std::vector<GivenOption> options = {}) {
    std::ofstream("train.sh") << script;
    return ReadAskedJob({.script = "train.sh", .options = std::move(options)});
  }

  const std::filesystem::path before_ = std::filesystem::current_path();
  std::string folder_ = testing::TempDir() + "script-XXXXXX";
};

TEST_F(Script, SpellingsThatSbatchTakesReadAlike) {
  const std::string letters = Changed("--cpus-per-task=", "-c", Changed("--partition=", "-p "));
  for (const std::string& script :
       {kClean, Changed("--time=", "-t ", letters), Changed("--cpus-per-task=", "-Qc"),
        Changed("=", " "), Changed("#SBATCH ", "#SBATCH\t"),
        Changed("model. --", "model.\n#SBATCH --", Changed("\n#SBATCH --", " --")),
        Changed("--partition", "--part", Changed("--cpus-per-task", "--cpus-per-t")),
        Changed("=gpu:a100:4", "='gpu:a100:4'", Changed("=200G", "=\"200G\"")),
        Changed("200G", "200G  # it's for each node", Changed("=8", "=8#cores")),
        Changed("\n", "  \n"), Changed("\n#SBATCH", "\n\n  # Next:\n#SBATCH"),
        WithLine10("##SBATCH --mem=9T\n# SBATCH --mem=9T"),
        Changed("#SBATCH --mem", "#SBATCH --mem=9T\n#SBATCH --mem"),
        kClean.substr(0, kClean.find("\n\n")), Changed("é", "\xe9")}) {
    SCOPED_TRACE(script);
    const AskedJob job = Must(Ask(script));
    EXPECT_EQ(Fields(job.request), kCleanRequest);
    EXPECT_THAT(job.notices, IsEmpty());
    EXPECT_THAT(job.unjudged, IsEmpty());
    EXPECT_THAT(job.passed_on, ElementsAre("train.sh"));
  }
}

TEST_F(Script, WhatSbatchWouldRefuseOrPassOverHasOneWarning) {
  const std::pair<std::string, const char*> cases[] = {
      {Changed("\n", "\r\n"), "Windows line breaks"},
      {"\ufeff" + kClean, "first bytes must be #!"},
      {"\n" + kClean, "its very first bytes"},
      {Changed("200G", "200GiB"), "line 8: sbatch will refuse --mem=200GiB"},
      {Changed("1-12:00:00", "36h"), "line 9: sbatch will refuse --time=36h"},
      {WithLine10(" #SBATCH --mem=9T"), "line 10: sbatch passes over this line, as it is indented"},
      {WithLine10("#sbatch --mem=9T"),
       "line 10: sbatch passes over this line, as it is not in capitals"},
      {kClean + Join(std::vector<std::string>(9, "#SBATCH --mem=9T\n"), ""),
       "line 12: sbatch passes over #SBATCH lines from here on, as line 11 is a command"}};
  for (const auto& [script, warning] : cases) {
    const AskedJob job = Must(Ask(script));
    EXPECT_THAT(job.notices, ElementsAre(HasSubstr(warning)));
    const bool is_gib = script.find("GiB") != script.npos;
    EXPECT_EQ(Fields(job.request), Changed("200G", is_gib ? "200GiB" : "200G", kCleanRequest));
  }
}

TEST_F(Script, ABadOneIsAnErrorThatSaysWhere) {
  const std::pair<std::string, const char*> cases[] = {
      {Changed("200G", "lots"), "train.sh, line 8: --mem: 'lots' is not a size"},
      {Changed("200G", "200 G"), "train.sh, line 8: 'G' is not an option"},
      {Changed("=8", "=$CPUS"), "train.sh, line 7: --cpus-per-task: '$CPUS' is not"},
      {Changed("1-12:00:00", "1:2:3:4"), "train.sh, line 9: --time: '1:2:3:4' is not"},
      {Changed("=1-12:00:00", ""), "train.sh, line 9: --time needs a value"},
      {Changed("tune\"", "tune"), "train.sh, line 3: a quote is not closed"},
      {Changed("--mem", "--me"), "train.sh, line 8: --me could be --mem or"},
      {Changed("--mem", "–mem"), "train.sh, line 8: '–mem=200G' is not an option; retype it"},
      {Changed(" --mem", "\u00a0--mem"),
       "is not an option; retype it with plain dashes and spaces"},
      {WithLine10("#SBATCH --hold=yes"), "train.sh, line 10: --hold takes no value"},
      {"#!/bin/sh\n#SBATCH --mem=1G\n#SBATCH --mem-per-cpu=1G\nhostname\n",
       "only one of --mem=1G (train.sh, line 2) and --mem-per-cpu=1G (train.sh, line 3)"},
      {std::string("\xff\xfe#\0!\0", 6), "UTF-16"},
      {"", "does not start with #!"},
      {kClean + std::string(4 << 20, '#'), "larger than 4 MiB"}};
  for (const auto& [script, message] : cases) {
    const absl::StatusOr<AskedJob> job = Ask(script);
    EXPECT_THAT(ErrorOf(job), HasSubstr(message));
    EXPECT_TRUE(absl::IsInvalidArgument(job.status())) << message;
  }
}

TEST_F(Script, OneThatCannotBeReadIsNamed) {
  EXPECT_THAT(ReadAskedJob({"none.sh"}).status().ToString(),
              HasSubstr("INVALID_ARGUMENT: cannot read none.sh: No such file"));
  EXPECT_EQ(ReadAskedJob({"."}).status(), Invalid("cannot read .: Is a directory"));
}

TEST_F(Script, WhatCannotBeJudgedIsNamedWithItsLine) {
  const std::pair<const char*, std::string> cases[] = {
      {"#SBATCH --licenses=matlab:2", "--licenses=matlab:2"},
      {"#SBATCH -a 1-50", "--array=1-50"},
      {"#SBATCH --site-option on", "the unknown option '--site-option'"},
      {"#SBATCH hetjob\n#SBATCH --mem=9T", "the further components of a heterogeneous job"},
      {"#PBS -l mem=9tb", "another scheduler's directive"}};
  for (const auto& [line, named] : cases) {
    const AskedJob job = Must(Ask(WithLine10(line)));
    EXPECT_THAT(job.unjudged, ElementsAre(named + " (train.sh, line 10)"));
    EXPECT_EQ(Fields(job.request), kCleanRequest);
    EXPECT_THAT(job.passed_on, ElementsAre("train.sh"));
  }
}

TEST_F(Script, VariablesOverrideItAndFlagsOverrideBoth) {
  setenv("SBATCH_MEM_PER_CPU", "9T", 1);  // It yields to the script's --mem.
  EXPECT_EQ(Fields(Must(Ask(kClean)).request), kCleanRequest);
  setenv("SBATCH_TIMELIMIT", "60", 1);
  EXPECT_EQ(Must(Ask(kClean)).request.time_limit_seconds(), 3600);
  EXPECT_EQ(Must(Ask(kClean, {Given("time", "2h")})).request.time_limit_seconds(), 7200);
}

TEST_F(Script, WithoutOneThePartitionOfTheEnvironmentDoesNotCount) {
  setenv("SBATCH_PARTITION", "cpu", 1);
  EXPECT_EQ(Must(Ask(kClean)).request.partition(), "cpu");
  EXPECT_EQ(Must(ReadAskedJob({})).request.partition(), "");
}

TEST_F(Script, TheDaemonsErrorNamesTheOptionAndItsLine) {
  const AskedJob job = Must(Ask(kClean, {Given("gpus", "4")}));
  EXPECT_EQ(NameOption(job, Invalid("memory: bad")), Invalid("train.sh, line 8: --mem: bad"));
  EXPECT_EQ(NameOption(job, Invalid("total_gpus: bad")), Invalid("--total-gpus: bad"));
  EXPECT_EQ(NameOption(job, Invalid("qos: bad")), Invalid("qos: bad"));
}

TEST_F(Script, AnOfferOverridesWhatItHasAndWarnsOfTheRest) {
  const AskedJob job = Must(Ask("#!/bin/sh\n#SBATCH --gpus-per-node=9 -A nlp --mem-per-cpu=1G",
                                {Given("job-name", "my run")}));
  v1::PartitionFit offer;
  offer.set_account("vision");
  offer.add_sbatch_flags("--gres=gpu:a100:2,tmp:1G");
  offer.add_sbatch_flags("--mem=8G");
  EXPECT_THAT(CompleteCommand(job, offer), ElementsAre(HasSubstr("remove --mem-per-cpu=1G")));
  EXPECT_THAT(offer.sbatch_flags(), ElementsAre("--gpus-per-node=a100:2", "--gres=tmp:1G",
                                                "--mem=8G", "--account=vision"));
  EXPECT_THAT(offer.command(), testing::EndsWith("my run' train.sh"));
}

TEST(SbatchOptions, EachValueSetsItsFields) {
  EXPECT_EQ(FieldsOf("gpus", "4"), "total_gpus: 4");
  EXPECT_EQ(FieldsOf("gpus-per-node", "gpu:h100:4"), R"(gpus: 4 gpu_model: "h100")");
  EXPECT_EQ(FieldsOf("gpus-per-task", "h100"), R"(gpu_model: "h100" gpus_per_task: 1)");
  EXPECT_EQ(FieldsOf("gpus-per-node", "h100:0"), "");
  EXPECT_EQ(FieldsOf("nodes", "2-4"), "nodes: 2 max_nodes: 4");
  EXPECT_EQ(FieldsOf("cpus-per-task", "8"), "cpus_per_task: 8");
  EXPECT_EQ(FieldsOf("mincpus", "8"), "cpus: 8");
  EXPECT_EQ(FieldsOf("mem", "0"), "all_memory: true");
  EXPECT_EQ(FieldsOf("exclusive", ""), "exclusive: true");
  EXPECT_EQ(FieldsOf("time", "90"), "time_limit_seconds: 5400");
  for (const char* none : {"0", "-1", "UNLIMITED"})
    EXPECT_EQ(FieldsOf("time", none), "time_limit_seconds: 4294967295");
  EXPECT_EQ(FieldsOf("gpus", "a100:many"), "--gpus: 'a100:many' is not like 4 or h100:4");
}

TEST(SbatchOptions, MemoryIsAskedForInOneWay) {
  EXPECT_EQ(ReadAskedJob({.options = {Given("mem", "1G"), Given("mem-per-cpu", "1G")}}).status(),
            Invalid("sbatch takes only one of --mem=1G and --mem-per-cpu=1G"));
}

TEST(SbatchOptions, OnlyThoseThatMayHoldAJobBackAreNamedButAllArePassedOn) {
  const AskedJob job = Must(ReadAskedJob(
      {.options = {Given("output", "log"), Given("contiguous"), Given("exclusive", "user")}}));
  EXPECT_THAT(job.unjudged, ElementsAre("--contiguous", "--exclusive=user"));
  EXPECT_THAT(job.passed_on, ElementsAre("--contiguous", "--exclusive=user", "--output=log"));
  EXPECT_EQ(Fields(job.request), "");
}

}  // namespace
}  // namespace slurmlens::cli
