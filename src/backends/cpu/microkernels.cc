#include "backends/cpu/microkernels.h"

#include <cstdlib>
#include <string>

#include "backends/cpu/instruction_sets.h"

namespace litho::cpu {
namespace {

const Microkernels& choose() {
  const char* variable = std::getenv("LITHO_ISA");
  const std::string_view wanted = variable != nullptr ? variable : "";
  std::string names;
  for (const Microkernels* set : available_sets()) {
    if (wanted.empty() || wanted == set->name) {
      return *set;
    }
    names += fmt::format("{}{}", names.empty() ? "" : ", ", set->name);
  }
  fail("LITHO_ISA is {}, and this processor has {}", quote(wanted), names);
}

}  // namespace

const Microkernels& microkernels() {
  static const Microkernels& chosen = choose();
  return chosen;
}

}  // namespace litho::cpu
