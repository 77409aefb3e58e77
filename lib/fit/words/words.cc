#include "fit/words/words.h"

#include "base/mentions.h"
#include "base/utf8.h"
#include "fit/words/flags.h"
#include "fit/words/limit_words.h"

namespace slurmlens::fit {
namespace {

using Kind = Rejection::Kind;

constexpr size_t kMaxNodesInWords = 4;

// By Rejection::Kind.
constexpr std::string_view kRuleNames[] = {"",
                                           "Priority",
                                           "Reservation",
                                           "GraceTime",
                                           "Resources",
                                           "Priority",
                                           "ReservationNotBegun",
                                           "PartitionState",
                                           "ReservationRequired",
                                           "Hardware",
                                           "Hardware",
                                           "Constraint",
                                           "Access"};
static_assert(std::size(kRuleNames) == static_cast<size_t>(Kind::kAccess) + 1);

// By How.
constexpr std::string_view kHowSentences[] = {
    "",
    "It ends before a waiting job is due to have those nodes.",
    "",
    "A node must boot first.",
    "It shares its CPUs with other jobs.",
    "It preempts other jobs."};
static_assert(std::size(kHowSentences) == kHowNames.size());

std::string Gpus(uint64_t count, std::string_view model) {
  return Plural(count, model.empty() ? "GPU" : std::string(model) + " GPU");
}

std::string List(std::vector<std::string> items) {
  const std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : Join(items, ", ") + " and " + last;
}

std::string PlaceOf(const Rejection& rejection) {
  if (rejection.reservation != nullptr) return "reservation " + rejection.reservation->name;
  return rejection.charge.partition != nullptr
             ? "partition " + MarkPartition(rejection.charge.partition->name())
             : "any partition that this job may use";
}

// What the best node has, of each thing that even it lacks.
std::vector<std::string> Shortfalls(const Rejection& rejection) {
  const Room& need = rejection.need;
  const Room& most = rejection.most;
  std::vector<std::string> parts;
  if (most.gpus < need.gpus) parts.push_back(Gpus(most.gpus, rejection.gpus->model));
  if (most.cpus < need.cpus) parts.push_back(Plural(most.cpus, "CPU"));
  if (most.memory < need.memory) parts.push_back(FormatBytes(most.memory * kMiB) + " of memory");
  return parts;
}

std::string DescribeResources(const Rejection& rejection) {
  const std::string place = PlaceOf(rejection);
  if (rejection.available > 0) {
    return rejection.is_spread
               ? fmt::format("The nodes of {} have too little idle, even together.", place)
               : fmt::format("There is room on only {} of {}, not {}.",
                             Plural(rejection.available, "node"), place, rejection.needed);
  }
  if (rejection.is_exclusive) return fmt::format("No node of {} that would do is empty.", place);
  if (rejection.most.cpus == 0 && rejection.gpus == nullptr)
    return fmt::format("No node of {} has an idle CPU.", place);
  if (rejection.gpus != nullptr && rejection.most.gpus == 0)
    return fmt::format("No node of {} has an idle {}.", place,
                       Gpus(1, rejection.gpus->model).substr(2));
  const std::vector<std::string> parts = Shortfalls(rejection);
  if (parts.empty()) return fmt::format("No node of {} has all of that idle at once.", place);
  std::string text = fmt::format("In {}, the most that one node offers is {}.", place, List(parts));
  if (rejection.is_default_memory && rejection.most.memory < rejection.need.memory)
    text += fmt::format(" Slurm's default memory is {}.", MemoryArgument(rejection.need.memory));
  return text;
}

std::string DescribeHardware(const Rejection& rejection) {
  const std::string place = PlaceOf(rejection);
  if (rejection.required_node != nullptr)
    return fmt::format("It names {}, which cannot hold it in {}.",
                       MarkNode(rejection.required_node->name), place);
  if (rejection.available > 0) {
    return rejection.is_spread
               ? fmt::format("The nodes of {} cannot hold it, even together.", place)
               : fmt::format("Only {} of {} could hold it, not {}.",
                             Plural(rejection.available, "node"), place, rejection.needed);
  }
  if (rejection.most.cpus == 0) return fmt::format("It may use no node of {}.", place);
  const std::vector<std::string> parts = Shortfalls(rejection);
  if (parts.empty()) return fmt::format("No node of {} has all of that.", place);
  return fmt::format("In {}, no node has more than {}.", place, List(parts));
}

std::string WithLongestTime(std::string text, const Rejection& rejection) {
  if (rejection.seconds)
    text +=
        fmt::format(" A job of at most {} would end in time.", FormatSeconds(*rejection.seconds));
  return text;
}

std::string DescribeReserved(const Rejection& rejection) {
  const Reservation* other = rejection.other_reservation;
  std::string text = fmt::format("The nodes of {} that have room are reserved", PlaceOf(rejection));
  if (other != nullptr) {
    text += fmt::format(" for {}, from {} to {}", other->name, MarkTime(other->start_time),
                        MarkTime(other->end_time));
  }
  return WithLongestTime(text + ".", rejection);
}

std::string DescribeAccess(const Rejection& rejection, const Request* request) {
  std::vector<std::string> named;
  if (request != nullptr) {
    if (!request->account.empty()) named.push_back("account " + Quoted(request->account));
    if (!request->qos.empty()) named.push_back("QOS " + Quoted(request->qos));
    if (!request->reservation.empty())
      named.push_back("reservation " + Quoted(request->reservation));
  }
  const std::string with = named.empty() ? "" : " with " + List(named);
  if (rejection.charge.partition == nullptr)
    return fmt::format("No partition is open to this user{}.", with);
  return fmt::format("Partition {} is closed to this user{}.",
                     MarkPartition(rejection.charge.partition->name()), with);
}

}  // namespace

std::string DescribeOffer(const Inventory& inventory, const Offer& offer) {
  const Size& size = offer.attempt.size;
  const bool several = offer.nodes.size() > 1;
  const auto tasks = [&](uint64_t count) {
    return Plural(count, "task") +
           (size.cpus_per_task > 0 ? " of " + Plural(size.cpus_per_task, "CPU") : "");
  };
  std::vector<std::string> each;
  if (size.gpus > 0) each.push_back(Gpus(size.gpus, offer.gpu_model));
  if (size.tasks_per_node > 0) each.push_back(tasks(size.tasks_per_node));
  if (const uint64_t cpus = size.has_tasks() ? size.cpus : std::max(size.cpus, size.cpus_per_task);
      cpus > 0)
    each.push_back(Plural(cpus, "CPU"));
  if (size.memory > 0) each.push_back(MemoryArgument(size.memory) + " of memory");
  std::vector<std::string> parts;
  if (several && !each.empty()) parts.push_back(List(each) + " each");
  std::vector<std::string> in_all = several ? std::vector<std::string>() : each;
  if (size.tasks > 0 && (several || size.tasks_per_node == 0)) in_all.push_back(tasks(size.tasks));
  if (const uint64_t gpus = std::max(size.total_gpus, size.tasks * size.gpus_per_task); gpus > 0)
    in_all.push_back(Gpus(gpus, offer.gpu_model));
  if (!in_all.empty()) parts.push_back(List(in_all) + (several ? " in all" : ""));
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(offer.nodes.size(), kMaxNodesInWords); ++i)
    names.push_back(MarkNode(inventory.nodes[offer.nodes[i]].node->name));
  if (const size_t more = offer.nodes.size() - names.size())
    names.push_back(fmt::format("{} more", more));
  const Submission& submission = *offer.attempt.submission;
  return fmt::format("{}{}{}, in partition {}{}, on {}",
                     Plural(offer.nodes.size(), size.exclusive ? "whole node" : "node"),
                     parts.empty() ? "" : " with " + Join(parts, ", and "),
                     offer.attempt.seconds > 0 && offer.seconds < kNoEnd
                         ? " for " + FormatSeconds(offer.seconds)
                         : "",
                     MarkPartition(submission.partition().name()),
                     submission.reservation != nullptr
                         ? " and reservation " + submission.reservation->reservation->name
                         : "",
                     List(names));
}

