#include "slurm/json_stream.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/values.h"

namespace slurmlens::slurm {
namespace {

constexpr size_t kMaxJsonRecordBytes = 16 * kMiB;
constexpr int kMaxJsonDepth = 64;
constexpr int kListDepth = 2;

bool IsJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

}  // namespace

JsonStream::JsonStream(std::vector<std::string_view> keys, OnRecord on_record)
    : keys_(std::move(keys)), on_record_(std::move(on_record)) {}

void JsonStream::Feed(std::string_view bytes) {
  while (!bytes.empty() && failure_.ok()) {
    size_t used = 1;
    if (in_string_) {
      used = ReadString(bytes);
    } else if (depth_ == 0) {
      used = ReadOutside(bytes);
    } else if (IsJsonSpace(bytes[0])) {
      for (used = 0; used < bytes.size() && IsJsonSpace(bytes[used]); ++used) {
        if (bytes[used] == '\n') ++line_;
      }
    } else {
      ReadSymbol(bytes[0]);
    }
    bytes.remove_prefix(used);
  }
}

// The document starts at the first line that starts with a brace.
size_t JsonStream::ReadOutside(std::string_view bytes) {
  const char c = bytes[0];
  if (c == '\n') {
    ++line_;
    in_log_line_ = false;
  } else if (c == '\xff' && line_ == 1 && !in_log_line_) {
    failure_ = absl::DataLossError("it is UTF-16; save it as UTF-8");
  } else if (c != '{' || in_log_line_) {
    in_log_line_ |= !IsJsonSpace(c) && !Contains(std::string_view("\xef\xbb\xbf"), c);
  } else if (outline_.empty()) {
    Open(c);
  } else {
    failure_ = absl::DataLossError(fmt::format("a second document starts on line {}", line_));
  }
  return 1;
}

size_t JsonStream::ReadString(std::string_view bytes) {
  size_t used = 0;
  while (used < bytes.size() && in_string_) {
    const char c = bytes[used++];
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
  }
  Put(bytes.substr(0, used));
  return used;
}

void JsonStream::ReadSymbol(char c) {
  const bool letter = (c >= 'a' && c <= 'z') || c == 'N';
  if (in_bare_word_ && letter) return;
  in_bare_word_ = c == 'I' || c == 'N';
  if (in_bare_word_) {  // Infinity, -Infinity or NaN, before 25.05.
    std::string& text = in_list_ ? record_ : outline_;
    if (text.ends_with('-')) text.pop_back();
    Put("null");
  } else if (c == '{' || c == '[') {
    Open(c);
  } else if (c == '}' || c == ']') {
    Close(c);
  } else if (c == ',' && in_list_ && depth_ == kListDepth) {
    EndRecord();
  } else {
    in_string_ = c == '"';
    Put({&c, 1});
  }
}

void JsonStream::Open(char c) {
  const bool starts_list =
      c == '[' && depth_ == kListDepth - 1 && std::ranges::any_of(keys_, [&](std::string_view key) {
        return outline_.ends_with(fmt::format("\"{}\":", key));
      });
  Put({&c, 1});
  if (++depth_ > kMaxJsonDepth) failure_ = absl::DataLossError("it is nested too deeply");
  if (starts_list) in_list_ = has_list_ = true;
  // From 24.05 a job lists every core of each of its nodes, which is most of a wide job's record.
  if (c == '[' && unused_depth_ == 0 && record_.ends_with("\"sockets\":[")) unused_depth_ = depth_;
}

void JsonStream::Close(char c) {
  if (depth_ == unused_depth_) unused_depth_ = 0;
  if (in_list_ && depth_ == kListDepth) {
    if (!record_.empty()) EndRecord();
    in_list_ = false;
  }
  Put({&c, 1});
  --depth_;
}

void JsonStream::Put(std::string_view text) {
  if (unused_depth_ != 0) return;
  std::string& target = in_list_ ? record_ : outline_;
  if (target.size() <= kMaxJsonRecordBytes) {
    target += text;
  } else if (!in_list_) {
    failure_ = absl::DataLossError(fmt::format("it has no list '{}' near its start", keys_[0]));
  }
}

void JsonStream::EndRecord() {
  if (record_.size() > kMaxJsonRecordBytes) {
    count_.Add(Invalid("the record that ends on line {} is over {}", line_,
                       FormatBytes(kMaxJsonRecordBytes)));
  } else if (!WithJson(RepairUtf8(record_),
                       [&](JsonValue record) { count_.Add(on_record_(record)); })) {
    failure_ =
        absl::DataLossError(fmt::format("the record that ends on line {} is not JSON", line_));
  }
  record_.clear();
}

absl::Status JsonStream::CheckOutline(JsonValue outline, Summary& summary) const {
  if (const std::vector<JsonValue> errors = outline["errors"].Items(); !errors.empty()) {
    const std::string_view description = errors[0]["description"].Text();
    return Unavailable(
        "Slurm reported an error: {}",
        Quoted(description.empty() ? errors[0]["error"].Or(errors[0]).Text() : description));
  }
  if (!has_list_) return absl::DataLossError(fmt::format("it has no list '{}'", keys_[0]));
  const JsonValue slurm = outline["meta"]["slurm"].Or(outline["meta"]["Slurm"]);
  const std::optional<Version> version = ParseVersion(slurm["release"].Text());
  if (!version) return absl::OkStatus();
  summary.slurm_version = version->text;
  return CheckSupported(*version);
}

absl::StatusOr<JsonStream::Summary> JsonStream::Finish() {
  RETURN_IF_ERROR(failure_);
  if (outline_.empty()) return absl::DataLossError("it holds no JSON object");
  if (depth_ > 0) return absl::DataLossError(fmt::format("it is cut off on line {}", line_));
  Summary summary;
  absl::Status status = absl::DataLossError("what is around its records is not JSON");
  WithJson(RepairUtf8(outline_),
           [&](JsonValue outline) { status = CheckOutline(outline, summary); });
  RETURN_IF_ERROR(status);
  ASSIGN_OR_RETURN(summary.skipped, count_.Finish());
  return summary;
}

}  // namespace slurmlens::slurm
