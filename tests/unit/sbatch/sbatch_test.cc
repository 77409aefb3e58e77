#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include "base/text.h"
#include "sbatch/commands.h"
#include "sbatch/script.h"
#include "support/status.h"

namespace slurmlens::sbatch {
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

absl::StatusOr<AskedJob> AskWhole(const std::string& script, const std::string& options = "",
                                  const std::string& variables = "") {
  v1::FindCapacityRequest request;
  request.set_script(script);
  request.set_script_name("train.sh");
  request.set_options(options);
  request.set_variables(variables);
  return ReadAskedJob(request, {"lab", 2205});
}

// As a client asks, with only the script's head.
absl::StatusOr<AskedJob> Ask(const std::string& script, const std::string& options = "",
                             const std::string& variables = "") {
  ASSIGN_OR_RETURN(const std::string head, HeadOf("train.sh", script));
  return AskWhole(head, options, variables);
}

std::string FieldsOf(std::string_view name, const std::string& value) {
  const auto job = AskWhole("", GivenOption{FindOption(name), value}.AsFlag());
  return job.ok() ? Fields(job->request) : ErrorOf(job);
}

std::vector<std::string> PhrasesOf(const AskedJob& job) {
  std::vector<std::string> phrases;
  for (const terms::Unjudged& one : job.unjudged) phrases.push_back(one.phrase);
  return phrases;
}

TEST(Script, SpellingsThatSbatchTakesReadAlike) {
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
    EXPECT_THAT(job.passed_on, IsEmpty());
  }
}

TEST(Script, WhatSbatchWouldRefuseOrPassOverHasOneWarning) {
  const std::pair<std::string, const char*> cases[] = {
      {Changed("\n", "\r\n"), "Windows line breaks"},
      {"\ufeff" + kClean, "first bytes must be #!"},
      {"\n" + kClean, "its very first bytes"},
      {WithLine10(" #SBATCH --mem=9T"), "line 10: sbatch passes over this line, as it is indented"},
      {WithLine10("#sbatch --mem=9T"),
       "line 10: sbatch passes over this line, as it is not in capitals"},
      {kClean + Join(std::vector<std::string>(9, "#SBATCH --mem=9T\n"), ""),
       "line 12: sbatch passes over #SBATCH lines from here on, as line 11 is a command"}};
  for (const auto& [script, warning] : cases) {
    for (AskedJob job : {Must(Ask(script)), Must(AskWhole(script))}) {
      EXPECT_EQ(job.refusals.empty(), std::string_view(warning).starts_with("line"));
      job.notices.insert(job.notices.end(), job.refusals.begin(), job.refusals.end());
      EXPECT_THAT(job.notices, ElementsAre(HasSubstr(warning)));
      EXPECT_EQ(Fields(job.request), kCleanRequest);
    }
  }
}

TEST(Script, ItsHeadHasNoCommandAndNoComment) {
  EXPECT_EQ(
      Must(HeadOf("s", "#!/bin/sh -x\n# secret\n#SBATCH -c 2\n\nexport KEY=1\nls\n#SBATCH -N 2\n")),
      "#!\n\n#SBATCH -c 2\n\n:\n\n#SBATCH\n");
}

TEST(Script, ABadOneIsAnErrorThatSaysWhere) {
  const std::pair<std::string, const char*> cases[] = {
      {Changed("200G", "lots"), "train.sh, line 8: --mem: 'lots' is not a size"},
      {Changed("200G", "200GiB"),
       "train.sh, line 8: --mem: '200GiB' is not a size that sbatch takes"},
      {Changed("1-12:00:00", "36h"),
       "train.sh, line 9: --time: '36h' is not a time that sbatch takes"},
      {WithLine10("#SBATCH --mail-type=DONE"), "line 10: --mail-type: 'DONE' is not"},
      {WithLine10("#SBATCH --signal=B:USER1@60"), "line 10: --signal: 'B:USER1@60' is not"},
      {WithLine10("#SBATCH --dependency=afterok:$FIRST"), "line 10: --dependency:"},
      {WithLine10("#SBATCH --open-mode=overwrite"), "line 10: --open-mode:"},
      {WithLine10("#SBATCH --segment=2"),
       "--segment=2 (train.sh, line 10): Slurm 22.05 has no such option"},
      {WithLine10("#SBATCH -M other"),
       "--clusters=other (train.sh, line 10) is for another cluster"},
      {WithLine10("#SBATCH --gpus-per-task=1"), "name the GPUs' type in both"},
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
      {"", "does not start with #!"}};
  for (const auto& [script, message] : cases) {
    const absl::StatusOr<AskedJob> job = Ask(script);
    EXPECT_THAT(ErrorOf(job), HasSubstr(message));
    EXPECT_TRUE(absl::IsInvalidArgument(job.status())) << message;
  }
}

