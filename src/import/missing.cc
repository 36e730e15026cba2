#include "import/missing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace litho::importer {
namespace {

struct MissingKind {
  std::string_view prefix;
  std::string_view reason;
  std::string_view hint;
};

// The first whose prefix begins the operator's name applies.

constexpr std::array kCustom = std::to_array<MissingKind>({
    {"ethos-u", "it is a program that Vela compiled for an Arm Ethos-U, and only that processor can run it",
     "use the model that was given to Vela"},
    {"edgetpu-custom-op", "it is a program compiled for a Coral Edge TPU, and only that processor can run it",
     "use the model that was given to edgetpu_compiler"},
    {"DISPATCH_OP",
     "it calls a program compiled ahead of time for one vendor's NPU, and only that processor can run it",
     "use the model from before that compilation"},
    {"Flex",
     "it is an operator of TensorFlow that the converter left to the Flex delegate, which needs TensorFlow itself",
     "replace it in the source model, and convert again without SELECT_TF_OPS"},
    {"Signal", "it belongs to TFLite Micro's signal library, which LiteRT lacks too",
     "compute these audio features with TFLite Micro, and give them to the network that follows"},
    {"", "it is no part of the format, and only the application that the model was made for has its code",
     "register a parser for it with register_op_parser, "
     "or export the model without it, and do that step outside the model"},
});

constexpr std::array kBuiltin = std::to_array<MissingKind>({
    {"BUILTIN_", "its code is not in the format as this version of Litho knows it",
     "update Litho, or convert the model with an older converter"},
    {"DELEGATE", "it stands for work that a delegate took over while the model ran", "use the original model"},
    {"STABLEHLO_CUSTOM_CALL", "it calls code that is not in the file, and LiteRT cannot run it either",
     "export the model without that call"},
    {"STABLEHLO_", "the format can store this StableHLO operator, but LiteRT has no kernel for it either",
     "convert the model to the ordinary builtin operators"},
    {"", "the format has a code for it, but LiteRT has no kernel for it either",
     "convert the model again with a current converter"},
});

}  // namespace

std::string Explanation::text() const { return fmt::format("{}; {}", reason, hint); }

Explanation explain_missing(const OperatorInfo& op) {
  const auto applies = [&](const MissingKind& entry) { return op.name.starts_with(entry.prefix); };
  const MissingKind& kind =
      op.is_custom ? *std::ranges::find_if(kCustom, applies) : *std::ranges::find_if(kBuiltin, applies);
  return {kind.reason, kind.hint};
}

}  // namespace litho::importer
