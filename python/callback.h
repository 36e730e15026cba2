/// Python functions for C++ to hold and call, from any thread, with the GIL or without.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "convert.h"

namespace litho {

/// Adds `ExtensionError` to a module that has `UnsupportedError`.
void bind_callbacks(nb::module_& module);

/// Holds the GIL while it lives.
class HeldGil {
 public:
  HeldGil() {
    stopping_at_exit([this] { state_ = PyGILState_Ensure(); });
  }
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;
  ~HeldGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_{};
};

/// It may be copied and destroyed without the GIL.
class Callback {
 public:
  explicit Callback(nb::handle function);

  nb::handle function() const { return function_.get(); }

  /// Needs the GIL. `ExtensionError` becomes an `Error`, and `UnsupportedError` its namesake. Anything else, such as
  /// `KeyboardInterrupt`, passes through Litho and is raised again in its Python caller.
  nb::object operator()(const nb::tuple& arguments) const;

 private:
  std::shared_ptr<PyObject> function_;
};

}  // namespace litho
