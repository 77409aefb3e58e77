#pragma once

// Whose question is asked next, and when. Pure, and not thread-safe.

#include <map>
#include <vector>

#include "collect/lookups.h"

namespace slurmlens::collect {

// One command a second, with a burst of ten.
class Budget {
 public:
  // Books a command, and returns when it may start.
  Tick Book(Tick now);
  // A slow command costs more, so that lookups run about a tenth of the time.
  void Charge(Duration duration);

 private:
  Tick paid_until_;
};

// Open questions. Clients take turns, so one with many delays another by at most one command.
class QuestionQueue {
 public:
  static constexpr size_t kMaxPerClient = 4096;
  static constexpr size_t kMaxOpen = 65536;
  static constexpr size_t kMaxBatch = 1000;

  absl::Status Ask(uint64_t client, const Question& question, Tick now);
  // The question whose turn it is, with those that the same command can answer. In order.
  std::vector<Question> NextBatch(Tick now);
  void Close(const std::vector<Question>& batch);
  // Drops the questions that nobody has repeated.
  bool HasOpen(Tick now);

 private:
  struct Open {
    uint64_t turn = 0;
    Tick asked;
  };
  struct Client {
    size_t open = 0;
    uint64_t last_turn = 0;
  };

  template <typename Predicate>
  void DropIf(Predicate predicate);

  std::map<std::pair<uint64_t, Question>, Open> open_;
  std::map<uint64_t, Client> clients_;
  uint64_t turn_ = 0;
};

}  // namespace slurmlens::collect
