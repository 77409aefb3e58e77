#include "options/keys.h"

#include <filesystem>

#include "base/utf8.h"

namespace slurmlens {
namespace {

using Value = const std::string&;
using Kind = Key::Kind;

absl::Status AddAddress(Value value, std::vector<net::Address>& addresses) {
  ASSIGN_OR_RETURN(const net::Address address, net::Address::Parse(value));
  addresses.push_back(address);
  return absl::OkStatus();
}

absl::Status SetPeriod(Value value, Duration& period) {
  const std::optional<Duration> parsed = ParsePeriod(value);
  if (!parsed)
    return Invalid("{} is not a duration from 1ms to a year, such as 30s or 5m", Quoted(value));
  period = *parsed;
  return absl::OkStatus();
}

absl::Status SetFolder(Value value, std::string& folder) {
  std::error_code error;
  if (!value.empty() && !std::filesystem::is_directory(value, error))
    return Invalid("{} is not a folder", Printable(value));
  folder = value;
  return absl::OkStatus();
}

absl::Status SetChoice(Value value, std::string_view no, std::string_view yes, bool& choice) {
  choice = value == yes;
  return choice || value == no ? absl::OkStatus()
                               : Invalid("{} is neither {} nor {}", Quoted(value), no, yes);
}

absl::Status SetSwitch(Value value, bool& on) { return SetChoice(value, "false", "true", on); }

absl::Status AddWords(Value value, std::vector<std::string>& words) {
  if (!IsValidUtf8(value)) return Invalid("{} is not UTF-8", Quoted(value));
  for (std::string& word : SplitCopy(value, ", ")) words.push_back(std::move(word));
  return absl::OkStatus();
}

constexpr Key kKeys[] = {
    {"http", Kind::kList, "ADDR", "127.0.0.1:6840",
     "Serve HTTP on HOST:PORT or unix:PATH; repeatable",
     [](Value v, Options& o) { return AddAddress(v, o.http); }},
    {"grpc", Kind::kList, "ADDR", "127.0.0.1:6841",
     "Serve gRPC on HOST:PORT or unix:PATH; repeatable",
     [](Value v, Options& o) { return AddAddress(v, o.grpc); }},
    {"metrics", Kind::kList, "ADDR", "", "Also serve only /metrics and health here; repeatable",
     [](Value v, Options& o) { return AddAddress(v, o.metrics); }},
    {"interval", Kind::kValue, "TIME", "30s", "How often to read nodes and jobs",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.interval); }},
    {"layout-interval", Kind::kValue, "TIME", "5m", "How often to read what changes slowly",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.layout_interval); }},
    {"command-timeout", Kind::kValue, "TIME", "60s", "When to kill a Slurm command",
     [](Value v, Options& o) { return SetPeriod(v, o.commands.timeout); }},
    {"max-age", Kind::kValue, "TIME", "15m", "When to stop serving stale data",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.max_age); }},
    {"slurm-bin", Kind::kValue, "DIR", "", "Where Slurm's commands are, if not on PATH",
     [](Value v, Options& o) {
       o.commands.slurm_bin = v;  // It may be on a file system that is mounted later.
       return absl::OkStatus();
     }},
    {"replay", Kind::kValue, "DIR", "", "Read recorded output in place of running commands",
     [](Value v, Options& o) { return SetFolder(v, o.replay); }},
    {"read-cache", Kind::kValue, "DIR", "",
     "Serve from sinfo-N.json, sinfo.json and squeue.json here",
     [](Value v, Options& o) { return SetFolder(v, o.read_cache); }},
    {"write-cache", Kind::kValue, "DIR", "", "Keep sinfo-N.json and sinfo.json here up to date",
     [](Value v, Options& o) { return SetFolder(v, o.write_cache); }},
    {"cache-period", Kind::kValue, "TIME", "5m", "How often the cache files are written",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.cache_period); }},
    {"gpu-model-features", Kind::kList, "LIST", "",
     "Node features that name untyped GPUs, such as a100,v100",
     [](Value v, Options& o) { return AddWords(v, o.counting.gpu_model_features); }},
    {"no-node-metrics", Kind::kSwitch, "", "", "Leave out the metrics of single nodes",
     [](Value v, Options& o) { return SetSwitch(v, o.no_node_metrics); }},
    {"privacy", Kind::kValue, "MODE", "auto",
     "auto follows Slurm's PrivateData; open publishes all that the daemon sees",
     [](Value v, Options& o) { return SetChoice(v, "auto", "open", o.privacy_open); }},
};

absl::Status CheckExposure(std::string_view key, const std::vector<net::Address>& addresses) {
  for (const net::Address& address : addresses) {
    if (address.is_local()) continue;
    return Invalid(
        "{}: {} is not a loopback address, and the API has no authentication; a "
        "Prometheus on another host can use --metrics",
        key, address.ToString());
  }
  return absl::OkStatus();
}

}  // namespace

std::span<const Key> Keys() { return kKeys; }

absl::StatusOr<Options> BuildOptions(const WrittenKeys& written) {
  Options options;
  for (const Key& key : kKeys) {
    const auto given = written.find(key.name);
    if (given == written.end()) {
      if (!key.fallback.empty()) RETURN_IF_ERROR(key.set(std::string(key.fallback), options));
      continue;
    }
    const auto& [where, values] = given->second;
    if (key.kind != Kind::kList && values.size() != 1) return Invalid("{}: takes one value", where);
    for (const std::string& value : values) RETURN_IF_ERROR(Within(where, key.set(value, options)));
  }
  RETURN_IF_ERROR(CheckExposure("http", options.http));
  RETURN_IF_ERROR(CheckExposure("grpc", options.grpc));
  // Recorded nodes and jobs are of one instant, so a gap between them is real.
  if (!options.replay.empty()) options.counting.refreshes_before_gap_warning = 1;
  return options;
}

}  // namespace slurmlens
