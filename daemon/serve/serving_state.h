#pragma once

#include <memory>

#include "serve/reply_cache.h"
#include "serve/settings.h"

namespace slurmlens::serve {

// One snapshot under one set of settings, with all that follows from the two.
struct ServingState {
  const usage::Visibility& VisibilityFor(const Caller& caller) const {
    return caller.admin ? of_admins : of_others;
  }

  std::shared_ptr<const usage::Analysis> data;
  std::shared_ptr<const Settings> settings;
  usage::Visibility of_admins = VisibilityOf(data->snapshot, settings->policy, /*admin=*/true);
  usage::Visibility of_others = VisibilityOf(data->snapshot, settings->policy, /*admin=*/false);
  std::unique_ptr<ReplyCache> cache = std::make_unique<ReplyCache>();
};

}  // namespace slurmlens::serve
