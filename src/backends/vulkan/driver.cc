#include "backends/vulkan/driver.h"

#include <unistd.h>

#include <algorithm>
#include <type_traits>

#include "base/error.h"

#define VOLK_IMPLEMENTATION
#include <volk.h>  // NOLINT(readability-duplicate-include)

namespace litho::vulkan {
namespace {

/// What a function that is first asked for a count lists. Nothing if it fails, since it then fills in no item.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  const auto ask = [&](Item* items) {
    if constexpr (std::is_void_v<std::invoke_result_t<Function, Arguments..., std::uint32_t*, Item*>>) {
      function(arguments..., &count, items);
      return true;
    } else {
      return function(arguments..., &count, items) >= VK_SUCCESS;
    }
  };
  if (!ask(nullptr) || count == 0) {
    return {};
  }
  std::vector<Item> items(count);
  items.resize(ask(items.data()) ? count : 0);
  return items;
}

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions, [&](const auto& extension) { return name == extension.extensionName; });
}

template <typename Properties>
Properties query_properties(VkPhysicalDevice device, VkStructureType type) {
  Properties properties = {type};
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties};
  vkGetPhysicalDeviceProperties2(device, &all);
  return properties;
}

/// Only two vendors tell the size of a device, so for others its kind stands in.
std::int64_t count_lanes(const Adapter& adapter, const std::vector<VkExtensionProperties>& extensions) {
  constexpr std::int64_t kLanesPerCore = 512;
  if (lists(extensions, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
    return kLanesPerCore * query_properties<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
                               adapter.handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV)
                               .shaderSMCount;
  }
  if (lists(extensions, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) {
    const auto cores = query_properties<VkPhysicalDeviceShaderCorePropertiesAMD>(
        adapter.handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD);
    return kLanesPerCore * cores.shaderEngineCount * cores.shaderArraysPerEngineCount *
           cores.computeUnitsPerShaderArray;
  }
  using enum gpu::DeviceKind;
  return kLanesPerCore * (adapter.kind == Discrete ? 32 : adapter.kind == Software ? 1 : 8);
}

gpu::DeviceKind kind_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return gpu::DeviceKind::Discrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return gpu::DeviceKind::Integrated;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return gpu::DeviceKind::Software;
    default: return gpu::DeviceKind::Other;
  }
}

bool has_dot_product(VkPhysicalDevice device) {
  VkPhysicalDeviceShaderIntegerDotProductFeaturesKHR dot = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR};
  VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &dot};
  vkGetPhysicalDeviceFeatures2(device, &all);
  return dot.shaderIntegerDotProduct == VK_TRUE;
}

void read_traits(Adapter& adapter) {
  const auto extensions =
      enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, adapter.handle, nullptr);
  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  Traits& traits = adapter.traits;
  // Shaders count elements in an int.
  traits.max_tensor_bytes = std::min<std::int64_t>(limits.maxStorageBufferRange & ~15U, std::int64_t{1} << 30);
  traits.max_bindings = limits.maxPerStageDescriptorStorageBuffers;
  traits.lanes = count_lanes(adapter, extensions);
  traits.is_software = adapter.kind == gpu::DeviceKind::Software;
  if (lists(extensions, VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME) && has_dot_product(adapter.handle)) {
    traits.has_dot_product = true;
    adapter.extensions.push_back(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME);
  }
}

std::vector<Adapter> find_adapters(VkInstance instance) {
  std::vector<Adapter> adapters;
  for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
    Adapter adapter = {handle};
    vkGetPhysicalDeviceProperties(handle, &adapter.properties);
    const auto families = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, handle);
    const auto family =
        std::ranges::find_if(families, [](const auto& each) { return (each.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; });
    if (adapter.properties.apiVersion < VK_API_VERSION_1_1 || family == families.end()) {
      continue;
    }
    adapter.kind = kind_of(adapter.properties.deviceType);
    adapter.queue_family = static_cast<std::uint32_t>(family - families.begin());
    adapter.timestamp_bits = family->timestampValidBits;
    vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
    adapter.max_allocation = query_properties<VkPhysicalDeviceMaintenance3Properties>(
                                 handle, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)
                                 .maxMemoryAllocationSize;
    read_traits(adapter);
    adapters.push_back(std::move(adapter));
  }
  gpu::put_best_first(adapters);
  return adapters;
}

Driver load_driver() {
  if (volkInitialize() != VK_SUCCESS) {
    return {"the Vulkan loader, libvulkan.so.1, is not installed"};
  }
  if (volkGetInstanceVersion() < VK_API_VERSION_1_1) {
    return {"the Vulkan loader is older than Vulkan 1.1"};
  }
  const VkApplicationInfo application = {
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Litho", .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (const VkResult result = vkCreateInstance(&info, nullptr, &instance); result != VK_SUCCESS) {
    return {describe(result)};
  }
  volkLoadInstanceOnly(instance);
  std::vector<Adapter> adapters = find_adapters(instance);
  return {adapters.empty() ? "no device has Vulkan 1.1 with compute shaders" : "", std::move(adapters), getpid()};
}

}  // namespace

const Driver& driver() {
  // Never destroyed: at exit, a driver's own statics may be gone already.
  static const Driver& instance = *new Driver(load_driver());
  return instance;
}

bool is_left_behind_by_fork() { return !driver().adapters.empty() && driver().process != getpid(); }

std::string describe(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the Vulkan driver is out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan driver is installed";
    case VK_ERROR_INITIALIZATION_FAILED: return "the Vulkan driver failed to start";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a Vulkan layer that the environment asks for is not installed";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the device has too many allocations";
    default: return fmt::format("the Vulkan driver gave error {}", static_cast<int>(result));
  }
}

}  // namespace litho::vulkan
