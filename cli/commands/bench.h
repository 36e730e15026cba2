#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exit_status.h"
#include "litho/session.h"
#include "options.h"
#include "peak.h"

namespace litho::cli {

/// In seconds.
struct Latency {
  double min = 0;
  double p50 = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
  double mean = 0;
};

struct ProfileRow {
  KernelProfile kernel;            ///< With the median of its times.
  std::vector<std::string> names;  ///< Of `kernel.operators`.
  std::optional<double> share_of_peak;

  double gmacs_per_second() const {
    return kernel.seconds > 0 ? static_cast<double>(kernel.macs) / kernel.seconds / 1e9 : 0;
  }
};

struct BenchReport {
  std::string path;
  SessionOptions options;
  double load_seconds = 0;
  double prepare_seconds = 0;
  double first_run_seconds = 0;
  std::size_t runs = 0;
  Latency latency;
  MemoryUse memory;
  std::size_t peak_resident_bytes = 0;
  std::optional<std::vector<ProfileRow>> profile;
  std::optional<Peak> peak;  ///< If the profile has a product on the `cpu` backend.
};

/// `litho bench`.
ExitStatus execute(const BenchOptions& options);

}  // namespace litho::cli
