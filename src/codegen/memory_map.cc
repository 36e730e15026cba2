#include "codegen/memory_map.h"

#include <algorithm>
#include <map>

#include "codegen/coverage.h"
#include "codegen/timeline.h"

namespace litho::codegen {
namespace {

using Use = MemoryMap::Use;

/// The context's pointers and integers on a 32-bit core: one for each arena, and four more.
std::size_t context_bytes(const Placement& placement) { return 4 * (placement.arenas.size() + 4); }

MemoryMap::Block describe_block(Use use, const std::vector<FileIndex>& tensors, const std::string& description,
                                const tflite::Model& file) {
  if (tensors.empty()) {
    return {use, description};
  }
  const auto [subgraph, tensor] = tensors[0];
  return {use, file.subgraphs[subgraph].tensors[tensor].name, subgraph, tensor};
}

void add_layers(MemoryMap& map, const Schedule& schedule) {
  for (const Layer& layer : schedule.layers) {
    if (!layer.is_mark()) {
      MemoryMap::Layer& added = map.layers.emplace_back(MemoryMap::Layer{layer.operators[0].first, {}, layer.kernel});
      for (const auto& [subgraph, index] : layer.operators) {
        if (subgraph == added.subgraph) {
          added.operators.push_back(index);
        }
      }
    }
  }
}

void add_areas(MemoryMap& map, const Placement& placement, const tflite::Model& file) {
  const Schedule& schedule = placement.schedule;
  // A mark counts with the layer before it.
  std::vector<std::size_t> numbers;
  std::size_t count = 0;
  for (const Layer& layer : schedule.layers) {
    count += layer.is_mark() ? 0 : 1;
    numbers.push_back(std::max<std::size_t>(count, 1) - 1);
  }
  const Timeline timeline(schedule);
  const auto layer_at = [&](std::size_t time) {
    if (time == 0 || map.layers.empty()) {
      return std::size_t{0};
    }
    return time + 1 == timeline.moments.size() ? map.layers.size() - 1 : numbers[timeline.moments[time].layer];
  };
  for (std::size_t index = 0; index < schedule.areas.size(); ++index) {
    const Area& area = schedule.areas[index];
    // What is read or written where a variable lies is that variable.
    if (!area.is_state() && placement.arenas[placement.addresses[index].arena].is_state) {
      continue;
    }
    MemoryMap::Block& block = map.blocks.emplace_back(describe_block(area.use, area.tensors, area.description, file));
    block.bank = placement.arenas[placement.addresses[index].arena].bank;
    block.offset = placement.addresses[index].offset;
    block.bytes = area.bytes;
    block.first_layer = layer_at(timeline.lives[index].first);
    block.last_layer = layer_at(timeline.lives[index].last);
  }
}

void add_constants(MemoryMap& map, const Placement& placement, const Constants& constants, const tflite::Model& file) {
  std::map<FileIndex, std::size_t> layers;
  for (std::size_t layer = 0; layer < map.layers.size(); ++layer) {
    for (const int op : map.layers[layer].operators) {
      layers.emplace(FileIndex(map.layers[layer].subgraph, op), layer);
    }
  }
  for (std::size_t index = 0; index < placement.homes.size(); ++index) {
    const Constants::Entry& array = constants.arrays()[index];
    MemoryMap::Block block = describe_block(Use::Constant, array.sources, array.name, file);
    block.bytes = array.bytes();
    block.first_layer = SIZE_MAX;
    for (const FileIndex& op : array.operators) {
      if (const auto found = layers.find(op); found != layers.end()) {
        block.first_layer = std::min(block.first_layer, found->second);
        block.last_layer = std::max(block.last_layer, found->second);
      }
    }
    block.first_layer = std::min(block.first_layer, block.last_layer);
    block.bank = placement.homes[index].bank;
    map.blocks.push_back(block);
    if (const std::optional<std::size_t> copy = placement.homes[index].copy) {
      block.bank = *copy;
      block.bytes = array.copy_bytes();
      map.blocks.push_back(block);
    }
  }
}

/// For each layer, the bytes that tensors and scratch cover in one bank, or in all.
std::vector<std::size_t> count_live_bytes(const MemoryMap& map, std::optional<std::size_t> bank) {
  std::vector<std::size_t> bytes(map.layers.size());
  for (std::size_t each = 0; each < map.banks.size() && !bytes.empty(); ++each) {
    std::vector<Occupant> occupants;
    for (const MemoryMap::Block& block : map.blocks) {
      if ((block.use == Use::Tensor || block.use == Use::Scratch) && block.bank == each &&
          each == bank.value_or(each)) {
        occupants.push_back({block.offset, block.offset + block.bytes, block.first_layer, block.last_layer});
      }
    }
    add_covered_bytes(occupants, bytes);
  }
  return bytes;
}

std::vector<std::size_t> count_constant_bytes(const MemoryMap& map, std::optional<std::size_t> bank) {
  std::vector<std::size_t> bytes(map.layers.size());
  for (const MemoryMap::Block& block : map.blocks) {
    if (block.use == Use::Constant && !bytes.empty() &&
        (bank ? block.bank == bank : !map.banks[block.bank].is_writable)) {
      bytes[block.first_layer] += block.bytes;
    }
  }
  return bytes;
}

/// RAM peaks where most is alive, and flash where the weights are largest.
[[noreturn]] void report_excess(const MemoryMap& map, const tflite::Model& file, std::string_view need,
                                std::optional<std::size_t> bank, bool is_ram) {
  const std::vector<std::size_t> bytes = is_ram ? count_live_bytes(map, bank) : count_constant_bytes(map, bank);
  const auto peak = std::ranges::max_element(bytes);
  if (peak == bytes.end() || *peak == 0) {
    throw BudgetError(std::string(need));
  }
  const MemoryMap::Layer& layer = map.layers[peak - bytes.begin()];
  throw BudgetError(fmt::format("{}: the peak is at {}, with {} bytes of {}", need,
                                tflite::describe_operator(file, layer.subgraph, layer.operators[0]), *peak,
                                is_ram ? "tensors and scratch" : "constants"));
}

}  // namespace

MemoryMap map_memory(const Placement& placement, const Constants& constants, const Configuration& configuration,
                     const tflite::Model& file) {
  MemoryMap map = {.banks = configuration.banks, .ram_bytes = context_bytes(placement)};
  for (std::size_t bank = 0; bank < map.banks.size(); ++bank) {
    map.banks[bank].used_bytes = placement.bank_bytes[bank];
    (map.banks[bank].is_writable ? map.ram_bytes : map.constant_bytes) += placement.bank_bytes[bank];
  }
  for (const Arena& arena : placement.arenas) {
    (arena.is_state ? map.state_bytes : map.scratch_bytes) += arena.bytes;
  }
  add_layers(map, placement.schedule);
  add_areas(map, placement, file);
  add_constants(map, placement, constants, file);
  const std::vector<std::size_t> live = count_live_bytes(map, std::nullopt);
  for (std::size_t layer = 0; layer < live.size(); ++layer) {
    map.layers[layer].live_bytes = live[layer];
  }
  map.peak_layer = std::ranges::max_element(live) - live.begin();
  return map;
}

void require_fit(const MemoryMap& map, const CompileOptions& options, const tflite::Model& file) {
  for (const bool is_ram : {true, false}) {
    const std::size_t bytes = is_ram ? map.ram_bytes : map.constant_bytes;
    if (const std::optional<std::size_t> limit = is_ram ? options.max_ram : options.max_flash;
        limit && bytes > *limit) {
      report_excess(map, file,
                    fmt::format("it needs {} bytes of {}, and the limit is {}", bytes,
                                is_ram ? "RAM" : "flash for its constants", *limit),
                    std::nullopt, is_ram);
    }
  }
  for (std::size_t index = 0; index < map.banks.size(); ++index) {
    if (const MemoryMap::Bank& bank = map.banks[index]; bank.capacity && bank.used_bytes > *bank.capacity) {
      report_excess(
          map, file,
          fmt::format("it needs {} bytes of the bank {}, which has {}", bank.used_bytes, bank.name, *bank.capacity),
          index, bank.is_writable);
    }
  }
}

}  // namespace litho::codegen