std::string DescribeTerms(const FitContext& context, const Offer& offer) {
  using Default = usage::MemoryPolicy::Default;
  const Submission& submission = *offer.attempt.submission;
  std::vector<std::string> sentences;
  const auto add = [&](bool holds, std::string_view sentence) {
    if (holds && !sentence.empty()) sentences.emplace_back(sentence);
  };
  add(true, kHowSentences[static_cast<size_t>(offer.how)]);
  add(IsPreemptible(context, submission) == true, "It could itself be preempted.");
  if (submission.reservation != nullptr &&
      submission.reservation->end < context.now + offer.seconds)
    add(!submission.reservation->reservation->allows_other_nodes,
        fmt::format("It must end with the reservation, at {}.",
                    MarkTime(submission.reservation->end)));
  add(offer.additions.seconds > 0,
      "Slurm's default time would exceed a limit, so the flags ask for the longest that is "
      "allowed.");
  add(offer.additions.memory > 0,
      offer.default_memory == Default::kWholeNode && !offer.attempt.size.names_memory()
          ? "Slurm's default is a whole node's memory, so the flags ask for all that is idle."
          : "This Slurm miscounts the CPUs of such tasks unless the flags name the node's memory.");
  add(offer.additions.node_list,
      "On other nodes it would exceed a limit, so the flags name these.");
  add(!offer.attempt.size.names_memory() && offer.default_memory == Default::kUnknown,
      "No memory was asked for, and Slurm's default may be more than is idle.");
  return Join(sentences, " ");
}

