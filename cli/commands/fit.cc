#include "commands/commands.h"
#include "display/starts.h"
#include "filters/user.h"
#include "input/batch_job.h"
#include "sbatch/script.h"

namespace slurmlens::cli {
namespace {

constexpr int kMaxBlockersShown = 6;

struct FitFlag {
  std::string_view names;
  std::string_view option;  // Of `sbatch`.
  std::string_view value_name;
  std::string_view help;
};

// As `sbatch` has them, but for the first three: --gpus and --cpus were released as on each node.
constexpr FitFlag kFitFlags[] = {
    {"-G,--gpus", "gpus-per-node", "[MODEL:]N", "GPUs on each node"},
    {"--total-gpus", "gpus", "[MODEL:]N", "GPUs on all nodes together"},
    {"--cpus", "mincpus", "N", "CPUs on each node"},
    {"--gres", "gres", "LIST", "As for sbatch, such as gpu:a100:4"},
    {"--gpus-per-node", "gpus-per-node", "[MODEL:]N", "The same as --gpus"},
    {"--gpus-per-task", "gpus-per-task", "[MODEL:]N", "GPUs for each task"},
    {"-N,--nodes", "nodes", "N[-N]", "How many nodes"},
    {"-n,--ntasks", "ntasks", "N", "How many tasks"},
    {"--ntasks-per-node", "ntasks-per-node", "N", "Tasks on each node"},
    {"-c,--cpus-per-task", "cpus-per-task", "N", "CPUs for each task"},
    {"--cpus-per-gpu", "cpus-per-gpu", "N", "CPUs for each GPU"},
    {"--mem", "mem", "SIZE", "Memory on each node, such as 200G"},
    {"--mem-per-cpu", "mem-per-cpu", "SIZE", "Memory for each CPU"},
    {"--mem-per-gpu", "mem-per-gpu", "SIZE", "Memory for each GPU"},
    {"-t,--time", "time", "TIME", "The time limit, as for sbatch or like 2h"},
    {"-C,--constraint", "constraint", "LIST", "Features of the nodes, such as ib&(a100|h100)"},
    {"-A,--account", "account", "NAME", "Only this account"},
    {"-q,--qos", "qos", "NAME", "Only this QOS"},
    {"--reservation", "reservation", "NAME", "Only in this reservation"},
    {"-x,--exclude", "exclude", "NODES", "Not on these nodes"},
    {"--nodelist", "nodelist", "NODES", "On these nodes"},
    {"--exclusive", "exclusive", "", "Whole nodes"}};

Flag JobOptionFlag(const FitFlag& flag, std::vector<sbatch::GivenOption>& given) {
  const sbatch::Option* option = sbatch::FindOption(flag.option);
  const auto add = [option, &given](const std::string& value) {
    given.push_back({option, ToText(value)});
    v1::FindCapacityRequest unused;
    return Apply(given.back(), unused).ok();
  };
  const FlagRules rules{option->value == sbatch::Option::kRequired ? FlagRules::kLastWins
                                                                   : FlagRules::kValueIsOptional};
  return {std::string(flag.names), flag.value_name, flag.help, FlagReader{add, option->expected},
          rules};
}

std::string Terms(const v1::PartitionFit& fit) {
  std::vector<std::string> terms;
  if (fit.has_reservation()) terms.push_back("in reservation " + fit.reservation());
  if (fit.how() == "boot") terms.emplace_back("after booting");
  if (fit.how() == "backfill" || fit.how() == "preemption" || fit.how() == "oversubscription")
    terms.push_back("by " + fit.how());
  if (fit.preemptible()) terms.emplace_back("can be preempted");
  return Join(terms, ", ");
}

// The command is never wrapped or clipped, so that it can be pasted.
void AppendOffer(const v1::PartitionFit& fit, bool is_interactive, const Style& style,
                 Lines& lines) {
  Text place = Text(fit.name(), Color::kCyan) + ": ";
  if (fit.has_expected_start_time() && fit.start_estimate().basis() != "history")
    place += "by " + LocalTime(fit.expected_start_time()) + ", on ";
  place += Hostlist(fit.nodes());
  if (fit.has_gpu_model()) place += " (" + fit.gpu_model() + ")";
  if (const int64_t more = int64_t{fit.matching_nodes()} - fit.nodes_size(); more > 0)
    place += Text(fmt::format(", and {} more with room", more), Color::kDim);
  // The terms get a line of their own rather than be cut off.
  const std::string terms = Terms(fit);
  const bool has_space = terms.empty() || place.width() + 2 + Text(terms).width() <= style.width;
  if (has_space && !terms.empty()) place += Text("; ") + Text(terms, Color::kYellow);
  lines.push_back(place.Clipped(style.width, style));
  if (!has_space) lines.emplace_back("  " + terms, Color::kYellow);
  if (fit.start_estimate().basis() == "history")
    Append(lines, Wrap("  ", "should start " + DescribeStart(fit.start_estimate()), 2, style));
  if (fit.has_last_task_end_time())
    lines.emplace_back("  its last task should end by " + LocalTime(fit.last_task_end_time()));
  lines.emplace_back("  " + (is_interactive ? fit.srun_command() : fit.command()), Color::kBold);
}

void AppendHeading(std::string_view heading, Lines& lines) {
  AppendParagraph(lines, {Text(heading, Color::kDim)});
}

Lines SentenceLines(const v1::Sentences& sentences, const Style& style) {
  return Wrap("", WithLocalTimes(sentences.text(), sentences.mentions()), 0, style);
}

// Those that the verdict does not have. Where waiting helps, the permanent ones say little.
void AppendBlockers(const v1::FindCapacityResponse& reply, const Style& style, Lines& lines) {
  std::vector<std::string> messages;
  for (const v1::Blocker& blocker : reply.blockers()) {
    std::string message = WithLocalTimes(blocker.message(), blocker.mentions());
    const bool is_new =
        !Contains(messages, message) && blocker.message() != reply.blockers(0).message();
    if (is_new && (reply.never() || !blocker.permanent()) && messages.size() < kMaxBlockersShown)
      messages.push_back(std::move(message));
  }
  if (!messages.empty()) AppendHeading("Also:", lines);
  for (const std::string& message : messages) Append(lines, Wrap("- ", message, 2, style));
}

Lines DrawAnswer(const v1::FindCapacityResponse& reply, bool is_interactive, const Style& style) {
  Lines lines = SentenceLines(reply.verdict(), style);
  if (reply.fits()) lines.emplace_back();
  for (const v1::PartitionFit& fit : reply.partitions())
    AppendOffer(fit, is_interactive, style, lines);
  AppendBlockers(reply, style, lines);
  const auto has_history = [](const v1::PartitionFit& fit) {
    return fit.start_estimate().basis() == "history";
  };
  if (!reply.later().empty()) {
    AppendHeading(std::ranges::any_of(reply.later(), has_history)
                      ? "Later:"
                      : "Later, as estimated from time limits:",
                  lines);
  }
  for (const v1::PartitionFit& fit : reply.later()) AppendOffer(fit, is_interactive, style, lines);
  if (reply.has_nearest()) {
    AppendParagraph(lines, SentenceLines(reply.nearest().description(), style));
    AppendOffer(reply.nearest().partition(), is_interactive, style, lines);
  }
  if (reply.has_as_written() && !is_interactive)
    AppendParagraph(lines, SentenceLines(reply.as_written_description(), style));
  std::vector<std::string> unchecked(reply.unchecked().begin(), reply.unchecked().end());
  for (const std::string& phrase : reply.nearest().partition().unchecked()) {
    if (!Contains(unchecked, phrase)) unchecked.push_back(phrase);
  }
  if (!unchecked.empty()) AppendHeading("Not checked:", lines);
  for (const std::string& phrase : unchecked) Append(lines, Wrap("- ", phrase, 2, style));
  return lines;
}

// The client has its own of these.
bool IsAboutSbatchItself(std::string_view name) {
  return Contains(std::array{"help", "usage", "version", "autocomplete"}, name);
}

class FitView : public View {
  Flags flags() override {
    Flags flags = {{"-p,--partition", "NAME", "Only this partition", &partition_},
                   UserFlag(user_),
                   {"--srun", "", "Give the commands for an interactive shell", &is_interactive_},
                   {"--confirm", "", "Ask sbatch --test-only whether Slurm refuses the first offer",
                    &confirms_}};
    for (const FitFlag& flag : kFitFlags) flags.push_back(JobOptionFlag(flag, options_));
    // The rest of sbatch's options are taken too, and are passed on.
    for (const sbatch::Option& option : sbatch::Options()) {
      std::string names = fmt::format("--{}", option.name);
      if (IsAboutSbatchItself(option.name) ||
          std::ranges::any_of(flags, [&](const Flag& flag) { return flag.names.ends_with(names); }))
        continue;
      if (option.letter != 0) names = fmt::format("-{},{}", option.letter, names);
      flags.push_back(JobOptionFlag({names, option.name}, options_));
    }
    flags.push_back(
        {"SCRIPT", "", "A batch script, whose #SBATCH lines the flags override", &script_});
    return flags;
  }

