#include "backends/cpu/instruction_sets.h"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

// cmake/InstructionSets.cmake defines LITHO_SETS(X) to be X(name, what it needs) for each set that it builds.

namespace litho::cpu {

#define LITHO_DECLARE(name, needs)         \
  namespace name {                         \
  extern const Microkernels kMicrokernels; \
  }
LITHO_SETS(LITHO_DECLARE)

namespace {

struct Processor {
  bool portable = true;
#if defined(__x86_64__)
  // These also ask whether the operating system saves the registers.
  bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                __builtin_cpu_supports("avx512vnni");
  // Clang's built-in came to know this one only lately.
  bool avxvnni = avx2 && [] {
    unsigned eax = 0;
    unsigned unused = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    return __get_cpuid_count(7, 1, &eax, &unused, &ecx, &edx) != 0 && (eax & bit_AVXVNNI) != 0;
  }();
#elif defined(__aarch64__)
  bool neon = true;
#if defined(__ARM_FEATURE_DOTPROD)
  bool neondot = true;
#elif defined(__linux__)
  bool neondot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  bool neondot = false;
#endif
#endif
};

}  // namespace

std::vector<const Microkernels*> available_sets() {
  const Processor processor;
  std::vector<const Microkernels*> sets;
#define LITHO_OFFER(name, needs)          \
  if (processor.needs) {                  \
    sets.push_back(&name::kMicrokernels); \
  }
  LITHO_SETS(LITHO_OFFER)
  return sets;
}

}  // namespace litho::cpu
