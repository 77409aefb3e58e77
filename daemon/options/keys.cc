#include "options/keys.h"

#include <unistd.h>

#include <filesystem>

#include "base/utf8.h"
#include "options/options.h"
#include "options/secrets.h"
#include "slurm/values/private_data.h"

namespace slurmlens {
namespace {

using Value = const std::string&;
using Kind = Key::Kind;

constexpr HistoryLimits kLimitsOnDisk = {std::chrono::days(62), 5000000};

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

// The limits that follow it in the table override these. The present is served without the folder,
// so one that is missing is only warned of.
void SetStateFolder(std::string_view folder, collect::HistorySettings& history) {
  if (folder.empty()) return;
  history.state_dir = folder == "none" ? "" : folder;
  history.limits = history.state_dir.empty() ? HistoryLimits() : kLimitsOnDisk;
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

absl::Status SetText(Value value, std::string& text) {
  text = value;
  return absl::OkStatus();
}

absl::Status SetCount(Value value, size_t& count) {
  count = ParseNumber<size_t>(value).value_or(0);
  return count > 0 ? absl::OkStatus() : Invalid("{} is not a whole number above 0", Quoted(value));
}

absl::Status SetSize(Value value, uint64_t& bytes) {
  bytes = ParseScaled(value).value_or(0);
  return bytes > 0 ? absl::OkStatus() : Invalid("{} is not a size, such as 512M", Quoted(value));
}

absl::Status AddUsers(Value value, std::vector<uint32_t>& uids) {
  for (const std::string& user : SplitCopy(value, ", ")) {
    ASSIGN_OR_RETURN(uids.emplace_back(), UidOf(user));
  }
  return absl::OkStatus();
}

absl::Status AddPrivateData(Value value, std::optional<PrivateData>& hidden) {
  const slurm::PrivateDataWords words = slurm::ReadPrivateDataWords(value);
  if (!words.unknown.empty()) {
    return Invalid("{} is neither none nor a word of PrivateData, such as jobs or users",
                   Quoted(words.unknown[0]));
  }
  // An empty value states nothing.
  if (!Split(value, ", ").empty()) hidden = hidden.value_or(PrivateData()) | words.hidden;
  return absl::OkStatus();
}

std::string NameSourcesOnRequest() {
  std::vector<std::string> names;
  for (const collect::Source& source : collect::SourcesOnRequest()) names.emplace_back(source.name);
  const std::string last = std::move(names.back());
  names.pop_back();
  return fmt::format("{} or {}", Join(names, ", "), last);
}

absl::Status AddSources(Value value, std::set<SourceId>& requested) {
  const std::vector<collect::Source> sources = collect::SourcesOnRequest();
  for (const std::string_view name : Split(value, ", ")) {
    const auto source = std::ranges::find(sources, name, &collect::Source::name);
    if (source == sources.end()) {
      return Invalid("{} is not {}; the other sources always run", Quoted(name),
                     NameSourcesOnRequest());
    }
    requested.insert(source->id);
  }
  return absl::OkStatus();
}

absl::Status AddHostNames(Value value, std::vector<std::string>& names) {
  for (const std::string_view name : Split(value, ", ")) {
    if (name.find_first_of(":/*") != name.npos || !IsValidUtf8(name)) {
      return Invalid("{} is not a host's name; give it without a scheme, a port or a wildcard",
                     Quoted(name));
    }
    names.emplace_back(name);
  }
  return absl::OkStatus();
}

absl::Status AddGpuGres(Value value, GpuGres& gpu_gres) {
  if (Split(value, ", ").empty()) return Invalid("it needs the name of a GRES, such as gpu");
  for (const std::string_view name : Split(value, ", ")) {
    if (name.find_first_of(":/=()") != name.npos || !IsValidUtf8(name)) {
      return Invalid("{} is not the name of a GRES; give it as in GresTypes, such as dcu",
                     Quoted(name));
    }
    if (EqualsIgnoringCase(name, "shard") || EqualsIgnoringCase(name, "mps"))
      return Invalid("{} is a share of a GPU, and is already counted as one", Quoted(name));
    gpu_gres.Add(name);
  }
  return absl::OkStatus();
}

absl::Status SetUrl(Value value, collect::PrometheusUrl& url) {
  if (value.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(url, collect::PrometheusUrl::Parse(value));
  return absl::OkStatus();
}

absl::Status SetExporter(Value value, const exporters::Exporter*& exporter) {
  std::vector<std::string_view> names;
  for (const exporters::Exporter& known : exporters::Exporters()) {
    names.push_back(known.name);
    if (known.name != value) continue;
    exporter = &known;
    return absl::OkStatus();
  }
  return Invalid("{} is none of {}; for another, see --gpu-usage-query", Quoted(value),
                 Join(names, ", "));
}

absl::Status SetRatio(Value value, double& ratio) {
  ratio = ParseNumber<double>(value).value_or(0);
  return ratio > 0 && ratio <= 1
             ? absl::OkStatus()
             : Invalid("{} is not a ratio above 0 and up to 1, such as 0.05 for 5%", Quoted(value));
}

absl::Status SetLevel(Value value, LogLevel& level) {
  constexpr std::array<std::string_view, 4> kNames = {"debug", "info", "warning", "error"};
  if (!Contains(kNames, value))
    return Invalid("{} is none of {}", Quoted(value), Join(kNames, ", "));
  level = static_cast<LogLevel>(std::ranges::find(kNames, value) - kNames.begin());
  return absl::OkStatus();
}

const std::string kSourcesHelp = "Also read any of these, for /metrics: " + NameSourcesOnRequest();

const Key kKeys[] = {
    {"http", Kind::kList, "ADDR", "127.0.0.1:6840",
     "Serve the HTTP API, the page and /metrics on HOST:PORT or unix:PATH; repeatable",
     [](Value v, Options& o) { return AddAddress(v, o.http); }},
    {"grpc", Kind::kList, "ADDR", "127.0.0.1:6841",
     "Serve gRPC on HOST:PORT or unix:PATH; repeatable",
     [](Value v, Options& o) { return AddAddress(v, o.grpc); }},
    {"metrics", Kind::kList, "ADDR", "",
     "Serve only /metrics and health here, to anyone, such as 0.0.0.0:6842; repeatable",
     [](Value v, Options& o) { return AddAddress(v, o.metrics); }},
    {"interval", Kind::kValue, "TIME", "30s", "How often to read nodes and jobs",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.interval); }},
    {"layout-interval", Kind::kValue, "TIME", "5m",
     "How often to read what changes slowly, such as partitions and associations",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.layout_interval); }},
    {"command-timeout", Kind::kValue, "TIME", "60s", "When to kill a Slurm command",
     [](Value v, Options& o) { return SetPeriod(v, o.commands.timeout); }},
    {"max-age", Kind::kValue, "TIME", "15m", "The age at which stale data is withdrawn",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.max_age); }},
    {"slurm-bin", Kind::kValue, "DIR", "", "Where Slurm's commands are, if not on PATH",
     // It may be on a file system that is mounted later, so one that is missing is only warned of.
     [](Value v, Options& o) { return SetText(v, o.commands.slurm_bin); }},
    {"replay", Kind::kValue, "DIR", "", "Read recorded output in place of running commands",
     [](Value v, Options& o) { return SetFolder(v, o.replay); }},
    {"read-cache", Kind::kValue, "DIR", "",
     "Serve from sinfo-N.json, sinfo.json and squeue.json here",
     [](Value v, Options& o) { return SetFolder(v, o.sources.read_cache); }},
    {"write-cache", Kind::kValue, "DIR", "",
     "Keep sinfo-N.json and sinfo.json here up to date; the unit needs it in ReadWritePaths",
     [](Value v, Options& o) { return SetFolder(v, o.sources.write_cache); }},
    {"cache-period", Kind::kValue, "TIME", "5m", "How often the cache files are written",
     [](Value v, Options& o) { return SetPeriod(v, o.timing.cache_period); }},
    {"gpu-gres", Kind::kList, "LIST", "gpu", "The GRES that count as GPUs, such as gpu,dcu",
     [](Value v, Options& o) {
       RETURN_IF_ERROR(AddGpuGres(v, o.sources.gpu_gres));
       o.counting.gpu_gres = o.sources.gpu_gres;
       return absl::OkStatus();
     }},
    {"gpu-model-features", Kind::kList, "LIST", "",
     "Node features that name untyped GPUs, such as a100,v100",
     [](Value v, Options& o) { return AddWords(v, o.counting.gpu_model_features); }},
    {"state-dir", Kind::kValue, "DIR", "",
     "Keep the history here, or with none in memory; by default $STATE_DIRECTORY, which the unit "
     "sets",
     [](Value v, Options& o) {
       SetStateFolder(v, o.sources.history);
       return absl::OkStatus();
     }},
    {"history", Kind::kValue, "TIME", "",
     "For how long to keep finished jobs and events: 62d with a state folder, else 24h; 0 keeps "
     "none",
     [](Value v, Options& o) {
       if (v.empty()) return absl::OkStatus();
       Duration& age = o.sources.history.limits.max_age = Duration::zero();
       return v == "0" ? absl::OkStatus() : SetPeriod(v, age);
     }},
    {"history-max-jobs", Kind::kValue, "N", "",
     "The most finished jobs to keep: 5000000 with a state folder, else 100000",
     [](Value v, Options& o) {
       return v.empty() ? absl::OkStatus() : SetCount(v, o.sources.history.limits.max_jobs);
     }},
    {"sources", Kind::kList, "LIST", "", kSourcesHelp,
     [](Value v, Options& o) { return AddSources(v, o.sources.requested); }},
    {"gpu-usage-url", Kind::kValue, "URL", "",
     "A Prometheus that has the GPUs' measurements, such as http://prometheus:9090",
     [](Value v, Options& o) { return SetUrl(v, o.sources.gpu_usage.prometheus.url); }},
    {"gpu-usage-exporter", Kind::kValue, "NAME", "dcgm",
     "The exporter whose series that Prometheus has: dcgm, amd or nvidia-smi",
     [](Value v, Options& o) { return SetExporter(v, o.sources.gpu_usage.exporter); }},
    {"gpu-usage-query", Kind::kValue, "PROMQL", "",
     "In place of an exporter's series: each GPU's present use, from 0 to 1",
     [](Value v, Options& o) { return SetText(std::string(Trim(v)), o.sources.gpu_usage.query); }},
    {"gpu-usage-window", Kind::kValue, "TIME", "30m",
     "For how long a GPU must do nothing to be unused",
     [](Value v, Options& o) { return SetPeriod(v, o.sources.gpu_usage.window); }},
    {"gpu-unused-below", Kind::kValue, "RATIO", "0.05", "Use below this counts as doing nothing",
     [](Value v, Options& o) { return SetRatio(v, o.counting.gpu_unused_below); }},
    {"gpu-usage-token-file", Kind::kValue, "FILE", "", "A bearer token for that Prometheus",
     [](Value v, Options& o) { return SetText(v, o.sources.gpu_usage.prometheus.token_file); }},
    {"gpu-usage-user", Kind::kValue, "NAME", "", "A user for that Prometheus, in place of a token",
     [](Value v, Options& o) { return SetText(v, o.sources.gpu_usage.prometheus.user); }},
    {"gpu-usage-password-file", Kind::kValue, "FILE", "", "The password of gpu-usage-user",
     [](Value v, Options& o) { return SetText(v, o.sources.gpu_usage.prometheus.password_file); }},
    {"gpu-usage-header", Kind::kList, "NAME:VALUE", "",
     "A header for that Prometheus, such as Mimir's X-Scope-OrgID; repeatable",
     [](Value v, Options& o) { return collect::AddHeader(v, o.sources.gpu_usage.prometheus); }},
    {"gpu-usage-ca", Kind::kValue, "FILE", "", "Trust this authority for that Prometheus",
     [](Value v, Options& o) { return SetText(v, o.sources.gpu_usage.prometheus.ca_file); }},
    {"gpu-usage-timeout", Kind::kValue, "TIME", "20s",
     "When to give up on that Prometheus's answer",
     [](Value v, Options& o) { return SetPeriod(v, o.sources.gpu_usage.prometheus.timeout); }},
    {"gpu-usage-max-size", Kind::kValue, "SIZE", "64M",
     "Give up on a larger answer of that Prometheus",
     [](Value v, Options& o) { return SetSize(v, o.sources.gpu_usage.prometheus.max_bytes); }},
    {"job-metrics", Kind::kSwitch, "", "", "Also export which job holds each GPU",
     [](Value v, Options& o) { return SetSwitch(v, o.sources.job_metrics); }},
    {"legacy-metrics", Kind::kSwitch, "", "",
     "Also export the slurm_* names of prometheus-slurm-exporter, and read their sources",
     [](Value v, Options& o) { return SetSwitch(v, o.serving.legacy_metrics); }},
    {"no-node-metrics", Kind::kSwitch, "", "", "Leave out the metrics of single nodes",
     [](Value v, Options& o) { return SetSwitch(v, o.serving.no_node_metrics); }},
    {"no-wait-polling", Kind::kSwitch, "", "", "Let waits and watches follow the snapshots only",
     [](Value v, Options& o) { return SetSwitch(v, o.no_wait_polling); }},
    {"privacy", Kind::kValue, "MODE", "auto",
     "auto follows Slurm's PrivateData; open publishes all that the daemon sees",
     [](Value v, Options& o) { return SetChoice(v, "auto", "open", o.serving.policy.open); }},
    {"slurmdbd-private-data", Kind::kList, "LIST", "",
     "PrivateData of slurmdbd.conf, or none; Slurm 26.05 and later do not tell it",
     [](Value v, Options& o) { return AddPrivateData(v, o.serving.policy.slurmdbd_private_data); }},
    {"admins", Kind::kList, "LIST", "",
     "Names or uids of users who, like root, see everything on a unix socket",
     [](Value v, Options& o) { return AddUsers(v, o.serving.authenticator.admins); }},
    {"trusted-proxy", Kind::kValue, "USER", "",
     "An account whose X-Forwarded-User header names the caller on a unix socket",
     [](Value v, Options& o) {
       if (v.empty()) return absl::OkStatus();
       ASSIGN_OR_RETURN(o.serving.authenticator.trusted_proxy, UidOf(v));
       return absl::OkStatus();
     }},
    {"token-file", Kind::kValue, "FILE", "",
     "Bearer tokens, one on each line, whose holders see everything",
     [](Value v, Options& o) { return SetText(v, o.token_file); }},
    {"tls-cert", Kind::kValue, "FILE", "",
     "Serve the API's TCP addresses by TLS, with this certificate chain in PEM",
     [](Value v, Options& o) { return SetText(v, o.tls.certificate); }},
    {"tls-key", Kind::kValue, "FILE", "", "That certificate's key",
     [](Value v, Options& o) { return SetText(v, o.tls.key); }},
    {"tls-client-ca", Kind::kValue, "FILE", "",
     "Holders of a certificate from this authority see everything",
     [](Value v, Options& o) { return SetText(v, o.tls.client_ca); }},
    {"allow-unauthenticated", Kind::kSwitch, "", "",
     "Serve anonymous callers on addresses beyond loopback",
     [](Value v, Options& o) {
       return SetSwitch(v, o.serving.authenticator.allow_unauthenticated);
     }},
    {"allowed-hosts", Kind::kList, "LIST", "",
     "More names that anonymous HTTP callers may use for a loopback address",
     [](Value v, Options& o) { return AddHostNames(v, o.serving.allowed_hosts); }},
    {"max-connections", Kind::kValue, "N", "8192", "The most connections to each address",
     [](Value v, Options& o) { return SetCount(v, o.serving.max_connections); }},
    {"max-connections-per-user", Kind::kValue, "N", "2048",
     "The most connections to each address from one local user",
     [](Value v, Options& o) { return SetCount(v, o.serving.max_connections_per_user); }},
    {"max-command-output", Kind::kValue, "SIZE", "512M", "Kill a Slurm command that prints more",
     [](Value v, Options& o) { return SetSize(v, o.commands.max_output_bytes); }},
    {"log-level", Kind::kValue, "LEVEL", "info",
     "error, warning, info, or debug, which logs each command and its time",
     [](Value v, Options& o) { return SetLevel(v, o.log_level); }},
};

}  // namespace

