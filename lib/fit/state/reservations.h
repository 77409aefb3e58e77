#pragma once

#include "fit/state/inventory.h"

namespace slurmlens::fit {

// Sets the inventory's reservations, and those of each node. It must have its nodes.
void AddReservations(Inventory& inventory, const std::vector<Reservation>& reservations);

}  // namespace slurmlens::fit
