#pragma once

#include <termios.h>

#include "base/units.h"
#include "terminal/styled_text.h"

namespace slurmlens::cli {

// Holds the alternate screen and the keyboard, and gives them back even on a signal.
class FullScreen {
 public:
  struct Frame {
    Lines top;  // These do not scroll.
    Lines body;
  };

  FullScreen();
  ~FullScreen();

  // Shows the frame for this long, and scrolls it as keys are pressed. Returns early if the
  // terminal changes size. False if the user has pressed q.
  bool Show(const Frame& frame, Duration period, const Style& style);

 private:
  void Draw(const Frame& frame, const Style& style);
  // False for q.
  bool HandleKeys(std::string_view keys);

  static void Restore();
  static void OnSignal(int);

  static inline termios keys_{};
  static inline bool has_keys_ = false;

  size_t first_line_ = 0;  // Of the body. It outlasts a frame.
  size_t page_lines_ = 1;
};

}  // namespace slurmlens::cli
