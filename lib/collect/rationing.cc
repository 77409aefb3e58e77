#include "collect/rationing.h"

#include <set>

namespace slurmlens::collect {
namespace {

constexpr Duration kCommandCost = std::chrono::seconds(1);
constexpr int kBurst = 10;
constexpr Duration kQuestionLife = std::chrono::seconds(3);

}  // namespace

Tick Budget::Book(Tick now) {
  paid_until_ = std::max(paid_until_, now) + kCommandCost;
  return std::max(now, paid_until_ - kBurst * kCommandCost);
}

void Budget::Charge(Duration duration) {
  paid_until_ += std::clamp(10 * duration, kCommandCost, kBurst * kCommandCost) - kCommandCost;
}

absl::Status QuestionQueue::Ask(uint64_t client, const Question& question, Tick now) {
  if (const auto known = open_.find({client, question}); known != open_.end()) {
    known->second.asked = now;
    return absl::OkStatus();
  }
  if (open_.size() >= kMaxOpen || clients_[client].open >= kMaxPerClient) {
    return absl::ResourceExhaustedError("too many lookups are waiting; try again");
  }
  Client& asker = clients_[client];
  ++asker.open;
  asker.last_turn = std::max(asker.last_turn, turn_) + 1;
  open_[{client, question}] = {asker.last_turn, now};
  return absl::OkStatus();
}

template <typename Predicate>
void QuestionQueue::DropIf(Predicate predicate) {
  std::erase_if(open_, [&](const auto& entry) {
    if (!predicate(entry.first.second, entry.second)) return false;
    if (--clients_[entry.first.first].open == 0) clients_.erase(entry.first.first);
    return true;
  });
}

bool QuestionQueue::HasOpen(Tick now) {
  DropIf([&](const Question&, const Open& open) { return now - open.asked > kQuestionLife; });
  return !open_.empty();
}

std::vector<Question> QuestionQueue::NextBatch(Tick now) {
  if (!HasOpen(now)) return {};
  std::vector<std::pair<uint64_t, Question>> by_turn;
  by_turn.reserve(open_.size());
  for (const auto& [key, open] : open_) by_turn.emplace_back(open.turn, key.second);
  std::sort(by_turn.begin(), by_turn.end());
  turn_ = by_turn[0].first;
  const Question::Kind kind = by_turn[0].second.kind;
  const size_t most =
      kind == Question::Kind::kQueue || kind == Question::Kind::kAccounting ? kMaxBatch : 1;
  std::set<Question> batch;
  for (const auto& [turn, question] : by_turn) {
    if (question.kind == kind && batch.size() < most) batch.insert(question);
  }
  return {batch.begin(), batch.end()};
}

void QuestionQueue::Close(const std::vector<Question>& batch) {
  DropIf([&](const Question& question, const Open&) {
    return std::binary_search(batch.begin(), batch.end(), question);
  });
}

}  // namespace slurmlens::collect
