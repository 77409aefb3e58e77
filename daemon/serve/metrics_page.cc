#include "serve/metrics_page.h"

#include "system/exceptions.h"

namespace slurmlens::serve {
namespace {

constexpr size_t kMaxViews = 2;  // Of admins, and of everyone else.
constexpr size_t kLargeQueue = 20000;
constexpr Duration kFitPeriod = std::chrono::minutes(5);

bool Same(const std::weak_ptr<const void>& a, const std::weak_ptr<const void>& b) {
  return !a.owner_before(b) && !b.owner_before(a);
}

struct SectionRule {
  std::string (*render)(usage::DataView, const metrics::View&);
  bool needs_fit = false;
};

// The fit's tables would add a quarter to the cost of each refresh of a large queue.
bool MayKeep(const SectionRule& rule, const usage::Analysis& data, Duration age) {
  return rule.needs_fit && age < kFitPeriod && data.cluster && data.queue &&
         data.queue->index.table().jobs.size() > kLargeQueue;
}

constexpr SectionRule kSections[] = {
    {metrics::RenderCluster},  {metrics::RenderQueue},
    {metrics::RenderFinished}, {metrics::RenderStarts},
    {metrics::RenderLimits},   {.render = metrics::RenderScheduling, .needs_fit = true},
    {metrics::RenderGpuUse},   {metrics::RenderJobGpus},
    {metrics::RenderSources}};

}  // namespace

void MetricsPage::Serve(const Context& context, const Settings& settings, bool gzip,
                        const ResponseWriterPtr& writer) {
  const Key key = {{context.visibility, !settings.no_node_metrics, settings.legacy_metrics,
                    settings.job_metrics},
                   gzip};
  if (BodyPtr body = Find(context.data, key)) return writer->Finish(std::move(body));
  worker_.Add(context.client(), [this, data = context.data, key, writer] {
    if (writer->abandoned()) return writer->Finish(absl::CancelledError());
    writer->Finish(CatchExceptions("a scrape", [&]() -> absl::StatusOr<BodyPtr> {
      BodyPtr body = Find(data, key);
      return body ? body : Render(data, key);
    }));
  });
}

BodyPtr MetricsPage::Find(const std::shared_ptr<const usage::Analysis>& data, const Key& key) {
  const MutexLock lock(mutex_);
  const Rendered& page = pages_[key];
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
  std::vector<KeptSection>& all_kept = sections_[view];
  all_kept.resize(std::size(kSections));
  const Tick now = std::chrono::steady_clock::now();
  std::vector<Section*> sections;
  for (const SectionRule& rule : kSections) {
    KeptSection& kept = all_kept[sections.size()];
    const bool has_changed = !kept.reads || !kept.reads->HoldFor(*data);
    if (has_changed && !(kept.rendered && MayKeep(rule, *data, now - *kept.rendered))) {
      usage::DataReads reads;
      std::string text = rule.render({*data, &reads}, view);
      kept = {std::move(reads), text.empty() ? std::nullopt : std::optional(now),
              Section(std::move(text))};
    }
    sections.push_back(&kept.section);
  }
  if (now >= own_expires_) {
    own_section_ = Section(own_.Render());
    own_expires_ = now + std::chrono::seconds(1);
  }
  sections.push_back(&own_section_);
  BodyPtr body = Section::Join(sections, gzip);
  const MutexLock lock(mutex_);
  pages_[key] = {data, own_expires_, body};
  return body;
}

}  // namespace slurmlens::serve
