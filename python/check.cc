#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "convert.h"
#include "litho/target.h"

namespace litho {
namespace {

/// Runs `work` while other Python threads run.
template <typename Work>
auto unlocked(const Work& work) {
  const ReleasedGil released;
  return work();
}

void bind_results(nb::module_& module) {
  nb::enum_<Verdict>(module, "Verdict")
      .value("yes", Verdict::Yes)
      .value("no", Verdict::No)
      .value("unknown", Verdict::Unknown);

  nb::class_<Finding>(module, "Finding")
      .def_ro("verdict", &Finding::verdict)
      .def_ro("rule", &Finding::rule)
      .def_ro("reason", &Finding::reason)
      .def_ro("found", &Finding::found)
      .def_ro("limit", &Finding::limit)
      .def_ro("hint", &Finding::hint);

  nb::class_<Support>(module, "Support")
      .def_ro("verdict", &Support::verdict)
      .def_ro("findings", &Support::findings)
      .def_ro("becomes", &Support::becomes)
      .def_ro("notes", &Support::notes);

  nb::class_<Report::Entry, Support>(module, "Entry")
      .def_ro("subgraph", &Report::Entry::subgraph)
      .def_ro("index", &Report::Entry::index);

  nb::class_<Report>(module, "Report")
      .def_ro("verdict", &Report::verdict)
      .def_ro("findings", &Report::findings)
      .def_ro("operators", &Report::operators)
      .def_ro("macs", &Report::macs)
      .def_ro("supported_macs", &Report::supported_macs)
      .def_ro("partitions", &Report::partitions)
      .def_ro("crossing_bytes", &Report::crossing_bytes);

  nb::class_<SupportRow>(module, "SupportRow")
      .def_ro("name", &SupportRow::name)
      .def_ro("operators", &SupportRow::operators)
      .def_ro("becomes", &SupportRow::becomes)
      .def_ro("verdict", &SupportRow::verdict)
      .def_ro("types", &SupportRow::types)
      .def_ro("restrictions", &SupportRow::restrictions)
      .def_ro("notes", &SupportRow::notes);
}

}  // namespace

void bind_check(nb::module_& module) {
  bind_results(module);
  nb::class_<Target>(module, "Target")
      .def_static("find", [](const nb::bytes& name) { return Target::find(to_string(name)); })
      .def_static("all", &Target::all)
      .def_prop_ro("name", &Target::name)
      .def_prop_ro("description", &Target::description)
      .def_prop_ro("product_version", &Target::product_version)
      .def_prop_ro("source", &Target::source)
      .def("restrictions", &Target::restrictions)
      .def("table", [](const Target& self) { return unlocked([&] { return self.table(); }); })
      .def("supports", [](const Target& self, nb::handle op) { return self.supports(to_operator(op)); })
      .def("check", [](const Target& self, const Model& model) { return unlocked([&] { return self.check(model); }); });
}

}  // namespace litho
