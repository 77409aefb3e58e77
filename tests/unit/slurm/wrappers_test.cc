#include <gtest/gtest.h>

#include "slurm/commands/sacct.h"
#include "slurm/commands/sacctmgr.h"
#include "slurm/commands/statistics.h"
#include "slurm/commands/steps.h"
#include "support/builders.h"

namespace slurmlens::slurm {
namespace {

using test::ErrorOf;
using testing::IsSubstring;

// How many records a parser read, and how many it skipped. Nothing if it failed.
using Counts = std::optional<std::pair<size_t, uint64_t>>;

template <typename Result, typename Size>
Counts Count(const absl::StatusOr<Result>& result, Size size) {
  if (!result.ok()) return std::nullopt;
  if constexpr (requires { result->skipped; }) return {{size(*result), result->skipped.count}};
  return {{size(*result), 0}};
}

constexpr auto kSizeOfValue = [](const auto& read) { return read.value.size(); };
constexpr auto kSizeOfRows = [](const auto& read) { return read.rows.size(); };

struct Output {
  std::string_view file;
  Counts (*read)(std::string_view);
  bool is_table = true;  // A cut in its last record shows in the number of fields.
};

const Output kOutputs[] = {
    {"sinfo.txt",
     [](std::string_view text) {
       return Count(test::ReadSinfo(text), [](auto& read) { return read.nodes.size(); });
     }},
    {"squeue.txt",
     [](std::string_view text) {
       return Count(test::ReadSqueue(text), [](auto& read) { return read.jobs.size(); });
     }},
    {"squeue-steps.txt",
     [](std::string_view text) {
       return Count(ParseSteps(text), [](auto& read) { return read.size(); });
     }},
    {"sacct.txt",
     [](std::string_view text) {
       return Count(ParseSacct(text),
                    [](auto& read) { return read.jobs.jobs.size() + read.steps.size(); });
     }},
    {"sacctmgr.txt",
     [](std::string_view text) {
       return Count(ParseAssociations(text), [](auto& read) { return read.of_users.size(); });
     }},
    {"sacctmgr-users.txt",
     [](std::string_view text) {
       return Count(ParseAccountingUsers(text, ""), [](auto& read) { return read.by_name.size(); });
     },
     false},
    {"sshare.txt", [](std::string_view text) { return Count(ParseSshare(text), kSizeOfRows); }},
    {"sdiag.txt",
     [](std::string_view text) {
       return Count(ParseSdiag(text), [](auto& read) {
         return read.rpcs_by_user.size() + read.failed.value_or(1000);
       });
     },
     false},
    {"scontrol-licenses.txt",
     [](std::string_view text) { return Count(ParseLicenses(text), kSizeOfRows); }, false},
    {"scontrol-partitions.txt",
     [](std::string_view text) { return Count(ParsePartitions(text), kSizeOfValue); }, false},
    {"scontrol-reservations.txt",
     [](std::string_view text) { return Count(ParseReservations(text), kSizeOfValue); }, false},
    {"scontrol-nodes.txt",
     [](std::string_view text) {
       return Count(ParseNodeLayout(text, {}),
                    [](auto& read) { return read.value.details.size(); });
     },
     false}};

constexpr std::string_view kLines[] = {"Maintenance on Friday\n",
                                       "Bye\n",
                                       "\n\n",
                                       "Connection to login1 closed.\r\n",
                                       "+------+\n| Docs | Support | Status |\n+------+\n",
                                       "Docs | Support | Status\n",
                                       " * Run seff JOBID, see https://docs/?a=b\n",
                                       "Jobs failed: ask us\n",
                                       "Try: sinfo|less or mail us\n",
                                       "PLEASE QUOTE THE JOBID IN EVERY TICKET\n",
                                       "No jobs will start on Friday\n"};

TEST(Wrappers, LinesAroundAnyOutputChangeNothing) {
  for (const std::string_view folder : {"22.05", "unusual/26.05"}) {
    for (const Output& output : kOutputs) {
      const std::string plain = test::ReadFixture(folder, output.file);
      const Counts counts = output.read(plain);
      ASSERT_TRUE(counts) << output.file;
      for (const std::string_view line : kLines) {
        EXPECT_EQ(output.read(std::string(line) + plain + std::string(line)), counts)
            << output.file << ": " << line;
      }
      for (const std::string text : {"See you soon\x1b[0m", "Connecting... ", "Done."})
        EXPECT_EQ(output.read(fmt::format("{0}{1}{0}", text, plain)), counts)
            << output.file << ": " << text;
    }
  }
}

TEST(Wrappers, LinesAloneAreNoOutput) {
  for (const Output& output : kOutputs) {
    for (const std::string_view line : kLines)
      EXPECT_FALSE(output.read(line)) << output.file << ": " << line;
  }
}

TEST(Wrappers, OutputThatIsCutOffIsRefusedEvenBeforeALastLine) {
  for (const Output& output : kOutputs) {
    const std::string whole = test::ReadFixture("25.11", output.file);
    const size_t last_line = whole.rfind('\n', whole.find_last_not_of('\n')) + 1;
    for (size_t size = last_line + 1; size < whole.find_last_not_of("\x1e\n"); ++size) {
      if (Trim(whole.substr(last_line, size - last_line)).empty()) continue;
      EXPECT_FALSE(output.read(whole.substr(0, size))) << output.file << " at " << size;
    }
    if (!output.is_table) continue;
    const size_t second_field = whole.find_first_of("\x1f|", last_line) + 1;
    EXPECT_FALSE(output.read(whole.substr(0, second_field) + "Maintenance on Friday\n"))
        << output.file;
  }
}

TEST(Wrappers, ARecordOfScontrolThatIsCutOffIsRefusedBeforeALastLine) {
  const std::string whole = test::ReadFixture("25.11", "scontrol-partitions.txt");
  for (size_t size = whole.rfind("PartitionName=") + 15; size < whole.rfind(" MaxMemPer"); ++size)
    EXPECT_FALSE(ParsePartitions(whole.substr(0, size) + "Maintenance on Friday\n").ok()) << size;
  // As a shell's $(...) leaves it.
  EXPECT_TRUE(ParsePartitions(std::string(Trim(whole)) + "\nBye\n").ok());
}

TEST(Wrappers, AConfigurationThatIsCutOffNeverHidesLess) {
  const std::string whole =
      "Configuration data as of 1\nPrivateData   = accounts,jobs\nSLURM_VERSION = 22.05.8\n";
  const std::string dbd = whole + "PrivateData   = jobs\nSLURMDBD_VERSION = 22.05.8\n";
  for (const std::string_view after : {"", "\n", "Maintenance on Friday\n"}) {
    for (size_t size = 0; size < whole.rfind('.'); ++size)
      EXPECT_FALSE(ParseConfig(whole.substr(0, size).append(after)).ok()) << size << after;
    for (size_t size = 0; size < dbd.rfind('.'); ++size)
      EXPECT_FALSE(ParseAccountingConfig(dbd.substr(0, size).append(after)).ok()) << size << after;
  }
  // A recording has no title, and may have lost its final newline.
  for (const std::string_view cut : {"PrivateData = accounts", "PrivateData = accounts,joBye\n",
                                     "PrivateData = none\nSelectTypeParameters = CR_CO"})
    EXPECT_FALSE(ParseConfig(cut).ok()) << cut;
  EXPECT_TRUE(test::Must(ParseConfig(Trim(whole))).value.private_data.jobs);
  EXPECT_TRUE(test::Must(ParseAccountingConfig("PrivateData = none\nPrivateData = jobs"))
                  .private_data.jobs);
}

TEST(Wrappers, ABannerIsNoPartOfTheConfiguration) {
  const std::string plain = test::ReadFixture("25.11", "scontrol-config.txt");
  const ControllerConfig config = test::Must(ParseConfig("ClusterName=hpc\n\x1b[0m" + plain)).value;
  EXPECT_EQ(config.cluster_name, "lab");
  EXPECT_TRUE(config.enforces_qos);
}

TEST(Wrappers, ALastLineIsNoPartOfAJobsName) {
  const auto name_in = [](std::string_view last_title, std::string_view rest) {
    const std::string output = fmt::format(
        "JobID|JobIDRaw|State|NodeList|Start|ExitCode|JobName{}\n7|7|FAILED|n1|1|1:0|{}",
        last_title, rest);
    return std::string(test::Must(ParseSacct(output)).jobs.jobs[0].name);
  };
  EXPECT_EQ(name_in("|UID", "two|6001\nlines\n"), "two");
  EXPECT_EQ(name_in("", "two\nlines\n"), "two\nlines");  // As in stored recordings.
  EXPECT_TRUE(SacctFormat(2605).ends_with(",UID"));
}

TEST(Wrappers, TheVersionIsSlurmsOwn) {
  for (const std::string_view output :
       {"Ubuntu 20.04.6 LTS\nslurm-wlm 22.05.8\n",
        "slurm 22.05.8\r\nslurm 25.11.1 comes on Friday\n", "5.15.0\nslurm 22.05.8\n1.2.3\n",
        "Loading slurm 20.11.9\nslurm 22.05.8\n", "22.05.8\n",
        "slurm-wrapper 1.4.2\nslurm 22.05.8\n", "Connecting... slurm-wlm 22.05.8\n",
        "\x1b[0mslurm 22.05.8\n"}) {
    EXPECT_EQ(test::Must(ParseVersionOutput(output)).text, "22.05.8") << output;
  }
  EXPECT_FALSE(ParseVersionOutput("Welcome to Ubuntu 22.04.6 LTS\n").ok());
}

TEST(Wrappers, InSlurmsOwnFormatAJobsNameCannotForgeATable) {
  const std::string header = "Welcome\n  JOBID PARTITION  NAME  USER ST\n";
  for (const std::string& name :
       {std::string("train"), "\n" + test::SqueueOutput({{.id = "666"}})}) {
    const auto read = test::ReadSqueue(fmt::format("{}  7 gpu {} ana R\n", header, name));
    EXPECT_PRED_FORMAT2(IsSubstring, "wrapper must pass on", ErrorOf(read));
    // The text of DATA_LOSS is not shown to every caller.
    EXPECT_FALSE(absl::IsDataLoss(read.status()));
  }
}

TEST(Wrappers, TimesInSlurmsOwnFormatNameTheCure) {
  const auto jobs = test::JobsWith({{.submit = "2026-01-31T12:00:00"}});
  ASSERT_EQ(jobs->warnings.size(), 1U);
  EXPECT_PRED_FORMAT2(IsSubstring, "SLURM_TIME_FORMAT", jobs->warnings[0].message);
  EXPECT_TRUE(test::JobsWith({{.name = "2026-01-31T12:00:00"}})->warnings.empty());
  EXPECT_PRED_FORMAT2(
      IsSubstring, "wrapper must pass on",
      ErrorOf(ParseReservations(
          "ReservationName=r StartTime=2026-01-31T12:00:00 EndTime=2026-01-31T13:00:00\n")));
}

}  // namespace
}  // namespace slurmlens::slurm
