#include "backends/gles/devices.h"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "backends/gpu/devices.h"
#include "base/error.h"

namespace litho::gles {
namespace {

struct Device {
  EGLDisplay display;
  std::string name;
  gpu::DeviceKind kind;
  std::shared_ptr<Context> context;
};

struct Machine {
  Machine() {
    try {
      const Driver& driver = Driver::get();
      for (EGLDisplay display : driver.device_displays()) {
        try_display(display);
      }
      if (devices.empty()) {
        try_display(driver.default_display());
      }
    } catch (const Error& error) {
      trouble = error.what();
    }
    gpu::put_best_first(devices);
    for (std::size_t device = 1; device < devices.size(); ++device) {
      devices[device].context.reset();  // It holds memory on a device that may never be asked for.
    }
  }

  /// Only a context can tell a device's name.
  void try_display(EGLDisplay display) {
    try {
      const auto context = std::make_shared<Context>(display);
      const std::string& name = context->device_name();
      if (!context->is_software()) {
        devices.push_back({display, name, gpu::DeviceKind::Other, context});
      } else if (std::ranges::count(devices, name, &Device::name) == 0) {
        devices.push_back({display, name, gpu::DeviceKind::Software, context});
      }
    } catch (const Error& error) {
      trouble = error.what();
    }
  }

  const pid_t process = getpid();
  std::vector<Device> devices;
  std::string trouble;
  std::mutex mutex;  ///< Guards the contexts of the devices.
};

/// Never destroyed: by then the drivers may have shut down.
Machine& machine() {
  static Machine& instance = *new Machine;
  return instance;
}

}  // namespace

std::vector<std::string> device_names() {
  require(!machine().devices.empty(), "{}", machine().trouble);
  require(machine().process == getpid(), "{}", kForkedMessage);
  std::vector<std::string> names;
  for (const Device& device : machine().devices) {
    names.push_back(device.name);
  }
  return names;
}

std::shared_ptr<Context> context_on(std::size_t device) {
  const std::lock_guard lock(machine().mutex);
  std::shared_ptr<Context>& context = machine().devices[device].context;
  if (!context || context->is_lost()) {
    context = std::make_shared<Context>(machine().devices[device].display);
  }
  return context;
}

}  // namespace litho::gles
