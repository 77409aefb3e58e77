#include "base/text.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

Text Usable(const v1::Reservation& reservation) {
  const Text answer = !reservation.has_usable() ? Text("-", Color::kDim)
                      : reservation.usable()    ? Text("yes", Color::kGreen)
                                                : Text("no", Color::kDim);
  return Contains(reservation.flags(), "MAINT") ? answer + Text(" (MAINT)", Color::kYellow)
                                                : answer;
}

}  // namespace

absl::StatusOr<Screen> ReservationsView(Client& client, const Arguments& arguments,
                                        const Style& style) {
  const auto list = [&](const v1::ListReservationsRequest& asked) {
    return client.List<v1::ListReservationsResponse>(asked);
  };
  ASSIGN_OR_RETURN(const auto reply, AsUser(client, arguments, v1::ListReservationsRequest(), list,
                                            "your access to reservations was not checked"));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  if (reply.reservations().empty()) return Screen{{"No reservation was found."}};
  // To the minute: "2027-01-05 14:30".
  const auto minute = [](const google::protobuf::Timestamp& time) {
    return LocalTime(time).substr(0, 16);
  };
  Table table({{"RESERVATION", Column::kElastic},
               {"START"},
               {"END"},
               {"GPUS", Column::kElastic},
               {"USABLE"},
               {"NODES", Column::kElastic}});
  for (const v1::Reservation& one : reply.reservations()) {
    table.Add({{one.name(), Color::kCyan},
               {minute(one.start_time()), one.active() ? Color::kGreen : Color::kPlain},
               one.has_end_time() ? minute(one.end_time()) : "-",
               one.has_gpus() ? std::string(Trim(
                                    fmt::format("{} {}", one.gpus(), Join(one.gpu_models(), ","))))
                              : "-",
               Usable(one),
               one.nodes().empty() ? "-" : Hostlist(one.nodes())});
  }
  Screen screen;
  table.AppendTo(screen.lines, style);
  return screen;
}

}  // namespace slurmlens::cli