TEST(Script, WhatCannotBeJudgedIsNamedWithItsLine) {
  const std::pair<const char*, std::string> cases[] = {
      {"#SBATCH --begin=noon", "--begin=noon"},
      {"#SBATCH -d afterok:7", "--dependency=afterok:7"},
      {"#SBATCH -M lab,other", "--clusters=lab,other"},
      {"#DW jobdw capacity=1GB", "a burst buffer"},
      {"#SBATCH --site-option on", "the unknown option '--site-option'"},
      {"#SBATCH hetjob\n#SBATCH --mem=9T", "the further components of a heterogeneous job"},
      {"#PBS -l mem=9tb", "another scheduler's directive"}};
  for (const auto& [line, named] : cases) {
    const AskedJob job = Must(Ask(WithLine10(line)));
    EXPECT_THAT(PhrasesOf(job), ElementsAre(named + " (train.sh, line 10)"));
    EXPECT_EQ(Fields(job.request), kCleanRequest);
    EXPECT_THAT(job.passed_on, IsEmpty());
  }
}

TEST(Script, VariablesOverrideItAndFlagsOverrideBoth) {
  // This one yields to the script's --mem.
  EXPECT_EQ(Fields(Must(Ask(kClean, "", "SBATCH_MEM_PER_CPU=9T")).request), kCleanRequest);
  EXPECT_EQ(Must(Ask(kClean, "", "SBATCH_TIMELIMIT=60")).request.time_limit_seconds(), 3600);
  EXPECT_EQ(Must(Ask(kClean, "-t 2h", "SBATCH_TIMELIMIT=60")).request.time_limit_seconds(), 7200);
}

TEST(Script, TheVariablesThatSitesSetInProfilesCount) {
  EXPECT_EQ(Must(Ask(kClean, "", "SLURM_HINT=nomultithread")).request.hint(), "nomultithread");
  EXPECT_EQ(Must(Ask(kClean, "--threads-per-core=2", "SLURM_HINT=nomultithread")).request.hint(),
            "");
  EXPECT_THAT(ErrorOf(Ask(kClean, "", "SLURM_CLUSTERS=other")), HasSubstr("for another cluster"));
  EXPECT_THAT(PhrasesOf(Must(Ask(kClean, "", "SLURM_CLUSTERS=LAB\nSBATCH_NEW=\nHOME=/"))),
              ElementsAre("the unknown variable 'SBATCH_NEW'"));
}

TEST(Script, WithoutOneThePartitionOfTheEnvironmentDoesNotCount) {
  EXPECT_EQ(Must(Ask(kClean, "", "SBATCH_PARTITION=cpu")).request.partition(), "cpu");
  EXPECT_EQ(Must(AskWhole("", "", "SBATCH_PARTITION=cpu")).request.partition(), "");
}

TEST(Script, AnErrorAboutAFieldNamesTheOptionAndItsLine) {
  const AskedJob job = Must(Ask(kClean, "--gpus=4"));
  EXPECT_EQ(NameOption(job, Invalid("memory: bad")), Invalid("train.sh, line 8: --mem: bad"));
  EXPECT_EQ(NameOption(job, Invalid("total_gpus: bad")), Invalid("--gpus: bad"));
  EXPECT_EQ(NameOption(job, Invalid("qos: bad")), Invalid("qos: bad"));
}

TEST(Script, AnOfferOverridesWhatItHas) {
  const AskedJob job = Must(Ask("#!/bin/sh\n#SBATCH --gpus-per-node=9 -A nlp --mem-per-cpu=1G",
                                QuoteForDirective("--job-name=my #run")));
  EXPECT_TRUE(job.keeps_way_of_memory);
  v1::PartitionFit offer;
  offer.set_account("vision");
  SetCommands(job, std::vector<std::string>{"--gres=gpu:a100:2,tmp:1G", "--array=1-3"}, offer);
  EXPECT_THAT(offer.sbatch_flags(), ElementsAre("--gpus-per-node=a100:2", "--gres=tmp:1G",
                                                "--array=1-3", "--account=vision"));
  EXPECT_THAT(offer.command(), testing::EndsWith("my #run' train.sh"));
  EXPECT_EQ(offer.srun_command(), "srun --gres=gpu:a100:2,tmp:1G --pty bash");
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

TEST(SbatchOptions, EachThatIsJudgedSetsAFieldAndEachVariableHasItsOption) {
  for (const Option& option : Options()) {
    if (option.treatment->kind == terms::Treatment::kJudged &&
        !option.name.starts_with("cluster")) {
      EXPECT_NE(option.read, nullptr) << option.name;
    }
  }
  for (const terms::Row& row : terms::Table()) {
    if (row.place != terms::Place::kVariable || row.treatment.kind != terms::Treatment::kJudged)
      continue;
    for (const std::string_view entry : Split(row.names, " "))
      EXPECT_NE(OptionOfVariable(terms::BareName(entry)), nullptr) << entry;
  }
}

TEST(SbatchOptions, MemoryIsAskedForInOneWay) {
  EXPECT_EQ(AskWhole("", "--mem=1G --mem-per-cpu=1G").status(),
            Invalid("sbatch takes only one of --mem=1G and --mem-per-cpu=1G"));
}

TEST(SbatchOptions, OnlyThoseThatMayHoldAJobBackAreNamedButAllArePassedOn) {
  const AskedJob job = Must(AskWhole("", "--output=log --contiguous --exclusive=user"));
  EXPECT_THAT(PhrasesOf(job), ElementsAre("--contiguous", "--exclusive=user"));
  EXPECT_THAT(job.passed_on, ElementsAre("--output=log", "--contiguous", "--exclusive=user"));
  EXPECT_EQ(Fields(job.request), "");
}

}  // namespace
}  // namespace slurmlens::sbatch