std::string_view RuleOf(const Rejection& rejection) {
  return rejection.kind == Kind::kLimit ? rejection.limit.rule().name
                                        : kRuleNames[static_cast<size_t>(rejection.kind)];
}

std::string DescribeRejection(const Rejection& rejection, bool to_owner, const Request* request) {
  const std::string place = PlaceOf(rejection);
  switch (rejection.kind) {
    case Kind::kLimit:
      return DescribeLimit(rejection, to_owner);
    case Kind::kWaitingJobs:
      return WithLongestTime(
          fmt::format("The nodes of {} that have room are kept for waiting jobs that come first.",
                      place),
          rejection);
    case Kind::kReserved:
      return DescribeReserved(rejection);
    case Kind::kGraceTime:
      return fmt::format("In {} it would preempt jobs, and they first have their grace time.",
                         place);
    case Kind::kResources:
      return DescribeResources(rejection);
    case Kind::kQueueDepth:
      return fmt::format(
          "There is room in {}, but jobs that come first wait for those nodes, and no backfill "
          "pass would reach this one.",
          place);
    case Kind::kReservationNotBegun:
      return fmt::format("Reservation {} begins at {}.", rejection.reservation->name,
                         MarkTime(rejection.lifts_at));
    case Kind::kPartitionState:
      return fmt::format("Partition {} is {}.", MarkPartition(rejection.charge.partition->name()),
                         rejection.charge.partition->partition->state);
    case Kind::kNeedsReservation:
      return fmt::format("A job in {} with that QOS needs a reservation.", place);
    case Kind::kHardware:
      return DescribeHardware(rejection);
    case Kind::kNoSuchGpu:
      return fmt::format("No node that this job may use has any {}GPU.",
                         request != nullptr && !request->gpu_models.empty()
                             ? Quoted(Join(request->gpu_models, ",")) + " "
                             : "such ");
    case Kind::kNoSuchFeatures:
      return fmt::format("No node of {} meets the constraint{}.", place,
                         rejection.gpus != nullptr ? " and has such GPUs" : "");
    case Kind::kAccess:
      break;
  }
  return DescribeAccess(rejection, request);
}

}  // namespace slurmlens::fit
