#include "collect/associations_source.h"

#include <pwd.h>
#include <unistd.h>

#include "base/text.h"
#include "slurm/sacctmgr.h"

namespace slurmlens::collect {
namespace {

template <typename T>
absl::StatusOr<T> AskSacctmgr(CommandRunner& runner, std::vector<std::string> arguments,
                              const std::string& recording,
                              absl::StatusOr<T> (*parse)(std::string_view)) {
  const std::string what = "sacctmgr show " + arguments[0];
  arguments.insert(arguments.begin(), {"--parsable2", "show"});
  const absl::StatusOr<std::string> output = runner.Capture({"sacctmgr", arguments, recording});
  absl::StatusOr<T> parsed = output.ok() ? parse(*output) : output.status();
  if (!parsed.ok()) return Annotate(what, parsed.status());
  return parsed;
}

// A missing program means that; a missing recording does not.
bool MeansNoAccounting(const absl::Status& status, std::string_view recording) {
  const std::string message = MessageOf(status);
  if (absl::IsNotFound(status)) return message.find(recording) == message.npos;
  return message.find("not running a supported accounting_storage") != message.npos;
}

std::string OwnUserName() {
  passwd entry{};
  passwd* found = nullptr;
  std::string buffer(16 << 10, '\0');
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found == nullptr ? "" : ToLower(found->pw_name);
}

// Without the users, a default account is merely unknown and the daemon is taken for ordinary.
void ReadAccountingUsers(CommandRunner& runner, Accounting& accounting) {
  auto users = AskSacctmgr(runner, {"users", slurm::kAccountingUsersFormat}, "sacctmgr-users.txt",
                           slurm::ParseAccountingUsers);
  if (!users.ok()) return;
  const auto own = users->find(OwnUserName());
  accounting.daemon_is_operator = own != users->end() && own->second.is_operator;
  accounting.users = std::make_shared<const AccountingUsers>(std::move(users.value()));
}

Reading NoAccounting(absl::Status why) {
  return {.status = std::move(why),
          .apply = [](Snapshot& snapshot) { snapshot.accounting = {}; },
          .absent = true};
}

}  // namespace

Source AssociationsSource(CommandRunner& runner) {
  return [&runner](const Snapshot& current) -> Reading {
    if (current.layout.config && !current.layout.config->has_accounting) {
      return NoAccounting(absl::NotFoundError("this cluster has no slurmdbd"));
    }
    const std::string recording = "sacctmgr-config.txt";
    const auto config = AskSacctmgr(runner, {"config"}, recording, slurm::ParseAccountingConfig);
    if (MeansNoAccounting(config.status(), recording)) return NoAccounting(config.status());
    if (!config.ok()) return {.status = config.status()};

    auto table = AskSacctmgr(runner, {"associations", slurm::kAssociationsFormat}, "sacctmgr.txt",
                             slurm::ParseAssociations);
    Reading reading{.status = table.status()};
    Accounting accounting = table.ok() ? Accounting() : current.accounting;
    accounting.private_data = config->private_data;
    accounting.private_data_unreported = config->private_data_unreported;
    if (table.ok()) {
      reading.skipped = table->skipped;
      accounting.associations = std::make_shared<const Associations>(std::move(table.value()));
      ReadAccountingUsers(runner, accounting);
    }
    // Every cluster has the account root. PrivateData=users leaves it out of the list.
    if (config->private_data_unreported && accounting.associations &&
        !accounting.associations->of_accounts.contains("root")) {
      accounting.private_data->users = true;
    }
    reading.apply = [accounting](Snapshot& snapshot) { snapshot.accounting = accounting; };
    return reading;
  };
}

}  // namespace slurmlens::collect
