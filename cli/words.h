#pragma once

// Values as people read them. What is unknown is "-".

#include <string>

#include "base/task_list.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

using Strings = google::protobuf::RepeatedPtrField<std::string>;

// With a format of strftime.
std::string FormatLocalTime(time_t seconds, const char* format);
std::string LocalTime(const google::protobuf::Timestamp& time);
// The daemon's sentences have times in UTC, as RFC 3339. This gives each as LocalTime does.
std::string WithLocalTimes(std::string_view sentences);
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
// "exit code 9", or "exit code 9 or 137" where that is uncertain.
std::string ExitCodeText(const v1::Job& job);
// "FAILED, exit code 3"
std::string OutcomeOf(const v1::Job& job);

}  // namespace slurmlens::cli
