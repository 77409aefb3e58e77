#pragma once

#include <vector>

#include "terminal/styled_text.h"

namespace slurmlens::cli {

struct Column {
  // Numbers align right. Elastic text is cut when the line is too long. A note is the last column,
  // and where it does not fit, it is given lines of its own.
  enum Kind : uint8_t { kFixed, kNumber, kElastic, kNote };

  std::string_view title;
  Kind kind = kFixed;
};

inline Column Fixed(std::string_view title) { return {title}; }
inline Column Number(std::string_view title) { return {title, Column::kNumber}; }
inline Column Elastic(std::string_view title) { return {title, Column::kElastic}; }
inline Column Note(std::string_view title) { return {title, Column::kNote}; }

class Table {
 public:
  explicit Table(std::vector<Column> columns);

  void Add(std::vector<Text> row) { rows_.push_back(std::move(row)); }
  // Aligned, and no wider than the terminal.
  Lines Draw(const Style& style) const;
  // The same, and forgets the rows. Later ones are drawn without titles, in columns no narrower.
  Lines TakeLines(const Style& style);

 private:
  std::vector<size_t> Widths(const Style& style) const;

  std::vector<Column> columns_;
  std::vector<std::vector<Text>> rows_;
  std::vector<size_t> taken_widths_;  // Empty while the first row has the titles.
};

// A count, dim if it is 0.
Text Count(uint64_t count, Color color = Color::kPlain);
// A bar that is filled for `part` of `whole`. It is empty or full only if that is exactly so.
Text Bar(uint64_t part, uint64_t whole, const Style& style);

}  // namespace slurmlens::cli
