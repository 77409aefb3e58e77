#pragma once

// Values as people read them. What is unknown is "-".

#include <string>

#include "base/task_list.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

using Strings = google::protobuf::RepeatedPtrField<std::string>;
using Mentions = google::protobuf::RepeatedPtrField<v1::Mention>;

// The daemon states each job's phase. These and SUCCEEDED are all that there are.
inline constexpr const char* kUnfinishedPhases[] = {"RUNNING", "SUSPENDED", "PENDING", "UNKNOWN"};
inline bool IsFailure(std::string_view phase) { return phase == "FAILED" || phase == "CANCELLED"; }

// With a format of strftime.
std::string FormatLocalTime(time_t seconds, const char* format);
std::string LocalTime(const google::protobuf::Timestamp& time);
// One of the daemon's texts, with each time that it mentions as LocalTime gives it.
std::string WithLocalTimes(std::string_view text, const Mentions& mentions);
std::string ExplanationOf(const v1::Job& job);

// "12s ago"
std::string Ago(const google::protobuf::Timestamp& time);
// Slurm's compressed form: "a[08-10],b". Keeps the order.
std::string Hostlist(const Strings& nodes);
// "4 a100", or "0".
std::string GpusOf(const v1::Job& job);
// "14_[2-9%2]" for an array's remainder.
std::string IdOf(const v1::Job& job);
// The same, with the tasks as ShortTasks gives them.
std::string ShortIdOf(const v1::Job& job);
// Ends a long list of tasks with "...", so that one array does not push a table's columns apart.
std::string ShortTasks(std::string_view tasks);
// Those that the record of a task or a remainder stands for.
std::vector<TaskRange> TasksOf(const v1::Job& job);
// "FAILED, exit code 3"
std::string OutcomeOf(const v1::Job& job);
// "93%", "<1%", or "0%" only for none at all.
std::string Percent(double ratio);
// Such as "2 failed, 5 running".
std::string CountsByName(const google::protobuf::Map<std::string, uint32_t>& counts);
// "a1:0,2 a2:1", or "-" where the indices are not known.
std::string UnusedIndices(const v1::GpuUsage& usage);

}  // namespace slurmlens::cli
