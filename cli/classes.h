/// Reading an output as scores for classes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "array.h"
#include "entry_point.h"
#include "formats/labels.h"
#include "options.h"

namespace litho::cli {

struct ScoredClass {
  std::size_t index = 0;
  double score = 0;
  std::string label;  ///< Empty if it has none.
};

/// The best classes, best first, for each item of a batch.
using Ranking = std::vector<std::vector<ScoredClass>>;

class Classifier {
 public:
  /// Reads `--labels`, so that a bad file is found before the model runs.
  Classifier(const EntryPoint& entry, const RunOptions& options);

  /// One for each output: empty unless it holds scores, and there are labels for them or `--top` asks.
  /// Throws `Error` if the labels of `--labels` suit no output.
  std::vector<Ranking> rank(std::span<const Array> outputs) const;

 private:
  std::vector<std::string> packed_names(const Port& output, std::size_t classes) const;
  std::vector<std::vector<std::string>> given_names(const Labels& labels, std::span<const Array> outputs) const;

  const EntryPoint& entry_;
  const RunOptions& options_;
  std::string title_;  ///< Of the labels' file, for messages.
  std::optional<Labels> labels_;
};

}  // namespace litho::cli
