#include "fit/words/words.h"

#include "base/utf8.h"
#include "fit/words/flags.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

constexpr size_t kMaxNodesInWords = 4;

// By How.
constexpr std::string_view kHowSentences[] = {
    "",
    "It ends before a waiting job is due to have those nodes.",
    "",
    "A node must boot first.",
    "It shares its CPUs with other jobs.",
    ""};
static_assert(std::size(kHowSentences) == kHowNames.size());

}  // namespace

std::string DescribeOffer(const Inventory& inventory, const Request& request, const Offer& offer) {
  const Size& size = offer.attempt.size;
  const bool several = offer.nodes.size() > 1;
  const auto tasks = [&](uint64_t count) {
    return Plural(count, "task") +
           (size.cpus_per_task > 0 ? " of " + Plural(size.cpus_per_task, "CPU") : "");
  };
  std::vector<std::string> each;
  if (size.gpus > 0) each.push_back(GpusInWords(size.gpus, offer.gpu_model));
  if (size.tasks_per_node > 0) each.push_back(tasks(size.tasks_per_node));
  if (const uint64_t cpus = size.has_tasks() ? size.cpus : std::max(size.cpus, size.cpus_per_task);
      cpus > 0)
    each.push_back(Plural(cpus, "CPU"));
  if (!request.other_gres_text.empty()) each.push_back(Printable(request.other_gres_text));
  if (size.memory > 0) each.push_back(MemoryArgument(size.memory) + " of memory");
  std::vector<std::string> parts;
  if (several && !each.empty()) parts.push_back(ListInWords(each) + " each");
  std::vector<std::string> in_all = several ? std::vector<std::string>() : each;
  if (size.tasks > 0 && (several || size.tasks_per_node == 0)) in_all.push_back(tasks(size.tasks));
  const uint64_t all_tasks =
      size.tasks > 0 ? size.tasks : offer.nodes.size() * std::max<uint64_t>(size.tasks_per_node, 1);
  const uint64_t gpus = size.total_gpus > 0 ? size.total_gpus : all_tasks * size.gpus_per_task;
  if (gpus > 0 && (several || size.gpus == 0)) in_all.push_back(GpusInWords(gpus, offer.gpu_model));
  if (!in_all.empty()) parts.push_back(ListInWords(in_all) + (several ? " in all" : ""));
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
                     ListInWords(names));
}

std::string DescribeTerms(const FitContext& context, const Request& request, const Offer& offer,
                          std::span<const Cost> costs) {
  using Default = usage::MemoryPolicy::Default;
  const Submission& submission = *offer.attempt.submission;
  std::vector<std::string> sentences;
  const auto add = [&](bool holds, std::string_view sentence) {
    if (holds && !sentence.empty()) sentences.emplace_back(sentence);
  };
  add(true, kHowSentences[static_cast<size_t>(offer.how)]);
  add(offer.how == How::kOversubscription && context.policy.preemption().takes_turns,
      "They take turns, so it may be suspended at first.");
  for (const Cost& cost : costs) add(true, cost.sentence);
  add(request.array_tasks > 1,
      fmt::format("That is for the first of its {} tasks.", request.array_tasks));
  add(request.min_seconds > 0, "Slurm may cut its time limit, down to --time-min.");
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
  add(offer.additions.gpus_per_node > 0,
      "This Slurm can leave it waiting unless the flags also name the node's GPUs.");
  add(offer.additions.tasks > 0,
      "Without --ntasks, Slurm would give it all the CPUs beside its GPUs, which a limit does not "
      "allow.");
  add(offer.additions.node_list,
      "On other nodes it would exceed a limit, so the flags name these.");
  add(!offer.attempt.size.names_memory() && offer.default_memory == Default::kUnknown,
      "No memory was asked for, and Slurm's default may be more than is idle.");
  return Join(sentences, " ");
}

std::string DescribeUnchecked(const Unchecked& unchecked) {
  const size_t more = unchecked.phrases.size() - 1;
  return fmt::format("the daemon did not check {}{}", unchecked.phrases[0],
                     more > 0 ? fmt::format(", and {} more", more) : "");
}

}  // namespace slurmlens::fit
