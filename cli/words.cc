#include "words.h"

#include <ctime>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"

namespace slurmlens::cli {
namespace {

std::pair<std::string_view, std::string_view> SplitNumber(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  return {name.substr(0, digits), name.substr(digits)};
}

bool Follows(std::string_view before, std::string_view number) {
  const auto value = ParseNumber<uint32_t>(before);
  return value && fmt::format("{:0{}}", uint64_t{*value} + 1, before.size()) == number;
}

}  // namespace

std::string LocalTime(const google::protobuf::Timestamp& time) {
  const time_t seconds = time.seconds();
  tm local{};
  char text[64];
  return localtime_r(&seconds, &local) && strftime(text, sizeof(text), "%F %T %Z", &local) > 0
             ? text
             : "-";
}

std::string Ago(const google::protobuf::Timestamp& time) {
  return FormatSeconds(std::max<int64_t>(std::time(nullptr) - time.seconds(), 0)) + " ago";
}

std::string Hostlist(const Strings& nodes) {
  std::vector<std::string> groups;
  for (int first = 0, end = 0; first < nodes.size(); first = end) {
    const auto number = [&](int i) { return SplitNumber(nodes[i]).second; };
    const std::string_view prefix = SplitNumber(nodes[first]).first;
    std::string ranges(number(first));
    for (end = first + 1; end < nodes.size() && !ranges.empty() && !number(end).empty() &&
                          SplitNumber(nodes[end]).first == prefix;
         ++end) {
      const bool follows = Follows(number(end - 1), number(end));
      const size_t mark = ranges.find_last_of(",-");
      if (follows && mark != ranges.npos && ranges[mark] == '-') ranges.resize(mark);
      ranges.append(follows ? "-" : ",").append(number(end));
    }
    groups.push_back(end == first + 1 ? nodes[first] : fmt::format("{}[{}]", prefix, ranges));
  }
  return Join(groups, ",");
}

std::string GpusOf(const v1::Job& job) {
  if (!job.has_gpus()) return "-";
  if (job.gpus() == 0 && job.shards() > 0) return Plural(job.shards(), "shard");
  return fmt::format("{}{}{}", job.gpus(), job.gpu_models().empty() ? "" : " ",
                     Join(job.gpu_models(), ","));
}

std::string IdOf(const v1::Job& job) {
  return job.has_array_task_ids() && job.members().empty()
             ? fmt::format("{}_[{}]", job.id(), job.array_task_ids())
             : job.id();
}

std::string OutcomeOf(const v1::Job& job) {
  std::string text = job.state();
  if (job.phase() == "UNKNOWN") text += ", outcome unknown";
  if (job.exit_code() != 0) text += fmt::format(", exit code {}", job.exit_code());
  if (job.signal() != 0) text += fmt::format(", signal {}", job.signal());
  return text;
}

std::string ShellWord(const std::string& word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) ||
           Contains(std::string_view("-_=:,./@+"), c);
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace slurmlens::cli
