#include "slurm/json/stream.h"

#include "base/utf8.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

constexpr size_t kMaxJsonRecordBytes = 16 * kMiB;
constexpr int kMaxJsonDepth = 64;
constexpr int kListDepth = 2;

bool IsJsonSpace(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

}  // namespace

JsonStream::JsonStream(std::vector<std::string_view> keys, OnRecord on_record)
    : keys_(std::move(keys)), on_record_(std::move(on_record)) {}

void JsonStream::Excerpt::Append(std::string_view more, Position from) {
  const auto end_of_run = [&] {
    const auto& [offset, start] = runs.back();
    return Position{start.line, start.column + text.size() - offset};
  };
  if (runs.empty() || end_of_run() != from) runs.emplace_back(text.size(), from);
  text += more;
}

absl::Status JsonStream::Excerpt::Parse(const std::function<void(JsonValue)>& use) const {
  const std::optional<size_t> fault = WithJson(text, use);
  if (!fault) return absl::OkStatus();
  Position position;
  for (const auto& [offset, start] : runs) {
    if (offset <= *fault) position = {start.line, start.column + *fault - offset};
  }
  return absl::DataLossError("it is not JSON at " + position.ToString());
}

void JsonStream::Feed(std::string_view text) {
  while (!text.empty() && failure_.ok()) {
    size_t used = 1;
    if (in_string_) {
      used = ReadString(text);
    } else if (text[0] == '\n') {
      position_ = {position_.line + 1, 0};
      in_log_line_ = false;
    } else if (IsJsonSpace(text[0])) {
      while (used < text.size() && text[used] == ' ') ++used;
    } else if (depth_ == 0) {
      ReadOutside(text[0]);
    } else {
      ReadSymbol(text[0]);
    }
    position_.column += used;
    text.remove_prefix(used);
  }
}

// The document starts at the first line that starts with a brace.
void JsonStream::ReadOutside(char c) {
  if (c != '{' || in_log_line_) {
    in_log_line_ = true;
  } else if (outline_.text.empty()) {
    Open(c);
  } else {
    failure_ = absl::DataLossError("a second document starts at " + position_.ToString());
  }
}

size_t JsonStream::ReadString(std::string_view text) {
  size_t used = 0;
  while (used < text.size() && in_string_) {
    const char c = text[used++];
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
  }
  Put(text.substr(0, used));
  return used;
}

void JsonStream::ReadSymbol(char c) {
  const bool letter = (c >= 'a' && c <= 'z') || c == 'N';
  if (in_bare_word_ && letter) return;
  in_bare_word_ = c == 'I' || c == 'N';
  if (in_bare_word_) {  // Infinity, -Infinity or NaN, before 25.05.
    std::string& text = (in_list_ ? record_ : outline_).text;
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
        return outline_.text.ends_with(fmt::format("\"{}\":", key));
      });
  Put({&c, 1});
  if (++depth_ > kMaxJsonDepth)
    failure_ = absl::DataLossError("it is nested too deeply at " + position_.ToString());
  if (starts_list) in_list_ = has_list_ = true;
  // From 24.05 a job lists every core of each of its nodes, which is most of a wide job's record.
  if (c == '[' && unused_depth_ == 0 && record_.text.ends_with("\"sockets\":["))
    unused_depth_ = depth_;
}

void JsonStream::Close(char c) {
  if (depth_ == unused_depth_) unused_depth_ = 0;
  if (in_list_ && depth_ == kListDepth) {
    if (!record_.text.empty()) EndRecord();
    in_list_ = false;
  }
  Put({&c, 1});
  --depth_;
}

void JsonStream::Put(std::string_view text) {
  if (unused_depth_ != 0) return;
  Excerpt& target = in_list_ ? record_ : outline_;
  if (target.text.size() <= kMaxJsonRecordBytes) {
    target.Append(text, position_);
  } else if (!in_list_) {
    failure_ = absl::DataLossError(fmt::format("it has no list '{}' near its start", keys_[0]));
  }
}

void JsonStream::EndRecord() {
  if (record_.text.size() > kMaxJsonRecordBytes) {
    count_.Add(Invalid("the record that ends on line {} is over {}", position_.line,
                       FormatBytes(kMaxJsonRecordBytes)));
  } else {
    if (record_.text.empty()) record_.Append(",", position_);  // A comma where a record should be.
    failure_ = record_.Parse([&](JsonValue record) { count_.Add(on_record_(record)); });
  }
  record_.text.clear();
  record_.runs.clear();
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
  const std::optional<SlurmVersion> version = ParseVersion(slurm["release"].Text());
  if (!version) return absl::OkStatus();
  summary.slurm_version = version;
  return CheckSupported(*version);
}

absl::StatusOr<JsonStream::Summary> JsonStream::Finish() {
  RETURN_IF_ERROR(failure_);
  if (outline_.text.empty())
    return absl::DataLossError("it holds no JSON object from its start to " + position_.ToString());
  if (depth_ > 0)
    return absl::DataLossError(fmt::format("it is cut off on line {}", position_.line));
  Summary summary;
  absl::Status status;
  RETURN_IF_ERROR(
      outline_.Parse([&](JsonValue outline) { status = CheckOutline(outline, summary); }));
  RETURN_IF_ERROR(status);
  ASSIGN_OR_RETURN(summary.skipped, count_.Finish());
  return summary;
}

}  // namespace slurmlens::slurm