std::span<const Key> Keys() { return kKeys; }

absl::StatusOr<Options> BuildOptions(const WrittenKeys& written) {
  Options options;
  // systemd puts a colon between several.
  if (const char* folders = std::getenv("STATE_DIRECTORY"))
    SetStateFolder(Cut(folders, ':').first, options.sources.history);
  for (const Key& key : kKeys) {
    const auto given = written.find(key.name);
    if (given == written.end()) {
      if (!key.fallback.empty()) RETURN_IF_ERROR(key.set(std::string(key.fallback), options));
      continue;
    }
    const auto& [where, values] = given->second;
    if (key.kind != Kind::kList && values.size() != 1) return Invalid("{}: takes one value", where);
    for (const std::string& value : values)
      RETURN_IF_ERROR(Annotate(where, key.set(value, options)));
  }
  RETURN_IF_ERROR(LoadSecrets(options));
  if (options.serving.legacy_metrics)
    options.sources.requested.insert({SourceId::kScheduler, SourceId::kFairShare});
  options.serving.job_metrics = options.sources.job_metrics;
  collect::GpuUsageSettings& gpu_usage = options.sources.gpu_usage;
  options.counting.gpu_usage_window = gpu_usage.window;
  AdjustToRunner(options);
  if (!gpu_usage.query.empty() && !gpu_usage.is_on())
    options.warnings.emplace_back("gpu-usage-query does nothing without gpu-usage-url");
  options.sources.history.policy = options.serving.policy;
  return options;
}

}  // namespace slurmlens
