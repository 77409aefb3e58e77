#pragma once

#include "usage/analysis/analysis.h"

namespace slurmlens::usage {

// Reads an analysis, and records each part that is read. Whatever is kept from one snapshot to the
// next is made through this, and so is made anew exactly when one of its inputs has changed.
class DataView {
 public:
  // Both must outlive it. Without `reads` it records nothing.
  DataView(const Analysis& data, DataReads* reads = nullptr)  // NOLINT(google-explicit-constructor)
      : data_(&data), reads_(reads) {}

  // Each is null where the analysis has none.
  const Cluster* cluster() const { return Read<&Analysis::cluster>(); }
  const Queue* queue() const { return Read<&Analysis::queue>(); }
  const ControllerConfig* config() const { return InLayout<&Layout::config>(); }
  const std::vector<Partition>* partitions() const { return InLayout<&Layout::partitions>(); }
  const std::vector<Reservation>* reservations() const { return InLayout<&Layout::reservations>(); }
  const HiddenNodes* hidden_nodes() const { return InLayout<&Layout::hidden_nodes>(); }
  const Topologies* topologies() const { return InLayout<&Layout::topologies>(); }
  const Licenses* licenses() const {
    const Licenses* own_source = Read<&Analysis::snapshot, &Snapshot::licenses>();
    return own_source != nullptr ? own_source : InLayout<&Layout::licenses>();
  }
  const Associations* associations() const { return InAccounting<&Accounting::associations>(); }
  const QosTable* qos() const { return InAccounting<&Accounting::qos>(); }
  const PastUses* past_uses() const { return InAccounting<&Accounting::past_uses>(); }
  const GpuIndexTable* gpu_indices() const {
    return Read<&Analysis::snapshot, &Snapshot::gpu_indices>();
  }
  const GpuUse* measured_use() const;
  const FinishedCounts* finished_counts() const;
  const std::vector<FailingNode>* failing_nodes() const;
  const StartHistory* starts() const;

  const GpuGres& gpu_gres() const;
  uint64_t lasting_gap() const;
  std::optional<UnixTime> jobs_read_at() const;
  // What reads this holds for this snapshot alone.
  const Snapshot& snapshot() const;

  // The one `T(view)`, made on first demand. It lives as long as the analysis.
  template <typename T>
  const T& Table() const {
    return *Get<T>(0, [](DataView view) { return std::make_shared<const T>(view); });
  }

  // The one `T(view, time)`, for the last whole kTableStep from the reading of the jobs to `now`.
  // So it does not matter who asked first.
  template <typename T>
  std::shared_ptr<const T> TableAt(int64_t now) const {
    const int64_t time = StepBefore(now);
    return Get<T>(time, [time](DataView view) { return std::make_shared<const T>(view, time); });
  }

  // The one `T()` of this snapshot, in which calls keep what they have worked out.
  template <typename T>
  const T& Memo() const {
    return *Get<T>(0, [](DataView view) {
      view.snapshot();
      return std::make_shared<const T>();
    });
  }

 private:
  using Version = DataReads::Version;

  void Record(DataReads::Part part) const {
    if (reads_ != nullptr) reads_->Add(part, *data_);
  }
  int64_t StepBefore(int64_t now) const;

  template <auto... kPath>
  auto Read() const -> decltype((std::declval<const Analysis&>().*....*kPath).get()) {
    Record([](const Analysis& data) { return Version{(data.*....*kPath)}; });
    return ((*data_).*....*kPath).get();
  }
  template <auto kPart>
  auto InLayout() const -> decltype((std::declval<const Layout&>().*kPart).get()) {
    return Read<&Analysis::snapshot, &Snapshot::layout, kPart>();
  }
  template <auto kPart>
  auto InAccounting() const -> decltype((std::declval<const Accounting&>().*kPart).get()) {
    return Read<&Analysis::snapshot, &Snapshot::accounting, kPart>();
  }

  template <typename T, typename Make>
  std::shared_ptr<const T> Get(int64_t time, Make make) const {
    const auto table = data_->on_demand->Get({typeid(T), time}, [&] {
      OnDemand::Table made;
      made.value = make(DataView(*data_, &made.reads));
      return made;
    });
    if (reads_ != nullptr) reads_->Add(table->reads);
    return std::static_pointer_cast<const T>(table->value);
  }

  const Analysis* data_;
  DataReads* reads_;
};

}  // namespace slurmlens::usage