  absl::Status Check() const override {
    if (script_ != "-" || !(output.watch || confirms_)) return absl::OkStatus();
    return Invalid("{} cannot read standard input again", confirms_ ? "--confirm" : "--watch");
  }

  absl::StatusOr<v1::FindCapacityResponse> Ask(Client& client) const {
    v1::FindCapacityRequest request;
    RETURN_IF_ERROR(AddScriptAndVariables(script_, request));
    request.set_partition(ToText(partition_));
    for (const sbatch::GivenOption& given : options_)
      *request.mutable_options() += sbatch::QuoteForDirective(given.AsFlag()) + " ";
    auto reply = AsUser<v1::FindCapacityResponse>(client, user_, request,
                                                  "your access and limits were not checked");
    // An error starts with its option, which has another name on this command line.
    if (const std::string error = MessageOf(reply.status()); error.starts_with("--gpus:"))
      return absl::Status(reply.status().code(), "--total-" + error.substr(2));
    return reply;
  }

  // Returns why Slurm refuses the offer, or nothing.
  absl::StatusOr<std::optional<std::string>> Confirm(const v1::PartitionFit& offer) const {
    std::vector<std::string> words;
    for (const sbatch::GivenOption& given : options_) {
      if (given.option->treatment->kind != terms::Treatment::kJudged)
        words.push_back(given.AsFlag());
    }
    words.insert(words.end(), offer.sbatch_flags().begin(), offer.sbatch_flags().end());
    return AskSbatch(std::move(words), script_);
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    ASSIGN_OR_RETURN(const v1::FindCapacityResponse reply, Ask(client));
    for (const std::string& notice : reply.notices()) client.Note(notice);
    Lines lines = DrawAnswer(reply, is_interactive_, style);
    std::optional<std::string> refusal;
    if (confirms_ && reply.fits()) {
      ASSIGN_OR_RETURN(refusal, Confirm(reply.partitions(0)));
      const std::string outcome = refusal ? "Slurm refuses the first offer: " + *refusal
                                          : "Slurm does not refuse the first offer.";
      output.json ? client.Note(outcome) : AppendParagraph(lines, Wrap("", outcome, 0, style));
    } else if (reply.fits() && reply.may_be_refused()) {
      AppendParagraph(
          lines,
          Wrap("", "Add --confirm to ask Slurm whether it refuses the first offer.", 0, style));
    }
    return Screen{lines, wire::ToJson(reply), reply.fits() && !refusal ? kSuccess : kNo};
  }

  std::vector<sbatch::GivenOption> options_;
  std::string script_;  // A path, "-" for standard input, or empty.
  std::string partition_;
  std::string user_;
  bool is_interactive_ = false;
  bool confirms_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeFit() { return std::make_unique<FitView>(); }

}  // namespace slurmlens::cli
