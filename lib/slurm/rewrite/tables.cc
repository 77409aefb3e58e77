#include "base/text.h"
#include "model/jobs/phase.h"
#include "slurm/commands/sinfo.h"
#include "slurm/commands/steps.h"
#include "slurm/records/job_columns.h"
#include "slurm/rewrite/formats.h"
#include "slurm/text/bar_table.h"
#include "slurm/text/sacct_rows.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

// Columns go by their names in `squeue --Format`, `sinfo --Format` and `sacct --format`. A column
// that is in neither list, and has no rule in RewriteField, is emptied.
constexpr std::string_view kKeptColumns =
    "JobID JobIDRaw JobArrayID ArrayJobID ArrayTaskID HetJobID HetJobOffset QOS Partition "
    "NodeList SchedNodes NumNodes NumCPUs NumTasks Sockets MinMemory ReqTRES AllocTRES tres-alloc "
    "tres-per-job tres-per-node tres-per-socket tres-per-task SubmitTime Submit EligibleTime "
    "Eligible StartTime Start EndTime End TimeLimit Timelimit PriorityLong Dependency RestartCnt "
    "Restarts FailedNode exit_code ExitCode Feature Exclusive BatchFlag BatchHost SLUID "
    "OverSubscribe "
    "OldOverSubscribe ReqNodes ExcNodes cpus-per-task Licenses TimeUsed Elapsed MinCPUs Threads "
    "MinTmpDisk Contiguous cpus-per-tres Nice Cores CoreSpec StepID StepState Nodes PartitionName "
    "Available "
    "StateComplete CPUsState "
    "TotalCPU NTasks TRESUsageInTot TRESUsageInMax CPUsLoad Memory AllocMem FreeMem Gres GresUsed "
    "Features features_act TimeStamp";

constexpr std::pair<std::string_view, TextKind> kReplacedColumns[] = {
    {"Name", TextKind::kJobName},
    {"JobName", TextKind::kJobName},
    {"StepName", TextKind::kJobName},
    {"UserName", TextKind::kUser},
    {"User", TextKind::kUser},
    {"UserID", TextKind::kId},
    {"UID", TextKind::kId},
    {"GroupID", TextKind::kId},
    {"WCKey", TextKind::kComment},
    {"Account", TextKind::kAccount},
    {"Reservation", TextKind::kReservation},
    {"Command", TextKind::kPath},
    {"WorkDir", TextKind::kPath},
    {"Comment", TextKind::kComment},
    {"admin_comment", TextKind::kComment},
    {"AdminComment", TextKind::kComment}};

constexpr std::string_view kLogColumns[] = {"STDOUT", "STDERR", "StdOut", "StdErr"};

// Rewrites the rows of one table.
class TableRewriter {
 public:
  TableRewriter(std::vector<std::string_view> columns, const ReplaceText& replace)
      : columns_(std::move(columns)), replace_(replace), is_of_nodes_(columns_[0] == "NodeList") {
    const std::vector<std::string_view> kept = Split(kKeptColumns, " ");
    for (const std::string_view column : columns_) is_kept_.push_back(Contains(kept, column));
  }

  // The fields with byte 0x1f between them.
  std::string Rewrite(Fields row) const {
    std::vector<std::string> fields(std::min(row.size(), columns_.size()));
    for (size_t i = 0; i < fields.size(); ++i)
      fields[i] = is_kept_[i] ? std::string(row[i]) : RewriteField(columns_[i], row[i], row);
    return Join(fields, "\x1f");
  }

 private:
  std::string RewriteField(std::string_view column, std::string_view text, Fields row) const {
    if (is_of_nodes_) {
      if (column == "User" && text != "Unknown")
        return ReplaceValue(TextKind::kUser, text, replace_);
      if (column != "Reason") return "Unknown";
      return ValueOrEmpty(text).empty() ? std::string(text) : replace_(TextKind::kNodeReason, text);
    }
    if (column == "Reason") return RewriteReason(text);
    if (column == "State") {
      const size_t by = text.find(" by ");
      if (by == text.npos) return std::string(text);
      return fmt::format("{} by {}", text.substr(0, by),
                         ReplaceValue(TextKind::kId, text.substr(by + 4), replace_));
    }
    if (Contains(kLogColumns, column)) return RewriteLogPath(text, row);
    // The steps batch, extern and interactive are named after their ids.
    if (column.ends_with("Name") && !text.empty() && Cut(row[0], '.').second == text)
      return std::string(text);
    for (const auto& [name, kind] : kReplacedColumns) {
      if (name == column) return ReplaceValue(kind, text, replace_);
    }
    return "";
  }

