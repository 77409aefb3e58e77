#pragma once

// Nodes that are down or drained, and why.

#include <array>
#include <string_view>

#include "usage/counting/node_usage.h"

namespace slurmlens::usage {

inline constexpr std::array<std::string_view, 10> kOutageClasses = {
    "not_responding", "gpu",     "configuration", "job_cleanup", "health_check",
    "hardware",       "network", "reboot",        "maintenance", "other"};

inline constexpr std::array<std::string_view, 4> kOutageNames = {"down", "failing", "draining",
                                                                 "drained"};

// One of kOutageNames. Empty for any other node.
std::string_view OutageOf(const Node& node);

// Its outage, or else one of kNodeStateNames.
std::string_view StatusOf(const NodeUsage& usage);

// One of kOutageClasses, told by the words in a reason, which is free text.
std::string_view OutageClassOf(std::string_view reason);

// A word that gives a reason this class. Empty for "other".
std::string_view WordOfOutageClass(std::string_view outage_class);

}  // namespace slurmlens::usage
