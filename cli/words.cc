#include "words.h"

#include <ctime>

#include <fmt/core.h>
#include <google/protobuf/util/time_util.h>

#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"

namespace slurmlens::cli {

std::string LocalTime(const google::protobuf::Timestamp& time) {
  const time_t seconds = time.seconds();
  tm local{};
  char text[64];
  return localtime_r(&seconds, &local) && strftime(text, sizeof(text), "%F %T %Z", &local) > 0
             ? text
             : "-";
}

std::string WithLocalTimes(std::string_view sentences) {
  constexpr size_t kSize = std::string_view("2027-01-05T14:30:00Z").size();
  std::string text;
  while (!sentences.empty()) {
    google::protobuf::Timestamp time;
    const bool is_time = sentences.size() >= kSize && sentences[kSize - 1] == 'Z' &&
                         google::protobuf::util::TimeUtil::FromString(
                             std::string(sentences.substr(0, kSize)), &time);
    text += is_time ? LocalTime(time) : std::string(1, sentences[0]);
    sentences.remove_prefix(is_time ? kSize : 1);
  }
  return text;
}

std::string Ago(const google::protobuf::Timestamp& time) {
  return FormatSeconds(std::max<int64_t>(std::time(nullptr) - time.seconds(), 0)) + " ago";
}

std::string Hostlist(const Strings& nodes) {
  return CompressHosts(std::vector<std::string_view>(nodes.begin(), nodes.end()));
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

}  // namespace slurmlens::cli
