#pragma once

#include "plan/backend.h"

namespace litho::cpu {

plan::Lowering lower(const ir::Rnn& rnn, const plan::Site& site);
plan::Lowering lower(const ir::Lstm& lstm, const plan::Site& site);

}  // namespace litho::cpu
