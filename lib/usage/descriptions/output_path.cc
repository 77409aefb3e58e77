#include "usage/descriptions/output_path.h"

#include <fmt/core.h>

#include "base/text.h"

namespace slurmlens::usage {
namespace {

// What Slurm puts for %a outside an array.
constexpr uint32_t kNoTask = UINT32_MAX - 1;
constexpr size_t kMaxPathBytes = 4096;

// Where the release is not known, the patterns that only some releases have stay as they are.
FileNameRules RulesOf(const Snapshot& snapshot) {
  if (snapshot.commands_version) return snapshot.commands_version->file_names;
  if (snapshot.nodes && snapshot.nodes->slurm_version)
    return snapshot.nodes->slurm_version->file_names;
  return {.keeps_unknown_width = true};
}

class PatternFiller {
 public:
  PatternFiller(const Job& job, bool is_array, const Snapshot& snapshot)
      : job_(job),
        is_array_(is_array),
        nodes_(snapshot.layout.nodes.get()),
        rules_(RulesOf(snapshot)) {}

  void Append(std::string_view pattern, std::string& path) const {
    // One backslash anywhere turns all patterns off.
    if (Contains(pattern, '\\')) return AppendUnescaped(pattern, path);
    while (Contains(pattern, '%') && path.size() < kMaxPathBytes) {
      const auto [before, after] = Cut(pattern, '%');
      const size_t digits = after.find_first_not_of("0123456789");
      if (digits == after.npos) break;
      const char letter = after[digits];
      const std::string_view written = pattern.substr(before.size(), digits + 2);
      path += before;
      pattern = after.substr(digits + 1);
      if (written == "%%") {
        path += '%';
      } else if (IsPattern(letter)) {
        const size_t width =
            digits == 0 ? 1 : ParseNumber<size_t>(after.substr(0, digits)).value_or(10);
        path += ValueOf(letter, std::clamp<size_t>(width, 1, 10)).value_or(std::string(written));
      } else {
        path += digits == 0 || rules_.keeps_unknown_width ? written : written.substr(digits);
      }
    }
    path += pattern;
  }

 private:
  void AppendUnescaped(std::string_view text, std::string& path) const {
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] != '\\') {
        path += text[i];
      } else if (rules_.keeps_backslash && text.substr(i + 1).starts_with('\\')) {
        path += text[i++];
      }
    }
  }

  bool IsPattern(char letter) const {
    if (letter == 'b') return rules_.has_last_digit;
    if (letter == 'r' || letter == 'S') return rules_.has_run_patterns;
    return Contains(std::string_view("AaJjNnstux"), letter);
  }

  // Nothing while it is not known.
  std::optional<std::string> ValueOf(char letter, size_t width) const {
    const auto number = [&](std::optional<uint32_t> value, bool is_known) {
      return is_known && value ? std::optional(fmt::format("{:0{}}", *value, width)) : std::nullopt;
    };
    const auto text = [](std::string_view value, bool is_known) {
      return is_known && !value.empty() ? std::optional(std::string(value)) : std::nullopt;
    };
    // Each task gets its raw id when it is split off from its array.
    const bool is_one = !is_array_ || job_.id.kind == JobId::Kind::kArrayTask;
    const bool has_raw_id =
        is_one && (!is_array_ || !job_.nodes.empty() || job_.raw_id != job_.id.number);
    const uint32_t task = is_array_ ? job_.id.index : kNoTask;
    // `srun` writes a file for each step, node or task, so those patterns have no one value.
    const bool is_batch = job_.has_script;
    switch (letter) {
      case 'A':
        return number(is_array_ ? job_.id.number : job_.raw_id, true);
      case 'a':
        return number(task, is_one);
      case 'b':
        return number(task % 10, is_one);
      case 'J':
      case 'j':
        return number(job_.raw_id, has_raw_id && (is_batch || letter == 'j'));
      case 'N':
        return text(BatchHost(), is_one && is_batch);
      case 'n':
      case 't':
        return number(0, is_batch);
      case 'r':
        return number(job_.restart_count, is_one);
      case 'S':
        return text(job_.script->sluid, has_raw_id);
      case 's':
        return text("batch", is_batch);
      case 'u':
        return text(job_.user, HasUserName(job_));
      default:
        return std::string(job_.name);
    }
  }

  std::string_view BatchHost() const {
    if (job_.script->batch_node >= job_.nodes.size()) return {};
    std::string_view name = job_.nodes[job_.script->batch_node];
    if (rules_.names_node) return name;
    if (nodes_ != nullptr) {
      const auto node = nodes_->details.find(std::string(name));
      if (node != nodes_->details.end() && !node->second.host_name.empty())
        name = node->second.host_name;
    }
    return Cut(name, '.').first;
  }

  const Job& job_;
  const bool is_array_;
  const NodeLayout* nodes_;
  const FileNameRules rules_;
};

}  // namespace

std::string OutputPath(std::string_view pattern, const Job& job, bool is_array,
                       const Snapshot& snapshot) {
  std::string path;
  if (!pattern.starts_with('/') && !job.work_dir.empty())
    path.append(job.work_dir).append(job.work_dir.ends_with('/') ? "" : "/");
  PatternFiller(job, is_array, snapshot).Append(pattern, path);
  return path;
}

}  // namespace slurmlens::usage
