#pragma once

// Everything that Slurm can tell or be told, and whether the fit judges it. Whatever the table
// lacks is unchecked.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slurmlens::terms {

enum class Place : uint8_t {
  kSetting,  // A key of `scontrol show config`.
  kSection,  // A title there, which stands for all the keys below it.
  kPartition,
  kQos,
  kReservation,
  kOption,
  kVariable,
  kWord  // In the value of a key that is kByWord, wherever that is.
};

// The answers on which something has a bearing.
enum class When : uint8_t {
  kAlways,
  kSeveralNodes,
  kSharedGpus,
  kLicenses,
  kConstraint,
  kJobsWait,
  kBoot,
  kPartitionClosed
};

// What something that is not checked may do to a job.
struct Effects {
  bool operator==(const Effects&) const = default;

  bool holds = false;          // It waits or is refused, although the rules say that it starts.
  bool frees = false;          // It starts, although they say that it waits.
  bool loosens = false;        // It starts, although they say that it never can.
  bool at_submission = false;  // It acts when a job is submitted or changed.
};

struct Treatment {
  enum Class : uint8_t { kJudged, kHarmless, kUnchecked, kByWord };

  Class kind = kUnchecked;
  std::string_view text;  // What judges it, why it is harmless, or what to call it.
  When when = When::kAlways;
  Effects effects;
  std::string_view usual;  // A value with which it is harmless, besides those that mean none.
};

struct Row {
  Place place;
  std::string_view key;  // Of a word.
  // Separated by spaces, except for a section. An option is "name/letter", then "=" if it takes a
  // value or "?" if it may, then "@" and the first release that has it. A variable is
  // "NAME=option".
  std::string_view names;
  Treatment treatment;
};

std::span<const Row> Table();

// "segment" for "segment=@2405".
std::string_view BareName(std::string_view entry);

// Names match in any case. Null for what the table lacks.
const Treatment* Find(Place place, std::string_view name);
const Treatment* FindWord(std::string_view key, std::string_view word);

// Something that is in force, and that the fit does not judge.
struct Unjudged {
  bool operator==(const Unjudged&) const = default;

  std::string phrase;  // "the job submit plugin (JobSubmitPlugins=lua)"
  When when = When::kAlways;
  Effects effects = {.holds = true, .frees = true, .loosens = true};
};

// Adds whatever is unjudged of one key and its value. `owner` is empty or like "partition gpu". The
// value of an unknown key may be private, and is left out.
void AddUnjudged(Place place, std::string_view key, std::string_view value, std::string_view owner,
                 std::vector<Unjudged>& unjudged);

}  // namespace slurmlens::terms
