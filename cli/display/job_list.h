#pragma once

#include "commands/command.h"
#include "squeue/format.h"

namespace slurmlens::cli {

// Turns the pages of the queue into a screen. If it `streams`, it prints as it goes instead, and so
// holds only a page.
class JobList {
 public:
  struct Options {
    std::optional<SqueueFormat> format;  // Without one it is a table.
    bool no_header = false;
    bool with_date = false;
    bool json = false;
    bool streams = false;
  };

  JobList(Options options, const Style& style);

  // Each returns false once standard output is closed.
  bool Add(const v1::Job& job);
  bool AddAsJson(const v1::ListJobsResponse& page);

  // With what has not been printed.
  Screen Finish() &&;

 private:
  void TakeRows();

  const Options options_;
  const Style style_;
  Table table_;
  Screen screen_;
  size_t count_ = 0;
  bool has_titles_to_drop_;
  std::string end_of_json_;
};

}  // namespace slurmlens::cli
