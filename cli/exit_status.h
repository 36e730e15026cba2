#pragma once

#include <cstdint>

namespace litho::cli {

enum class ExitStatus : std::uint8_t { Done = 0, AnswerIsNo = 1, BadInput = 2 };

}  // namespace litho::cli
