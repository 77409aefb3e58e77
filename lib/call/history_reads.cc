#include "call/history_reads.h"

namespace slurmlens {
namespace {

constexpr int kRecentWindows = 25;

}  // namespace

absl::Status ReadHistory(const Context& context, const store::Database::Work& work) {
  const std::shared_ptr<store::Database>& database = context.history().database;
  const absl::Status read = database ? database->Read(work) : absl::OkStatus();
  if (read.ok()) return absl::OkStatus();
  context.inputs().is_repeatable = false;
  return Unavailable("the history cannot be read: {}", MessageOf(read));
}

void LimitToVisible(const Context& context, store::RunSelection& selection) {
  selection.shows_others = [&context](const JobRun& run) { return context.SeesInHistory(run); };
  JobRun most_private;
  most_private.from_accounting = true;
  if (!context.SeesInHistory(most_private)) selection.owner = context.Uid();
}

bool AnyRecentRun(const Context& context, store::UserSelection users, const std::string& text,
                  const std::function<bool(const Job&)>& test) {
  store::RunSelection selection{.kind = store::RunSelection::kAny, .users = std::move(users)};
  if (!text.empty()) selection.texts = {{text}};
  LimitToVisible(context, selection);
  bool is_found = false;
  bool is_last = false;
  std::optional<int64_t> before;
  for (int i = 0; i < kRecentWindows && !is_found && !std::exchange(is_last, true); ++i) {
    ReadHistory(context, [&](store::Connection& connection) {
      const store::RunWindow window(connection, selection, before);
      window.Visit(/*in_order=*/false, [&](const JobRun& run) { return !(is_found = test(run)); });
      before = window.from();
      is_last = window.is_last();
    }).IgnoreError();
  }
  return is_found;
}

}  // namespace slurmlens
