#include "callback.h"

#include <exception>
#include <utility>

#include "litho/error.h"

namespace litho {
namespace {

void release(PyObject* object) {
  if (Py_IsInitialized() != 0) {
    const HeldGil gil;
    stopping_at_exit([object] { Py_DECREF(object); });
  }
}

nb::handle extension_error;
nb::handle unsupported_error;

/// It is no `std::exception`, so Litho lets it through.
struct Raised {
  std::exception_ptr error;
};

void translate_raised(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Raised& raised) {
    try {
      std::rethrow_exception(raised.error);
    } catch (nb::python_error& error) {
      error.restore();
    }
  }
}

}  // namespace

void bind_callbacks(nb::module_& module) {
  extension_error = PyErr_NewException("litho._native.ExtensionError", nullptr, nullptr);
  module.attr("ExtensionError") = extension_error;
  unsupported_error = nb::object(module.attr("UnsupportedError")).release();
  nb::register_exception_translator(translate_raised);
}

Callback::Callback(nb::handle function) : function_(function.inc_ref().ptr(), release) {}

nb::object Callback::operator()(const nb::tuple& arguments) const {
  PyObject* result = nullptr;
  stopping_at_exit([&] { result = PyObject_CallObject(function_.get(), arguments.ptr()); });
  if (result != nullptr) {
    return nb::steal(result);
  }
  nb::python_error error;
  if (error.matches(unsupported_error)) {
    throw UnsupportedError(nb::str(error.value()).c_str());
  }
  if (error.matches(extension_error)) {
    throw Error(nb::str(error.value()).c_str());
  }
  throw Raised{std::make_exception_ptr(std::move(error))};
}

}  // namespace litho
