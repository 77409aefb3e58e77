#include "terminal/table.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace slurmlens::cli {
namespace {

constexpr size_t kGap = 2;
constexpr size_t kMaxNoteLines = 4;

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_[0].emplace_back(column.title, Color::kBold);
}

std::vector<size_t> Table::Widths(const Style& style) const {
  std::vector<size_t> widths = taken_widths_;
  widths.resize(columns_.size());
  for (const std::vector<Text>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(row[i].width(), style.width));
  }
  // The widest elastic column gives up one cell at a time, down to the width of its title.
  for (size_t total = std::accumulate(widths.begin(), widths.end(), kGap * (widths.size() - 1));
       total > style.width; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      const bool is_note = columns_[i].kind == Column::kNote;
      const bool can_give = (is_note || columns_[i].kind == Column::kElastic) &&
                            widths[i] > std::max<size_t>(columns_[i].title.size(), is_note ? 0 : 8);
      if (can_give && (widest == nullptr || widths[i] > *widest)) widest = &widths[i];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

Lines Table::Draw(const Style& style) const {
  Lines lines;
  const std::vector<size_t> widths = Widths(style);
  for (const std::vector<Text>& row : rows_) {
    Text line;
    size_t blank = 0;
    const size_t last = row.size() - 1;
    const size_t end =
        std::accumulate(widths.begin(), widths.end() - 1, kGap * last) + row[last].width();
    const bool is_apart = columns_[last].kind == Column::kNote && row[last].width() > 0 &&
                          end > style.width && (&row != rows_.data() || !taken_widths_.empty());
    for (size_t i = 0; i < (is_apart ? last : row.size()); ++i) {
      const Text cell = row[i].Clipped(widths[i], style);
      const size_t padding = widths[i] - cell.width();
      if (columns_[i].kind == Column::kNumber) blank += padding;
      if (cell.width() > 0) (line += Spaces(std::exchange(blank, 0))) += cell;
      blank += kGap + (columns_[i].kind == Column::kNumber ? 0 : padding);
    }
    lines.push_back(line.Clipped(style.width, style));
    if (!is_apart) continue;
    const Lines note = row[last].Wrapped(std::max(style.width, 2 * kGap) - kGap);
    for (size_t i = 0; i < std::min(note.size(), kMaxNoteLines); ++i) {
      const bool is_cut = i + 1 == kMaxNoteLines && note.size() > kMaxNoteLines;
      lines.push_back(
          (Spaces(kGap) + note[i] + (is_cut ? " " + note[i + 1] : "")).Clipped(style.width, style));
    }
  }
  return lines;
}

Lines Table::TakeLines(const Style& style) {
  Lines lines = Draw(style);
  taken_widths_ = Widths(style);
  rows_.clear();
  return lines;
}

Text Count(uint64_t count, Color color) {
  return {std::to_string(count), count == 0 ? Color::kDim : color};
}

Text Bar(uint64_t part, uint64_t whole, const Style& style) {
  const size_t cells = style.width >= 110 ? 10 : style.width >= 95 ? 8 : 4;
  const double share = whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  const size_t filled = std::clamp<size_t>(std::lround(share * static_cast<double>(cells)),
                                           part > 0 ? 1 : 0, part < whole ? cells - 1 : cells);
  std::string full;
  std::string empty;
  for (size_t i = 0; i < cells; ++i)
    i < filled ? full += style.unicode ? "█" : "#" : empty += style.unicode ? "░" : ".";
  return Text(full, share >= 0.25 ? Color::kGreen : Color::kYellow) + Text(empty, Color::kDim);
}

}  // namespace slurmlens::cli
