#include "exporters/reply.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/utf8.h"
#include "exporters/query.h"
#include "model/gpus/gpu_set.h"

namespace slurmlens::exporters {
namespace {

constexpr size_t kMaxMessageBytes = 300;
constexpr size_t kMaxWarnings = 5;
constexpr std::string_view kNoRatio = "is not a ratio from 0 to 1";
// A host's GPUs count up to its highest index, as each of those takes memory.
constexpr size_t kMaxHosts = 131'072;
constexpr size_t kMaxGpus = 1'048'576;

// The value of the first of some labels that a series has.
struct FirstLabel {
  void Offer(std::span<const std::string_view> names, std::string_view name,
             std::string_view text) {
    const size_t position = std::ranges::find(names, name) - names.begin();
    if (position == names.size() || position >= rank || text.empty()) return;
    rank = position;
    value = text;
  }

  size_t rank = SIZE_MAX;
  std::string value;
};

struct Series {
  std::string host, instance;
  FirstLabel index;
  bool has_uuid = false;
  bool is_slice = false;
  std::string value, peak, latest, memory;
  std::optional<double> time;
};

// "Node1.example.org:9400" or "[::1]:9400".
std::string HostOf(std::string_view label) {
  if (ConsumePrefix(label, "[")) return ToLower(Cut(label, ']').first);
  return ToLower(std::ranges::count(label, ':') == 1 ? Cut(label, ':').first : label);
}

absl::Status ReadRatio(std::string_view text, float& ratio) {
  const std::optional<double> value = ParseNumber<double>(text);
  // The test fails for NaN too.
  if (!value || !(*value >= 0 && *value <= kMaxRatio))
    return Invalid("its use, {}, {}", Quoted(text), kNoRatio);
  ratio = static_cast<float>(std::min(*value, 1.0));
  return absl::OkStatus();
}

absl::Status ReadSample(const Series& series, GpuSample& sample) {
  if (series.peak.empty()) return ReadRatio(series.value, sample.peak);
  RETURN_IF_ERROR(ReadRatio(series.peak, sample.peak));
  RETURN_IF_ERROR(ReadRatio(series.latest, sample.latest));
  RETURN_IF_ERROR(ReadRatio(series.value, sample.mean));
  sample.covers_window = true;
  if (const auto mebibytes = ParseNumber<uint32_t>(series.memory))
    sample.memory_bytes = *mebibytes * kMiB;
  return absl::OkStatus();
}

// Takes the document's events, and so holds one series at a time.
class ReplyReader final : public nlohmann::json::json_sax_t {
 public:
  // Whether it is JSON.
  bool Read(std::string_view json) { return nlohmann::json::sax_parse(json, this); }

  bool start_object(size_t /*members*/) override { return Open(true); }
  bool start_array(size_t /*items*/) override { return Open(false); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& name) override {
    key_ = name;
    return true;
  }
  bool string(std::string& text) override;
  bool number_float(double number, const std::string& /*text*/) override { return Number(number); }
  bool number_unsigned(uint64_t number) override { return Number(static_cast<double>(number)); }
  bool number_integer(int64_t /*negative*/) override { return true; }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(binary_t& /*bytes*/) override { return true; }
  bool parse_error(size_t, const std::string&, const nlohmann::json::exception&) override {
    return false;
  }

  bool is_too_large() const { return measurements_.hosts.size() > kMaxHosts || gpus_ > kMaxGpus; }
  const std::string& error() const { return error_; }
  absl::StatusOr<GpuMeasurements> Finish(std::string_view json) &&;

 private:
  enum class Part : uint8_t {
    kNone,
    kTop,
    kWarnings,
    kData,
    kResult,
    kSeries,
    kLabels,
    kValue,
    kOther
  };

  Part PartOpenedBy(bool is_object) const;
  bool Open(bool is_object);
  bool Close();
  bool Number(double time);
  void AddLabel(std::string_view text);
  absl::Status AddSeries();

