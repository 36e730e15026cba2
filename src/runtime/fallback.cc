#include "runtime/fallback.h"

#include <fmt/format.h>

#include <cstdio>
#include <set>
#include <utility>

#include "backends/registry.h"

namespace litho {

Warn warn_through(Warn on_warning) {
  if (on_warning) {
    return on_warning;
  }
  return [](std::string_view line) { std::fputs(fmt::format("litho: warning: {}\n", line).c_str(), stderr); };
}

plan::Backends available_backends(const SessionOptions& options, const Warn& warn) {
  require(!options.backends.empty(), "the list of backends is empty");
  plan::Backends backends;
  std::vector<std::string> troubles;
  std::set<std::string_view> seen;
  for (const std::string& name : options.backends) {
    if (!seen.insert(name).second) {
      continue;
    }
    const auto backend = find_backend(name);
    try {
      if (const std::string reason = backend->probe().unavailable; !reason.empty()) {
        throw UnsupportedError(reason);
      }
      const auto opened = backend->open({options.device, options.fp16, options.cache_directory.string()});
      backends.push_back(opened != nullptr ? opened : backend);
    } catch (const UnsupportedError& trouble) {
      troubles.push_back(fmt::format("the backend {} is unavailable: {}", quote(name), trouble.what()));
    }
  }
  const std::string line = fmt::format("{}", fmt::join(troubles, "; "));
  require(!backends.empty(), "{}", line);
  if (!line.empty()) {
    warn(line);
  }
  return backends;
}

std::vector<std::string> describe_failures(const tflite::Model& file, const plan::Failures& failures) {
  std::vector<std::string> lines;
  for (const plan::Failure& failure : failures) {
    const auto alike = [&](const plan::Failure& other) {
      return other.backend == failure.backend && other.reason == failure.reason;
    };
    if (&*std::ranges::find_if(failures, alike) == &failure) {
      const auto more = std::ranges::count_if(failures, alike) - 1;
      lines.push_back(fmt::format("the backend {} failed to build {}{}, which the next backend runs: {}",
                                  quote(failure.backend->name()),
                                  describe_operator(file, failure.origin.subgraph, failure.origin.index),
                                  more > 0 ? fmt::format(" and {} more", more) : "", failure.reason));
    }
  }
  return lines;
}

}  // namespace litho