  // Slurm's own words and nodes' names stay, though an account may be called priority or gpu too.
  std::string RewriteReason(std::string_view text) const {
    constexpr std::string_view kBefore = "Reservation ", kAfter = " was deleted";
    if (MeansReservationWasDeleted(text) && text.size() > kBefore.size() + kAfter.size()) {
      const std::string_view name =
          text.substr(kBefore.size(), text.size() - kBefore.size() - kAfter.size());
      return fmt::format("{}{}{}", kBefore, replace_(TextKind::kReservation, name), kAfter);
    }
    const bool names_nobody =
        text.find_first_of(" _") == text.npos || text.starts_with("ReqNodeNotAvail") ||
        text.starts_with("Nodes required") || text.starts_with("Nodes_required");
    return names_nobody ? std::string(text) : replace_(TextKind::kSentence, text);
  }

  // The default file stays one, because the parser treats it apart.
  std::string RewriteLogPath(std::string_view path, Fields row) const {
    if (path == "/dev/null") return std::string(path);
    const size_t column = std::ranges::find(columns_, "WorkDir") - columns_.begin();
    const std::string_view folder = column < row.size() ? row[column] : "";
    std::string_view file = path;
    if (ConsumePrefix(file, folder) && file.starts_with("/slurm-") && file.ends_with(".out") &&
        file.find_first_not_of("0123456789_%Aaj", 7) == file.size() - 4) {
      return ReplaceValue(TextKind::kPath, folder, replace_) + std::string(file);
    }
    return ReplaceValue(TextKind::kPath, path, replace_);
  }

  const std::vector<std::string_view> columns_;
  const ReplaceText& replace_;
  const bool is_of_nodes_;
  std::vector<bool> is_kept_;
};

// Reads the outputs of a TableFormat, and writes one with the rows that `rewrite` makes.
Rewritten RewriteRows(std::span<const std::string_view> outputs, Fields columns,
                      const auto& rewrite) {
  constexpr std::string_view kRecordEnd = "\x1f\x1e\n";
  std::string rows;
  for (const std::string_view output : outputs) {
    TableReader reader(1, [&](Fields row) {
      columns =
          columns.first(std::min(columns.size(), row.size()));  // An older recording has fewer.
      rows.append(rewrite(row)).append(kRecordEnd);
      return absl::OkStatus();
    });
    reader.Feed(output);
    RETURN_IF_ERROR(reader.Finish().status());
  }
  return ToUpper(Join(columns, "\x1f")).append(kRecordEnd) + rows;
}

Rewritten RewriteTable(std::string_view output, Fields columns, const ReplaceText& replace) {
  const TableRewriter rewriter({columns.begin(), columns.end()}, replace);
  return RewriteRows({&output, 1}, columns, [&](Fields row) { return rewriter.Rewrite(row); });
}

}  // namespace

Rewritten RewriteSinfo(std::string_view output, const ReplaceText& replace) {
  return RewriteTable(output, SinfoFields(), replace);
}

Rewritten RewriteSteps(std::string_view output, const ReplaceText& replace) {
  return RewriteTable(output, StepFields(), replace);
}

Rewritten RewriteSqueue(std::string_view output, const ReplaceText& replace) {
  std::vector<std::string_view> columns;
  for (const JobColumn& column : JobColumns()) {
    if (!column.squeue.empty()) columns.push_back(column.squeue);
  }
  return RewriteTable(output, columns, replace);
}

Rewritten RewriteSacct(std::string_view output, const ReplaceText& replace) {
  ASSIGN_OR_RETURN(const SacctRows rows, SplitSacct(output));
  const TableRewriter rewriter(rows.titles, replace);
  std::string text = Join(rows.titles, "\x1f") + "\n";
  for (size_t i = 0; i < rows.size(); ++i) text += rewriter.Rewrite(rows[i]) + "\n";
  return text;
}

// The daemon names these tables' columns, and all others hold QOS, partitions and figures.
Rewritten RewriteBarTable(std::string_view output, std::string_view header,
                          const ReplaceText& replace) {
  constexpr std::string_view kAccountTitles[] = {"Account", "ParentName", "Par Name", "Def Acct"};
  std::string rows;
  const auto add = [&](Fields titles, Fields row) {
    for (size_t i = 0; i < row.size(); ++i) {
      // `sshare` shows an account's depth by spaces.
      const size_t depth = std::min(row[i].find_first_not_of(' '), row[i].size());
      const bool is_user = titles[i] == "User";
      rows += is_user || Contains(kAccountTitles, titles[i])
                  ? std::string(depth, ' ') +
                        ReplaceValue(is_user ? TextKind::kUser : TextKind::kAccount, Trim(row[i]),
                                     replace)
                  : std::string(row[i]);
      rows += i + 1 < row.size() ? "|" : "\n";
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ReadBarTable(output, header, add).status());
  return fmt::format("{}\n{}", Trim(Cut(output.substr(output.find(header)), '\n').first), rows);
}

absl::StatusOr<std::string> MergeSinfoOutputs(std::span<const std::string> outputs) {
  const std::vector<std::string_view> views(outputs.begin(), outputs.end());
  return RewriteRows(views, SinfoFields(), [](Fields row) { return Join(row, "\x1f"); });
}

}  // namespace slurmlens::slurm
