#include "store/usual_values.h"

#include <algorithm>

#include "records.pb.h"

namespace slurmlens::store {
namespace {

using stored::Run;

struct UsualText {
  uint32_t bit;
  std::string* (Run::*field)();
  std::string_view value;
};

struct UsualNumber {
  uint32_t bit;
  bool (Run::*has)() const;
  uint32_t (Run::*get)() const;
  void (Run::*set)(uint32_t);
  void (Run::*clear)();
  uint32_t value;
};

// Stored files have these bits, so a row never changes. The lowest eight are run_rows.cc's.
constexpr UsualText kUsualTexts[] = {{1 << 8, &Run::mutable_state, "COMPLETED"},
                                     {1 << 9, &Run::mutable_qos, "normal"},
                                     {1 << 10, &Run::mutable_stdout_path, "slurm-%j.out"},
                                     {1 << 11, &Run::mutable_stdout_path, "slurm-%A_%a.out"}};
constexpr UsualNumber kUsualNumbers[] = {
    {1 << 12, &Run::has_exit_code, &Run::exit_code, &Run::set_exit_code, &Run::clear_exit_code, 0},
    {1 << 13, &Run::has_signal, &Run::signal, &Run::set_signal, &Run::clear_signal, 0},
    {1 << 14, &Run::has_restart_count, &Run::restart_count, &Run::set_restart_count,
     &Run::clear_restart_count, 0},
    {1 << 15, &Run::has_node_count, &Run::node_count, &Run::set_node_count, &Run::clear_node_count,
     1}};

}  // namespace

void LeaveOutUsualValues(Run& record) {
  for (const UsualText& usual : kUsualTexts) {
    std::string& text = *(record.*usual.field)();
    if (text != usual.value) continue;
    text.clear();
    record.set_flags(record.flags() | usual.bit);
  }
  for (const UsualNumber& usual : kUsualNumbers) {
    if (!(record.*usual.has)() || (record.*usual.get)() != usual.value) continue;
    (record.*usual.clear)();
    record.set_flags(record.flags() | usual.bit);
  }
}

void PutBackUsualValues(Run& record) {
  for (const UsualText& usual : kUsualTexts) {
    if ((record.flags() & usual.bit) != 0) (record.*usual.field)()->assign(usual.value);
  }
  for (const UsualNumber& usual : kUsualNumbers) {
    if ((record.flags() & usual.bit) != 0) (record.*usual.set)(usual.value);
  }
}

bool IsUsualText(std::string_view text) {
  return std::ranges::count(kUsualTexts, text, &UsualText::value) > 0;
}

}  // namespace slurmlens::store
