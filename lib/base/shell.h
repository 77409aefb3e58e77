#pragma once

// Text that people paste into a command line.

#include <span>
#include <string>
#include <string_view>

namespace slurmlens {

// Quoted if a shell would otherwise change it.
std::string ShellWord(std::string_view word);

// Each word as ShellWord gives it.
std::string ShellLine(std::span<const std::string> words);

// Slurm's compressed form: "a[08-10],b". Keeps the order.
std::string CompressHosts(std::span<const std::string_view> names);

}  // namespace slurmlens