  std::vector<Part> parts_ = {Part::kNone};
  std::string key_, status_, type_, error_;
  bool has_result_ = false;
  Series series_;
  uint64_t series_count_ = 0;
  size_t gpus_ = 0;
  std::optional<double> time_;
  GpuMeasurements measurements_;
};

ReplyReader::Part ReplyReader::PartOpenedBy(bool is_object) const {
  struct Rule {
    Part within;
    std::string_view key;  // Empty within a list.
    bool is_object;
    Part part;
  };
  constexpr Rule kRules[] = {{Part::kSeries, "metric", true, Part::kLabels},
                             {Part::kSeries, "value", false, Part::kValue},
                             {Part::kResult, "", true, Part::kSeries},
                             {Part::kData, "result", false, Part::kResult},
                             {Part::kTop, "data", true, Part::kData},
                             {Part::kTop, "warnings", false, Part::kWarnings},
                             {Part::kNone, "", true, Part::kTop}};
  for (const Rule& rule : kRules) {
    if (rule.within == parts_.back() && rule.is_object == is_object &&
        (rule.key.empty() || rule.key == key_))
      return rule.part;
  }
  return Part::kOther;
}

bool ReplyReader::Open(bool is_object) {
  parts_.push_back(PartOpenedBy(is_object));
  has_result_ |= parts_.back() == Part::kResult;
  if (parts_.back() == Part::kSeries) series_ = {};
  return true;
}

bool ReplyReader::Close() {
  if (parts_.back() == Part::kSeries) {
    ++series_count_;
    const absl::Status status = AddSeries();
    if (is_too_large()) return false;
    if (!status.ok() && measurements_.skipped.count++ == 0)
      measurements_.skipped.first_error = MessageOf(status);
  }
  parts_.pop_back();
  return true;
}

bool ReplyReader::Number(double time) {
  if (parts_.back() == Part::kValue && time > 0 && time < double{UINT32_MAX}) series_.time = time;
  return true;
}

bool ReplyReader::string(std::string& text) {
  const Part part = parts_.back();
  if (part == Part::kLabels) AddLabel(text);
  if (part == Part::kValue) series_.value = text;
  if (part == Part::kTop && key_ == "status") status_ = text;
  if (part == Part::kTop && key_ == "error") error_ = Printable(Truncate(text, kMaxMessageBytes));
  if (part == Part::kData && key_ == "resultType") type_ = text;
  if (part == Part::kWarnings && measurements_.warnings.size() < kMaxWarnings)
    measurements_.warnings.push_back(Printable(Truncate(text, kMaxMessageBytes)));
  return true;
}

void ReplyReader::AddLabel(std::string_view text) {
  const std::string_view name = key_;
  if (name == kHostLabel) {
    series_.host = text;
  } else if (name == kInstanceLabel) {
    series_.instance = text;
  } else if (name == "peak") {
    series_.peak = text;
  } else if (name == "latest") {
    series_.latest = text;
  } else if (name == "memory") {
    series_.memory = text;
  } else {
    series_.has_uuid |= name == kUuidLabel;
    series_.is_slice |= name == kSliceLabel && !text.empty();
    series_.index.Offer(kIndexLabels, name, text);
  }
}

absl::Status ReplyReader::AddSeries() {
  if (series_.host.empty())
    return Invalid("a series has none of the labels {}", Join(kHostLabels, ", "));
  const auto of_host = [&](const absl::Status& status) {
    return status.ok() ? status : Annotate("a series of " + Quoted(series_.host), status);
  };
  if (!series_.time) return of_host(Invalid("it has no time"));
  time_ = std::min(time_.value_or(*series_.time), *series_.time);
  HostGpus& host = measurements_.hosts[GpuHost{HostOf(series_.host), HostOf(series_.instance)}];
  host.has_slices |= series_.is_slice;
  if (series_.is_slice) return absl::OkStatus();

  GpuSample sample;
  const absl::Status status = ReadSample(series_, sample);
  sample.is_unreadable = !status.ok();
  measurements_.has_impossible_use |= !status.ok();
  if (series_.index.value.empty()) {
    if (!series_.has_uuid)
      return of_host(Invalid("it has none of the labels {}", Join(kIndexLabels, ", ")));
    ++gpus_;
    host.without_index.push_back(sample);
    return of_host(status);
  }
  const auto index = ParseNumber<uint32_t>(series_.index.value);
  if (!index || *index >= kMaxGpusInSet) {
    return of_host(Invalid("its GPU, {}, is not an index below {}", Quoted(series_.index.value),
                           kMaxGpusInSet));
  }
  gpus_ += std::max<size_t>(*index + 1, host.by_index.size()) - host.by_index.size();
  host.Add(*index, sample);
  return of_host(status);
}

absl::StatusOr<GpuMeasurements> ReplyReader::Finish(std::string_view json) && {
  if (status_ == "error") return absl::DataLossError("it reports an error: " + error_);
  if (status_ != "success" || !has_result_)
    return absl::DataLossError("this is not the answer to a query: " + Quoted(json));
  if (type_ != "vector")
    return absl::DataLossError(fmt::format("the result is a {}, not a vector", Quoted(type_)));
  if (series_count_ > 0 && measurements_.skipped.count == series_count_)
    return absl::DataLossError("no series is readable: " + measurements_.skipped.first_error);
  measurements_.time =
      time_ ? WallTime(std::chrono::milliseconds(std::llround(*time_ * 1000))) : WallTime::max();
  return std::move(measurements_);
}

}  // namespace

absl::StatusOr<GpuMeasurements> ParseReply(std::string_view json) {
  ReplyReader reader;
  const bool is_json = reader.Read(json);
  if (reader.is_too_large()) {
    return absl::ResourceExhaustedError(fmt::format(
        "the answer has more than {} hosts or {} GPUs; narrow it with --gpu-usage-query", kMaxHosts,
        kMaxGpus));
  }
  if (!is_json)
    return absl::DataLossError("the answer is not JSON, or is cut off: " + Quoted(json));
  return std::move(reader).Finish(json);
}

bool HasImpossibleUse(const absl::StatusOr<GpuMeasurements>& reply) {
  return reply.ok() ? reply->has_impossible_use : MessageOf(reply.status()).ends_with(kNoRatio);
}

std::string ErrorIn(std::string_view body) {
  ReplyReader reader;
  reader.Read(body);
  return reader.error().empty() ? Quoted(Trim(body)) : reader.error();
}

}  // namespace slurmlens::exporters
