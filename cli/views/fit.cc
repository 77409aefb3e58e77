#include "asked_job.h"
#include "base/text.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

constexpr int kMaxBlockersShown = 6;

std::string Terms(const v1::PartitionFit& fit) {
  std::vector<std::string> terms;
  if (fit.has_reservation()) terms.push_back("in reservation " + fit.reservation());
  if (fit.how() == "boot") terms.emplace_back("after booting");
  if (fit.how() == "backfill" || fit.how() == "preemption" || fit.how() == "oversubscription")
    terms.push_back("by " + fit.how());
  if (fit.preemptible()) terms.emplace_back("can be preempted");
  return Join(terms, ", ");
}

// The command is never wrapped or clipped, so that it can be pasted.
void AppendOffer(const v1::PartitionFit& fit, const Style& style, Lines& lines) {
  Text place = Text(fit.name(), Color::kCyan) + ": ";
  if (fit.has_expected_start_time())
    place += "about " + LocalTime(fit.expected_start_time()) + ", on ";
  place += Hostlist(fit.nodes());
  if (fit.has_gpu_model()) place += " (" + fit.gpu_model() + ")";
  if (const int64_t more = int64_t{fit.matching_nodes()} - fit.nodes_size(); more > 0) {
    place += Text(fmt::format(", and {} more with room", more), Color::kDim);
  }
  // The terms get a line of their own rather than be cut off.
  const std::string terms = Terms(fit);
  const bool has_space = terms.empty() || place.width() + 2 + Text(terms).width() <= style.width;
  if (has_space && !terms.empty()) place += Text("; ") + Text(terms, Color::kYellow);
  lines.push_back(place.Clipped(style.width, style));
  if (!has_space) lines.emplace_back("  " + terms, Color::kYellow);
  lines.emplace_back("  " + fit.command(), Color::kBold);
}

void AppendHeading(std::string_view heading, Lines& lines) {
  lines.insert(lines.end(), {Text(), Text(heading, Color::kDim)});
}

void AppendWrapped(std::string_view start, std::string_view words, const Style& style,
                   Lines& lines) {
  std::ranges::copy(Wrap(start, words, start.size(), style), std::back_inserter(lines));
}

void AppendSentences(const v1::Sentences& sentences, const Style& style, Lines& lines) {
  AppendWrapped("", WithLocalTimes(sentences.text(), sentences.mentions()), style, lines);
}

void AppendNearest(const v1::NearestFit& nearest, const Style& style, Lines& lines) {
  lines.emplace_back();
  AppendSentences(nearest.description(), style, lines);
  AppendOffer(nearest.partition(), style, lines);
}

// Those that the verdict does not have. Where waiting helps, the permanent ones say little.
void AppendBlockers(const v1::FindCapacityResponse& reply, const Style& style, Lines& lines) {
  std::vector<std::string> messages;
  for (const v1::Blocker& blocker : reply.blockers()) {
    std::string message = WithLocalTimes(blocker.message(), blocker.mentions());
    const bool is_new =
        !Contains(messages, message) && blocker.message() != reply.blockers(0).message();
    if (is_new && (reply.never() || !blocker.permanent()) && messages.size() < kMaxBlockersShown)
      messages.push_back(std::move(message));
  }
  if (!messages.empty()) AppendHeading("Also:", lines);
  for (const std::string& message : messages) AppendWrapped("- ", message, style, lines);
}

Lines Draw(const v1::FindCapacityResponse& reply, const Style& style) {
  Lines lines;
  AppendSentences(reply.verdict(), style, lines);
  if (reply.fits()) lines.emplace_back();
  for (const v1::PartitionFit& fit : reply.partitions()) AppendOffer(fit, style, lines);
  AppendBlockers(reply, style, lines);
  if (!reply.later().empty()) AppendHeading("Later, as estimated from time limits:", lines);
  for (const v1::PartitionFit& fit : reply.later()) AppendOffer(fit, style, lines);
  if (reply.has_nearest()) AppendNearest(reply.nearest(), style, lines);
  if (!reply.unchecked().empty()) AppendHeading("Not checked:", lines);
  for (const std::string& phrase : reply.unchecked()) AppendWrapped("- ", phrase, style, lines);
  return lines;
}

}  // namespace

absl::StatusOr<Screen> FitView(Client& client, const Arguments& arguments, const Style& style) {
  ASSIGN_OR_RETURN(const AskedJob job, ReadAskedJob(arguments));
  for (const std::string& notice : job.notices) client.Note(notice);
  const auto find = [&](const v1::FindCapacityRequest& asked) {
    return client.Call<v1::FindCapacityResponse>(asked);
  };
  auto answer =
      AsUser(client, arguments, job.request, find, "your access and limits were not checked");
  if (!answer.ok()) return NameOption(job, answer.status());
  v1::FindCapacityResponse& reply = *answer;
  const auto complete = [&](v1::PartitionFit& fit) {
    for (const std::string& notice : CompleteCommand(job, fit)) client.Note(notice);
  };
  for (v1::PartitionFit& fit : *reply.mutable_partitions()) complete(fit);
  for (v1::PartitionFit& fit : *reply.mutable_later()) complete(fit);
  if (reply.has_nearest()) complete(*reply.mutable_nearest()->mutable_partition());
  reply.mutable_unchecked()->Add(job.unjudged.begin(), job.unjudged.end());
  return Screen{Draw(reply, style), wire::ToJson(reply), reply.fits() ? kSuccess : kNo};
}

}  // namespace slurmlens::cli
