#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "litho/export.h"
#include "litho/model.h"
#include "litho/operator.h"

namespace litho {

/// `Unknown` is the answer where a target's source is silent.
enum class Verdict : std::uint8_t { Yes, No, Unknown };

/// One reason for a verdict other than yes. Its texts are safe to print.
struct Finding {
  Verdict verdict = Verdict::No;
  std::string rule;    ///< The rule's name in its profile, such as "constant-filter".
  std::string reason;  ///< A sentence without this operator's names or values, so that like findings can be grouped.
  std::string found;   ///< What the model has, and where.
  std::string limit;   ///< What the target takes.
  std::string hint;    ///< The usual remedy, if there is one.
};

/// A target's answer for one operator.
struct Support {
  Verdict verdict = Verdict::Yes;
  std::vector<Finding> findings;
  /// What the target makes of it, by vocabulary: {"NeuroPilot": "Conv2D", "NNAPI": "CONV_2D"}.
  std::map<std::string, std::string> becomes;
  std::vector<std::string> notes;
};

/// A target's answer for a model.
struct Report {
  struct Entry : Support {
    int subgraph = 0;
    int index = 0;
  };

  Verdict verdict = Verdict::Yes;
  std::vector<Finding> findings;  ///< Those about the model as a whole.
  std::vector<Entry> operators;   ///< Every operator that the target would meet, in the file's order.
  std::int64_t macs = 0;
  std::int64_t supported_macs = 0;
  int partitions = 0;  ///< The fewest groups that the supported operators can run in, with the others between.
  std::int64_t crossing_bytes = 0;  ///< Of the tensors that pass between a supported operator and another.
};

/// A row of a target's support table.
struct SupportRow {
  std::string name;  ///< The vendor's own, such as "GroupConv2D". Most rows have none.
  std::vector<std::string> operators;
  std::map<std::string, std::string> becomes;
  Verdict verdict = Verdict::Yes;  ///< At best.
  std::vector<std::string> types;
  std::vector<std::string> restrictions;
  std::vector<std::string> notes;
};

/// Somewhere that a model might run: one of Litho's backends, or another product, described by a profile.
/// It is immutable, cheap to copy and safe to share between threads.
class LITHO_API Target {
 public:
  /// A built-in profile or a backend by its name, or a profile by a path that ends in ".toml".
  /// Throws `Error` if there is none, or the profile has a mistake.
  static Target find(std::string_view name_or_path);
  /// The backends, then the built-in profiles.
  static std::vector<Target> all();

  const std::string& name() const;
  const std::string& description() const;
  /// The version of the product that it describes.
  const std::string& product_version() const;
  /// Where its rules come from.
  const std::string& source() const;

  /// The restrictions on every operator and on the model as a whole.
  std::vector<std::string> restrictions() const;
  std::vector<SupportRow> table() const;

  /// Needs no model. A constant operand needs its `data` only if a rule reads it, as it may an axis.
  Support supports(const Operator& op) const;

  /// Works for a model that Litho cannot run.
  Report check(const Model& model) const;

 private:
  struct Impl;
  explicit Target(std::shared_ptr<const Impl> impl);

  std::shared_ptr<const Impl> impl_;
};

}  // namespace litho
