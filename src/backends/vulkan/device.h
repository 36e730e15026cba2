#pragma once

#include <atomic>
#include <mutex>
#include <string_view>
#include <utility>

#include "backends/vulkan/driver.h"

namespace litho::vulkan {

/// An object of a device, which must outlive it.
template <typename Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy) : device_(device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE && !is_left_behind_by_fork()) {
      destroy_(device_, handle_, nullptr);
    }
  }

  const Handle& operator*() const { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

/// An open device and its one queue. Safe to use from any thread.
class Device {
 public:
  explicit Device(const Adapter& adapter);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const Adapter& adapter() const { return adapter_; }
  VkDevice handle() const { return handle_; }
  const VolkDeviceTable& api() const { return api_; }
  bool is_lost() const { return is_lost_; }

  /// Throws an `Error` that says what could not be done, on which device, and why.
  void check(VkResult result, std::string_view action) const;

  template <typename Handle, typename Info>
  Owned<Handle> create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                       typename Owned<Handle>::Destroy destroy, const std::type_identity_t<Info>& info,
                       std::string_view action) const {
    Handle made = VK_NULL_HANDLE;
    check(make(handle_, &info, nullptr, &made), action);
    return {handle_, made, destroy};
  }

  /// Submits the commands and waits for them, with a fence that no other thread is using.
  void execute(VkCommandBuffer commands, VkFence fence) const;

 private:
  const Adapter& adapter_;
  VkDevice handle_ = VK_NULL_HANDLE;
  VolkDeviceTable api_ = {};
  VkQueue queue_ = VK_NULL_HANDLE;
  mutable std::mutex queue_mutex_;
  mutable std::atomic<bool> is_lost_ = false;
};

}  // namespace litho::vulkan
