/// Primitives that run subgraphs, or stand for what Litho cannot run itself.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/primitive.h"

namespace litho::ir {

class ForeignOp;
struct Graph;
using Subgraphs = std::vector<std::shared_ptr<Graph>>;

/// Replaces its operands with what the body makes of them, for as long as the condition holds of them.
/// The types of the body's inputs cover those of every iteration.
struct While {
  static constexpr std::string_view kName = "while";
  static constexpr Role kRole = Role::Control;
  enum Part : std::uint8_t { Condition, Body };
  Subgraphs subgraphs;

  Types infer(Operands in) const;
};

/// (selector, arguments...): runs the subgraph that the selector numbers, or the last if it numbers none.
/// A bool selects 0 or 1.
struct Case {
  static constexpr std::string_view kName = "case";
  static constexpr Role kRole = Role::Control;
  Subgraphs subgraphs;

  Types infer(Operands in) const;
  /// Which of `count` subgraphs a selector with data picks.
  static std::size_t choose(const Tensor& selector, std::size_t count);
};

/// A file operator that could not be imported, with the types that the file gives its results. It lets the
/// import go on, so that every refusal is found at once. No backend accepts it.
struct StandIn {
  static constexpr std::string_view kName = "stand_in";
  static constexpr Role kRole = Role::Effect;
  std::string reason;
  /// The trouble may be only that the file's types for an earlier stand-in were wrong.
  bool is_secondary = false;
  Types outputs;

  Types infer(Operands /*in*/) const { return outputs; }
};

/// A file operator that code from outside Litho computes. That code may keep state, so it is never folded or dropped.
struct Foreign {
  static constexpr std::string_view kName = "foreign";
  static constexpr Role kRole = Role::Effect;
  std::shared_ptr<const ForeignOp> op;

  Types infer(Operands in) const;
  std::int64_t macs(Operands in, Operands out) const;
};

using ControlPrimitives = PrimitiveList<While, Case, StandIn, Foreign>;

}  // namespace litho::ir
