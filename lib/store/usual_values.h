#pragma once

// Most runs have the same value in some fields, such as the QOS `normal`. A record leaves each of
// those out, and has a bit for it in its flags. That saves a sixth of its size.

#include <string_view>

namespace slurmlens::stored {
class Run;
}

namespace slurmlens::store {

void LeaveOutUsualValues(stored::Run& record);
void PutBackUsualValues(stored::Run& record);

// Whether a record may have this text, although its bytes do not.
bool IsUsualText(std::string_view text);

}  // namespace slurmlens::store
