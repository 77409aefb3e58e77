#include "serve/metrics_page.h"

#include "collect/exceptions.h"

namespace slurmlens::serve {
namespace {

constexpr size_t kMaxViews = 2;  // Of admins, and of everyone else.

bool Same(const std::weak_ptr<const void>& a, const std::weak_ptr<const void>& b) {
  return !a.owner_before(b) && !b.owner_before(a);
}

}  // namespace

void MetricsPage::Serve(const api::Context& context, const Settings& settings, bool gzip,
                        const ResponseWriterPtr& writer) {
  const Key key = {{context.visibility, !settings.no_node_metrics, settings.legacy_metrics}, gzip};
  if (BodyPtr body = Find(context.data, key)) return writer->Finish(std::move(body));
  worker_.Add(context.caller.client, [this, data = context.data, key, writer] {
    if (writer->abandoned()) return writer->Finish(absl::CancelledError());
    writer->Finish(CatchExceptions("a scrape", [&]() -> absl::StatusOr<BodyPtr> {
      BodyPtr body = Find(data, key);
      return body ? body : Render(data, key);
    }));
  });
}

BodyPtr MetricsPage::Find(const std::shared_ptr<const usage::Analysis>& data, const Key& key) {
  const MutexLock lock(mutex_);
  const Page& page = pages_[key];
  return Same(page.data, data) && std::chrono::steady_clock::now() < page.expires ? page.body
                                                                                  : nullptr;
}

BodyPtr MetricsPage::Render(const std::shared_ptr<const usage::Analysis>& data, const Key& key) {
  const auto& [view, gzip] = key;
  // A change of PrivateData or of the settings leaves views that nobody has any longer.
  if (sections_.size() >= kMaxViews && !sections_.contains(view)) {
    sections_.clear();
    const MutexLock lock(mutex_);
    pages_.clear();
  }
  Sections& kept = sections_[view];
  const std::array<Input, 7> inputs = {
      data->cluster,
      data->queue,
      data,
      data->snapshot.accounting.associations,
      data->snapshot.accounting.qos,
      data->snapshot.layout.partitions,
      data->queue && data->snapshot.history ? data->snapshot.history->counts : nullptr};
  const auto changed = [&](size_t i) { return !Same(kept.inputs[i], inputs[i]); };
  if (changed(0)) kept.cluster = Section(metrics::RenderCluster(*data, view));
  if (changed(0) || changed(1) || kept.gap != data->lasting_gap()) {
    kept.queue = Section(metrics::RenderQueue(*data, view));
  }
  if (changed(0) || changed(6)) kept.finished = Section(metrics::RenderFinished(*data, view));
  if (changed(2)) kept.sources = Section(metrics::RenderSources(*data, view));
  if (changed(3) || changed(4) || changed(5))
    kept.limits = Section(metrics::RenderLimits(*data, view));
  kept.inputs = inputs;
  kept.gap = data->lasting_gap();
  if (const Tick now = std::chrono::steady_clock::now(); now >= own_expires_) {
    own_section_ = Section(own_.Render());
    own_expires_ = now + std::chrono::seconds(1);
  }
  BodyPtr body = Section::Join(std::array{&kept.cluster, &kept.queue, &kept.finished, &kept.limits,
                                          &kept.sources, &own_section_},
                               gzip);
  const MutexLock lock(mutex_);
  pages_[key] = {data, own_expires_, body};
  return body;
}

}  // namespace slurmlens::serve
