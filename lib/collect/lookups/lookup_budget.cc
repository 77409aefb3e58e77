#include "collect/lookups/lookup_budget.h"

namespace slurmlens::collect {

bool LookupBudget::TakeLocked() {
  const Tick start = bucket_.Reserve(clock_.Now().tick);
  while (!stopping_ && clock_.Now().tick < start) stopped_.Wait(mutex_, start);
  return !stopping_;
}

bool LookupBudget::Take() {
  const MutexLock lock(mutex_);
  return TakeLocked();
}

bool LookupBudget::TakeSpare(size_t tokens, Duration yield) {
  const MutexLock lock(mutex_);
  for (; tokens > 0; --tokens) {
    const Tick latest = clock_.Now().tick + yield;
    while (!stopping_ && clock_.Now().tick < std::min(bucket_.spare_at(), latest))
      stopped_.Wait(mutex_, std::min(bucket_.spare_at(), latest));
    if (!TakeLocked()) return false;
  }
  return !stopping_;
}

bool LookupBudget::TakeIfSpare(Duration yield) {
  const MutexLock lock(mutex_);
  const Tick now = clock_.Now().tick;
  if (!refused_since_) refused_since_ = now;
  if (now < std::min(bucket_.spare_at(), *refused_since_ + yield)) return false;
  refused_since_.reset();
  bucket_.Reserve(now);
  return true;
}

void LookupBudget::GiveBack() {
  const MutexLock lock(mutex_);
  bucket_.GiveBack();
}

void LookupBudget::Charge(Duration duration) {
  const MutexLock lock(mutex_);
  bucket_.Charge(duration);
}

void LookupBudget::Stop() {
  const MutexLock lock(mutex_);
  stopping_ = true;
  stopped_.NotifyAll();
}

}  // namespace slurmlens::collect
