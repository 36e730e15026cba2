#pragma once

#include <map>
#include <memory>
#include <vector>

#include "backends/vulkan/program.h"
#include "backends/vulkan/uploader.h"
#include "plan/weight_cache.h"

namespace litho::vulkan {

using Places = std::map<gpu::TensorId, VkDescriptorBufferInfo>;

/// Where the tensors of a program lie on the device: constants with those of the model's other sessions, and the rest
/// in one arena, unless they have a place already.
///
/// Passes are grouped into **waves**, within which none reads what another writes. Tensors share memory only if no wave
/// needs both, so a barrier is needed between waves and nowhere else.
class Storage {
 public:
  Storage(const Device& device, const Program& program, const Places& given, plan::WeightCache& weights);

  /// Null for a tensor that nothing uses.
  const VkDescriptorBufferInfo& operator[](gpu::TensorId id) const { return places_[id]; }
  bool starts_wave(std::size_t pass) const { return pass == 0 || waves_[pass] != waves_[pass - 1]; }
  std::size_t bytes() const { return arena_.size(); }

 private:
  void plan_arena(const Device& device, const Program& program, const Places& given,
                  const std::vector<gpu::TensorId>& tables);

  std::vector<std::size_t> waves_;  ///< For each pass, and then that of the copies back.
  Memory arena_;
  std::vector<std::shared_ptr<const DeviceConstant>> constants_;
  std::vector<VkDescriptorBufferInfo> places_;
};

}  // namespace litho::vulkan
