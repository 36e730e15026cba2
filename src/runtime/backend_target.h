/// A backend as a target. Every answer comes from importing and from the backend's `lower`.
#pragma once

#include <memory>
#include <vector>

#include "litho/target.h"
#include "plan/backend.h"
#include "runtime/survey.h"
#include "tflite/model.h"

namespace litho {

using SharedBackend = std::shared_ptr<const plan::Backend>;

/// Fills in the findings and the operators of a report, but not its totals.
Report check_model(const SharedBackend& backend, const tflite::Model& file, Surveys& surveys);

Support check_operator(const SharedBackend& backend, const Operator& op);

/// A row for each operator that the importer has, with the types in which the backend takes a typical use of it.
std::vector<SupportRow> support_table(const SharedBackend& backend);

std::vector<std::string> general_restrictions(const SharedBackend& backend);

}  // namespace litho
