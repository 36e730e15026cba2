#include "litho/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/suggest.h"
#include "runtime/model_impl.h"
#include "targets/judge.h"
#include "targets/profiles.h"
#include "targets/totals.h"

namespace litho {

struct Target::Impl {
  std::shared_ptr<const targets::Profile> profile;
};

Target::Target(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Target Target::find(std::string_view name_or_path) {
  if (targets::is_profile_path(name_or_path)) {
    return Target(std::make_shared<Impl>(Impl{std::make_shared<targets::Profile>(targets::load_profile(name_or_path))}));
  }
  return Target(std::make_shared<Impl>(Impl{targets::builtin_profile(name_or_path)}));
}

std::vector<Target> Target::all() {
  std::vector<Target> all;
  for (const std::string_view name : targets::builtin_profile_names()) {
    all.push_back(find(name));
  }
  return all;
}

const std::string& Target::name() const { return impl_->profile->name; }
const std::string& Target::description() const { return impl_->profile->description; }
const std::string& Target::product_version() const { return impl_->profile->product_version; }
const std::string& Target::source() const { return impl_->profile->source; }
std::vector<std::string> Target::restrictions() const { return targets::general_restrictions(*impl_->profile); }
std::vector<SupportRow> Target::table() const { return targets::support_table(*impl_->profile); }
Support Target::supports(const Operator& op) const { return targets::check_operator(*impl_->profile, op); }

Report Target::check(const Model& model) const {
  const tflite::Model& file = ModelAccess::of(model).file;
  Report report = targets::check_model(*impl_->profile, file);
  targets::add_totals(report, file);
  return report;
}

}  // namespace litho
