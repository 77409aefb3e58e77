#include "collect/refresh/single_round.h"

#include <thread>

namespace slurmlens::collect {

void RunEachSourceOnce(const Clock& clock, CommandRunner& runner, SnapshotStore& store) {
  for (const bool follows_queue : {false, true}) {
    const Snapshot current = store.Current()->snapshot;
    std::vector<std::thread> threads;
    for (const Source& source : store.sources()) {
      if (source.follows_queue != follows_queue) continue;
      threads.emplace_back([&, one = &source] {
        store.Record(*one, RunSource(*one, RunKind::kWhole, clock, runner, current));
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
}

}  // namespace slurmlens::collect
