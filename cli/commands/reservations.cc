#include "commands/commands.h"
#include "filters/user.h"

namespace slurmlens::cli {
namespace {

Text Usable(const v1::Reservation& reservation) {
  const Text answer = !reservation.has_usable() ? Text("-", Color::kDim)
                      : reservation.usable()    ? Text("yes", Color::kGreen)
                                                : Text("no", Color::kDim);
  return Contains(reservation.flags(), "MAINT") ? answer + Text(" (MAINT)", Color::kYellow)
                                                : answer;
}

class ReservationsView : public View {
  Flags flags() override { return {UserFlag(user_)}; }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    ASSIGN_OR_RETURN(const auto reply, AsUser<v1::ListReservationsResponse>(
                                           client, user_, v1::ListReservationsRequest(),
                                           "your access to reservations was not checked"));
    if (output.json) return Screen::OfJson(reply);
    if (reply.reservations().empty()) return Screen{{"No reservation was found."}};
    // To the minute: "2027-01-05 14:30".
    const auto minute = [](const google::protobuf::Timestamp& time) {
      return LocalTime(time).substr(0, 16);
    };
    Table table({Elastic("RESERVATION"), Fixed("START"), Fixed("END"), Elastic("GPUS"),
                 Fixed("USABLE"), Elastic("NODES")});
    for (const v1::Reservation& one : reply.reservations()) {
      table.Add({{one.name(), Color::kCyan},
                 {minute(one.start_time()), one.active() ? Color::kGreen : Color::kPlain},
                 one.has_end_time() ? minute(one.end_time()) : "-",
                 one.has_gpus() ? std::string(Trim(fmt::format("{} {}", one.gpus(),
                                                               Join(one.gpu_models(), ","))))
                                : "-",
                 Usable(one),
                 one.nodes().empty() ? "-" : Hostlist(one.nodes())});
    }
    return Screen{table.Draw(style)};
  }

  std::string user_;
};

}  // namespace

std::unique_ptr<Command> MakeReservations() { return std::make_unique<ReservationsView>(); }

}  // namespace slurmlens::cli
