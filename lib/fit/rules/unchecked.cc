#include "fit/rules/unchecked.h"

namespace slurmlens::fit {
namespace {

class Phrases {
 public:
  void Add(bool holds, std::string phrase) {
    if (holds && !Contains(all_, phrase)) all_.push_back(std::move(phrase));
  }
  std::vector<std::string> Take() && { return std::move(all_); }

 private:
  std::vector<std::string> all_;
};

void AddUnread(const FitContext& context, Phrases& phrases) {
  const ControllerConfig* config = context.policy.config();
  const bool has_user = !context.submitter.user.empty();
  const bool enforces_limits = context.policy.scheduling().enforces_limits;
  phrases.Add(config == nullptr, "the controller's settings and limits, which have not been read");
  phrases.Add(!has_user, "a user's access, limits and priority, as no user was named");
  phrases.Add(
      enforces_limits &&
          !KnowsLimits(context.data, !has_user || context.submitter.associations != nullptr),
      "the limits of QOS and associations, which could not all be read");
  phrases.Add(context.waiting == nullptr,
              "waiting jobs, preemption and the use of limits, as the queue is not fully known");
  phrases.Add(has_user && enforces_limits && context.waiting != nullptr && context.use == nullptr,
              "what this user's jobs use of their limits, which is private");
  phrases.Add(context.data.reservations() == nullptr, "reservations, which could not be read");
  const HiddenNodes* hidden = context.data.hidden_nodes();
  phrases.Add(context.policy.scheduling().hides_cloud_nodes && (!hidden || hidden->undescribed > 0),
              "powered-down cloud nodes, which Slurm hides without PrivateData=cloud");
}

void AddOfOffer(const FitContext& context, const Offer& offer, Phrases& phrases) {
  const Charge& charge = offer.attempt.submission->charge;
  const std::string& topology = context.policy.scheduling().topology;
  phrases.Add(!topology.empty() && offer.nodes.size() > 1,
              fmt::format("the network's topology ({})", topology));
  if (charge.partition->rules->limits_submit_hosts)
    phrases.Add(true, fmt::format("the hosts from which partition {} takes jobs (AllocNodes)",
                                  charge.partition->name()));
  if (charge.qos != nullptr && charge.qos->has_usage_threshold)
    phrases.Add(true, fmt::format("the usage threshold of QOS {}", charge.qos->name));
  for (const AppliedLimit& limit : LimitsOn(context.inventory, charge)) {
    const Measure measure = limit.rule().measure;
    if ((measure == Measure::kSpentMinutes || measure == Measure::kSpentTime) &&
        !SpentOf(context.policy, limit))
      phrases.Add(true, fmt::format("what has been used of a {} limit, which could not be read",
                                    limit.rule().name));
  }
}

}  // namespace

bool KnowsLimits(usage::DataView data, bool knows_associations) {
  return data.qos() != nullptr && data.qos()->skipped.count == 0 && knows_associations &&
         data.associations() != nullptr && data.associations()->has_limits;
}

std::vector<std::string> Unchecked(const FitContext& context, const Request& request,
                                   const Answer& answer) {
  const SchedulingConfig& scheduling = context.policy.scheduling();
  Phrases phrases;
  AddUnread(context, phrases);
  phrases.Add(answer.has_skipped_choices, "some choices of the constraint, which has very many");
  phrases.Add(!request.other_gres.empty(), "the GRES " + request.other_gres);
  phrases.Add(!scheduling.submit_plugins.empty(),
              fmt::format("the job submit plugin ({})", scheduling.submit_plugins));
  phrases.Add(!scheduling.client_filters.empty(),
              fmt::format("the CLI filter plugin ({})", scheduling.client_filters));
  phrases.Add(!scheduling.mcs.empty(), fmt::format("MCS labels ({})", scheduling.mcs));
  phrases.Add(!scheduling.topology.empty() && request.size.nodes > 1,
              fmt::format("the network's topology ({})", scheduling.topology));
  for (const Offer& offer : answer.offers) AddOfOffer(context, offer, phrases);
  return std::move(phrases).Take();
}

}  // namespace slurmlens::fit
