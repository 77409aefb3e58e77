#pragma once

// The one table of a job's columns, for `squeue`, `sacct` and the cache files.

#include <span>
#include <string_view>

#include "slurm/json/value.h"
#include "slurm/records/job_table.h"

namespace slurmlens::slurm {

// The columns from which a job's id is made, as `squeue` and `sacct` print them.
struct JobIdFields {
  std::string_view raw;
  std::string_view display;  // "14_[2-9%2]"
  std::string_view array;
  std::string_view array_task;
  std::string_view het;
  std::string_view het_offset;
};

// One job while its columns are read. Its compact text belongs to `builder`, and the rest points
// into the input.
struct JobRecord {
  JobTableBuilder& builder;
  Job job;
  JobFields fields;
  JobIdFields id;
};

// A name is empty where that input has no such column. A column without a value sets nothing.
struct JobColumn {
  std::string_view squeue;  // In --Format.
  std::string_view sacct;   // In --format, and in the header.
  const char* json = "";
  void (*read_text)(std::string_view, JobRecord&) = nullptr;  // Null if it is only passed on.
  void (*read_json)(JsonValue, JobRecord&) = nullptr;
};

// In the order of `squeue`'s columns.
std::span<const JobColumn> JobColumns();

}  // namespace slurmlens::slurm
