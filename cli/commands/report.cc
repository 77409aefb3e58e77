#include "commands/commands.h"
#include "display/csv.h"
#include "display/facts.h"
#include "filters/job_filters.h"
#include "input/past_time.h"

namespace slurmlens::cli {
namespace {

using Parts = std::vector<std::pair<std::string, double>>;

// Each field of a message of hours, in the schema's order.
Parts PartsOf(const google::protobuf::Message& hours) {
  Parts parts;
  for (int i = 0; i < hours.GetDescriptor()->field_count(); ++i) {
    const google::protobuf::FieldDescriptor* field = hours.GetDescriptor()->field(i);
    parts.emplace_back(field->name(), hours.GetReflection()->GetDouble(hours, field));
  }
  return parts;
}

Parts PartsOf(const v1::ReportRow& row) {
  Parts parts = PartsOf(row.by_outcome());
  std::ranges::move(PartsOf(row.by_use()), std::back_inserter(parts));
  return parts;
}

// Without a total, which a spreadsheet would add to the rows.
Lines ReportAsCsv(const v1::GetReportResponse& reply, const std::string& by) {
  std::string titles = by + ",jobs,runs,gpu_hours";
  for (const auto& [name, hours] : PartsOf(reply.total())) titles += "," + name;
  Lines lines = {titles + ",median_wait_seconds,p90_wait_seconds"};
  for (const v1::ReportRow& row : reply.rows()) {
    std::string line =
        fmt::format("{},{},{},{:.4f}", by == "day" ? row.name() : CsvText(row.name()), row.jobs(),
                    row.runs(), row.gpu_hours());
    for (const auto& [name, hours] : PartsOf(row)) line += fmt::format(",{:.4f}", hours);
    lines.emplace_back(
        line + (row.has_median_wait_seconds()
                    ? fmt::format(",{},{}", row.median_wait_seconds(), row.p90_wait_seconds())
                    : ",,"));
  }
  return lines;
}

// With as many decimals as the largest figure needs.
std::string FormatHours(double hours, double largest) {
  return fmt::format("{:.{}f}", hours,
                     largest >= 1000 ? 0
                     : largest >= 10 ? 1
                     : largest >= 1  ? 2
                                     : 3);
}

// A part that no row has gets no column. Each set of parts has a table, so that both fit a
// terminal.
template <typename Hours>
Lines ReportTable(const v1::GetReportResponse& reply, const std::string& by,
                  const Hours& (v1::ReportRow::*hours_of)() const, bool with_jobs,
                  const Style& style) {
  const Parts totals = PartsOf((reply.total().*hours_of)());
  Words titles = {ToUpper(by)};
  for (const auto& [name, hours] : totals) titles.push_back(ToUpper(name));
  std::vector<Column> columns = {Elastic(titles[0]), Number("GPU_HOURS")};
  for (size_t i = 0; i < totals.size(); ++i) {
    if (totals[i].second > 0) columns.push_back(Number(titles[i + 1]));
  }
  if (with_jobs)
    columns.insert(columns.end(), {Number("JOBS"), Number("MEDIAN_WAIT"), Number("P90_WAIT")});
  Table table(columns);
  const auto add = [&](const Text& name, const v1::ReportRow& row) {
    const auto cell = [&](double hours) {
      return Text(FormatHours(hours, reply.total().gpu_hours()),
                  hours > 0 ? Color::kPlain : Color::kDim);
    };
    std::vector<Text> cells = {name, cell(row.gpu_hours())};
    const Parts parts = PartsOf((row.*hours_of)());
    for (size_t i = 0; i < totals.size(); ++i) {
      if (totals[i].second > 0) cells.push_back(cell(parts[i].second));
    }
    const bool waited = row.has_median_wait_seconds();
    if (with_jobs) {
      cells.insert(cells.end(),
                   {Count(row.jobs()), waited ? FormatSeconds(row.median_wait_seconds()) : "-",
                    waited ? FormatSeconds(row.p90_wait_seconds()) : "-"});
    }
    table.Add(std::move(cells));
  };
  for (const v1::ReportRow& row : reply.rows())
    add(row.name().empty() ? Text("-", Color::kDim) : row.name(), row);
  add({"Total", Color::kBold}, reply.total());
  return table.Draw(style);
}

Lines CapacityTable(const v1::Capacity& capacity, const Style& style) {
  Table table({Fixed("CLUSTER"), Number("GPU_HOURS"), Number("SHARE")});
  for (const auto& [state, hours] : PartsOf(capacity)) {
    if (hours > 0 && state != "total")
      table.Add({state, FormatHours(hours, capacity.total()), Percent(hours / capacity.total())});
  }
  table.Add({{"Total", Color::kBold}, FormatHours(capacity.total(), capacity.total()), ""});
  return table.Draw(style);
}

class ReportView : public View {
  Flags flags() override {
    Flags flags = filters_.OwnerFlags();
    flags.insert(
        flags.end(),
        {{"-S,--since", "WHEN", "From then: 7d, yesterday or a date [30d]", PastTimeReader(since_)},
         {"-E,--until", "WHEN", "Until then [now]", PastTimeReader(until_)},
         {"--by", "KEY", "account, user, partition, model, node or day [account]", &by_,
          FlagRules{
              .choices = {"account", "user", "partition", "model", "gpu_model", "node", "day"}}},
         {"--csv", "", "For a spreadsheet", &csv_}});
    return flags;
  }

  absl::Status Check() const override {
    if (csv_ && (output.json || output.watch))
      return Invalid("--csv goes with neither --json nor --watch");
    return filters_.CheckNoneIsEmpty();
  }

  absl::StatusOr<v1::GetReportRequest> Request() const {
    ASSIGN_OR_RETURN(const auto jobs, filters_.ToRequest<v1::ListJobsRequest>());
    v1::GetReportRequest request;
    *request.mutable_users() = jobs.users();
    if (!jobs.user().empty()) request.add_users(jobs.user());
    *request.mutable_accounts() = jobs.accounts();
    *request.mutable_partitions() = jobs.partitions();
    request.set_group_by(by_ == "model" ? "gpu_model" : by_);
    const int64_t now = std::time(nullptr);
    if (const auto since = ParsePastTime(since_, now)) request.mutable_since()->set_seconds(*since);
    if (const auto until = ParsePastTime(until_, now)) request.mutable_until()->set_seconds(*until);
    if (request.since().seconds() > now)
      return Invalid("--since: {} has not come yet", Quoted(since_));
    return request;
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    ASSIGN_OR_RETURN(const v1::GetReportRequest request, Request());
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::GetReportResponse>(request));
    if (output.json) return Screen::OfJson(reply);
    const std::string& by = request.group_by();
    if (csv_) return Screen{ReportAsCsv(reply, by)};
    Screen screen{
        Wrap({}, fmt::format("From {} to {}", LocalTime(reply.since()), LocalTime(reply.until())),
             0, style)};
    if (reply.rows().empty()) {
      AppendParagraph(screen.lines, {"No job held a GPU."});
    } else {
      AppendParagraph(screen.lines, ReportTable(reply, by, &v1::ReportRow::by_outcome,
                                                /*with_jobs=*/false, style));
      AppendParagraph(screen.lines,
                      ReportTable(reply, by, &v1::ReportRow::by_use, /*with_jobs=*/true, style));
    }
    if (reply.capacity().total() > 0)
      AppendParagraph(screen.lines, CapacityTable(reply.capacity(), style));
    return screen;
  }

  JobFilters filters_;
  std::string since_, until_;
  std::string by_ = "account";
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeReport() { return std::make_unique<ReportView>(); }

}  // namespace slurmlens::cli
