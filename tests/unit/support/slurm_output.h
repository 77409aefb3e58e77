#pragma once

// Writes what `sinfo` and `squeue` print, from rows that name only the fields that matter.

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/placements.h"
#include "slurm/commands/sinfo.h"
#include "slurm/commands/squeue.h"

namespace slurmlens::test {

inline constexpr std::string_view kSeparator = "\x1fq7w2e9r4t1";

// An idle node without GPUs.
struct SinfoRow {
  std::string name = "node1";
  std::string partition = "main";
  std::string partition_state = "up";
  std::string state = "idle";
  std::string cpus = "0/64/0/64";  // Allocated, idle, other, total.
  std::string memory = "1024";     // In MiB, as is the next.
  std::string allocated_memory = "0";
  std::string gres = "(null)";
  std::string used = "(null)";
  std::string features = "(null)";
  std::string reason = "none";
  std::string reason_time = "Unknown";
};

// A running job without GPUs.
struct SqueueRow {
  std::string id = "1";  // "7", "14_5", "14_[2-9%2]" or "17+1".
  std::string raw_id;    // If empty, the number that `id` starts with.
  std::string name = "train";
  std::string user = "ana";
  std::string uid = "6001";
  std::string account = "vision";
  std::string qos = "normal";
  std::string partition = "main";
  std::string state = "RUNNING";
  std::string reason = "None";
  std::string nodes;
  std::string scheduled_nodes = "(null)";
  std::string node_count = "1";
  std::string cpus = "1";
  std::string tasks = "1";
  std::string sockets = "*";
  std::string tres = "cpu=1,mem=1G,node=1";
  std::string per_job = "N/A";
  std::string per_node = "N/A";
  std::string per_socket = "N/A";
  std::string per_task = "N/A";
  std::string submit = "1000";
  std::string eligible = "1000";
  std::string start = "N/A";
  std::string end = "N/A";
  std::string time_limit = "UNLIMITED";
  std::string priority = "100";
  std::string dependency = "(null)";
  std::string restarts = "0";
  std::string exit_code = "0:0";
  std::string command = "/home/ana/train.sh";
  std::string work_dir = "/home/ana";
  std::string comment = "(null)";
  std::string constraint = "(null)";
  std::string oversubscribe = "OK";
  std::string min_memory = "1G";
  std::string reservation = "(null)";
  std::string admin_comment = "(null)";
  std::string required_nodes;
  std::string excluded_nodes;
  std::string licenses = "(null)";
  std::string min_cpus = "1";
  std::string threads_per_core = "*";
  std::string tmp = "0";
  std::string contiguous = "0";
  std::string cpus_per_gres = "N/A";
};

inline std::string Record(const std::vector<std::string>& fields, std::string_view separator) {
  return Join(fields, separator).append(separator).append("\x1e\n");
}

inline std::string Record(const SinfoRow& row, std::string_view separator) {
  return Record({row.name, row.partition, row.partition_state, row.state, row.cpus, "0.00",
                 row.memory, row.allocated_memory, "N/A", row.gres, row.used, row.features,
                 row.features, row.reason, row.reason_time, "Unknown"},
                separator);
}

inline std::string Record(const SqueueRow& row, std::string_view separator) {
  const size_t mark = row.id.find_first_of("_+");
  const std::string number = row.id.substr(0, mark);
  const char kind = mark == std::string::npos ? ' ' : row.id[mark];
  std::string index = kind == ' ' ? "" : row.id.substr(mark + 1);
  if (index.starts_with('[')) index = index.substr(1, index.size() - 2);
  const std::string raw_id = row.raw_id.empty() ? number : row.raw_id;
  std::string record;
  const auto add = [&](const std::vector<std::string>& fields) {
    record.append(Join(fields, separator)).append(separator);
  };
  add({raw_id, row.id, kind == '_' ? number : raw_id, kind == '_' ? index : "N/A"});
  add({kind == '+' ? number : "N/A", kind == '+' ? index : "N/A", row.name, row.user, row.uid});
  add({row.account, row.qos, row.partition, row.state, row.reason, row.nodes, row.scheduled_nodes});
  add({row.node_count, row.cpus, row.tasks, row.sockets, row.min_memory});
  add({row.tres, row.per_job, row.per_node, row.per_socket, row.per_task});
  add({row.submit, row.eligible, row.start, row.end, row.time_limit, row.priority});
  add({row.dependency, row.reservation, row.restarts, row.exit_code, row.command, row.work_dir});
  add({"/dev/null", "(null)", row.comment, row.constraint, row.oversubscribe, row.admin_comment});
  add({"", "", "", row.oversubscribe, row.oversubscribe, row.required_nodes, row.excluded_nodes});
  add({"", row.licenses, "", row.min_cpus, row.threads_per_core, row.tmp, row.contiguous});
  add({row.cpus_per_gres});
  // Columns that no test sets are empty.
  constexpr size_t kColumnsAbove = 59;
  static const size_t kColumns = Split(slurm::SqueueFormat(""), ",").size();
  for (size_t i = kColumnsAbove; i < kColumns; ++i) record.append(separator);
  return record.append("\x1e\n");
}

// The header that Slurm prints for a format: an upper-case title in place of each field.
inline std::string HeaderFor(std::string_view format) {
  std::string header;
  for (const std::string_view column : Split(format, ",")) {
    const auto [field, suffix] = Cut(column, ':');
    header.append(ToUpper(field)).append(suffix);
  }
  return header.append("\n");
}

inline std::string SinfoOutput(const std::vector<SinfoRow>& rows,
                               std::string_view separator = kSeparator) {
  std::string output = HeaderFor(slurm::SinfoFormat(separator));
  for (const SinfoRow& row : rows) output += Record(row, separator);
  return output;
}

inline std::string SqueueOutput(const std::vector<SqueueRow>& rows,
                                std::string_view separator = kSeparator) {
  std::string output = HeaderFor(slurm::SqueueFormat(separator));
  for (const SqueueRow& row : rows) output += Record(row, separator);
  return output;
}

// Decodes the bytes first, as a CommandRunner does.
template <typename Reader>
auto ReadInPieces(std::string_view output, size_t piece) {
  Reader reader;
  TextDecoder decoder([&](std::string_view text) { reader.Feed(text); });
  for (size_t at = 0; at < output.size(); at += piece) decoder.Feed(output.substr(at, piece));
  decoder.Finish();
  return std::move(reader).Finish();
}

inline absl::StatusOr<NodeTable> ReadSinfo(std::string_view output, size_t piece = 1 << 16) {
  return ReadInPieces<slurm::SinfoReader>(output, piece);
}

inline absl::StatusOr<JobTable> ReadSqueue(std::string_view output, size_t piece = 1 << 16) {
  return ReadInPieces<slurm::SqueueReader>(output, piece);
}

inline absl::StatusOr<PlacementTable> ReadPlacements(std::string_view output,
                                                     const GpuGres& gpu_gres = {}) {
  slurm::PlacementReader reader(gpu_gres);
  for (const char byte : output) reader.Feed({&byte, 1});
  return std::move(reader).Finish();
}

}  // namespace slurmlens::test
