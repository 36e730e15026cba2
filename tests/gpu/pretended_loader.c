// Stands in for the Vulkan loader, whose path is REAL_LOADER, and hands every call on to it. It counts calls, fails one
// when it is told to, and lists the first device again, last, as a discrete GPU without extensions, whose
// own memory the host cannot map. With COUNTS_DEVICES_ONLY in the environment, it fails to list those that it counted.

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

// Every argument of these is an integer or a pointer, so one signature forwards them all.
typedef uintptr_t Word;
#define PARAMETERS Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j
typedef VkResult (*Function)(PARAMETERS);

// clang-format off
#define FALLIBLE(X) \
  X(vkCreateDevice) X(vkCreateBuffer) X(vkAllocateMemory) X(vkBindBufferMemory) X(vkMapMemory) X(vkCreateCommandPool) \
  X(vkCreateFence) X(vkAllocateCommandBuffers) X(vkBeginCommandBuffer) X(vkCreateDescriptorPool) \
  X(vkAllocateDescriptorSets) X(vkCreateDescriptorSetLayout) X(vkCreatePipelineLayout) X(vkCreateShaderModule) \
  X(vkCreateComputePipelines) X(vkQueueSubmit) X(vkWaitForFences)
#define INFALLIBLE(X) \
  X(vkFreeMemory) X(vkCmdPipelineBarrier) X(vkCmdDispatch) X(vkCmdCopyBuffer) X(vkGetPhysicalDeviceProperties2) \
  X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceQueueFamilyProperties)
// clang-format on

// The handle of the pretended device is that of the real one, with this bit set.
enum { kPretended = 1 };

int calls_until_failure;  // The fallible call that brings it to 0 fails.
VkResult failure;

#define FORWARD(name, can_fail)                                              \
  int calls_of_##name;                                                       \
  static Function real_##name;                                               \
  static VkResult own_##name(PARAMETERS) {                                   \
    ++calls_of_##name;                                                       \
    if (can_fail && calls_until_failure > 0 && --calls_until_failure == 0) { \
      return failure;                                                        \
    }                                                                        \
    return real_##name(a & ~(Word)kPretended, b, c, d, e, f, g, h, i, j);    \
  }
#define FORWARD_OR_FAIL(name) FORWARD(name, 1)
#define ONLY_FORWARD(name) FORWARD(name, 0)
FALLIBLE(FORWARD_OR_FAIL)
INFALLIBLE(ONLY_FORWARD)

static PFN_vkEnumeratePhysicalDevices real_vkEnumeratePhysicalDevices;
static VkResult own_vkEnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  if (devices != NULL && getenv("COUNTS_DEVICES_ONLY") != NULL) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  const VkResult result = real_vkEnumeratePhysicalDevices(instance, count, devices);
  if (devices != NULL) {
    devices[*count] = (VkPhysicalDevice)((Word)devices[0] | kPretended);
  }
  ++*count;
  return result;
}

static PFN_vkGetPhysicalDeviceProperties real_vkGetPhysicalDeviceProperties;
static void own_vkGetPhysicalDeviceProperties(Word device, VkPhysicalDeviceProperties* properties) {
  real_vkGetPhysicalDeviceProperties((VkPhysicalDevice)(device & ~(Word)kPretended), properties);
  properties->deviceType = device & kPretended ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU : VK_PHYSICAL_DEVICE_TYPE_CPU;
  strcpy(properties->deviceName, device & kPretended ? "Pretended GPU" : "Software");
}

static PFN_vkGetPhysicalDeviceMemoryProperties real_vkGetPhysicalDeviceMemoryProperties;
static void own_vkGetPhysicalDeviceMemoryProperties(Word device, VkPhysicalDeviceMemoryProperties* memory) {
  real_vkGetPhysicalDeviceMemoryProperties((VkPhysicalDevice)(device & ~(Word)kPretended), memory);
  for (uint32_t type = 0; device & kPretended && type < memory->memoryTypeCount; ++type) {
    memory->memoryTypes[type].propertyFlags &= ~VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  }
}

static PFN_vkEnumerateDeviceExtensionProperties real_vkEnumerateDeviceExtensionProperties;
static VkResult own_vkEnumerateDeviceExtensionProperties(Word device, const char* layer, uint32_t* count,
                                                         VkExtensionProperties* extensions) {
  if (device & kPretended) {
    *count = 0;
    return VK_SUCCESS;
  }
  return real_vkEnumerateDeviceExtensionProperties((VkPhysicalDevice)device, layer, count, extensions);
}

static PFN_vkVoidFunction intercept(const char* wanted, PFN_vkVoidFunction real);

static PFN_vkGetDeviceProcAddr real_vkGetDeviceProcAddr;
static PFN_vkVoidFunction own_vkGetDeviceProcAddr(VkDevice device, const char* name) {
  return intercept(name, real_vkGetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction intercept(const char* wanted, PFN_vkVoidFunction real) {
#define INTERCEPT(name)                             \
  if (real != NULL && strcmp(wanted, #name) == 0) { \
    memcpy(&real_##name, &real, sizeof(real));      \
    return (PFN_vkVoidFunction)own_##name;          \
  }
  FALLIBLE(INTERCEPT)
  INFALLIBLE(INTERCEPT)
  INTERCEPT(vkEnumeratePhysicalDevices)
  INTERCEPT(vkGetPhysicalDeviceProperties)
  INTERCEPT(vkGetPhysicalDeviceMemoryProperties)
  INTERCEPT(vkEnumerateDeviceExtensionProperties)
  INTERCEPT(vkGetDeviceProcAddr)
  return real;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  const PFN_vkGetInstanceProcAddr real = dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
  return intercept(name, real(instance, name));
}
