#include "backends/cpu/band.h"

#include <array>

#include "backends/cpu/row_kernel.h"
#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

constexpr std::size_t kMaxLayers = 12;
// Both the weights and the rows in between should stay in the second-level cache.
constexpr Size kMostWeightBytes = Size{224} * 1024;
constexpr Size kMostRingBytes = Size{256} * 1024;
constexpr Size kWantedRingBytes = Size{96} * 1024;

struct Span {
  Size begin;
  Size end;

  Size size() const { return end - begin; }
};

struct Layer {
  RowKernel::Demands demands;
  Size row_bytes;  ///< Of its output.
  Size width;
  std::unique_ptr<plan::Kernel> kernel;
  int first_operand = 0;  ///< Among those of the band.
  int operands = 0;
  Size ring_rows = 0;
  Size ring_offset = 0;

  RowKernel& rows() const { return static_cast<RowKernel&>(*kernel); }
  Size height() const { return demands.rows.output; }

  /// The rows of its input that some of its own need.
  Span needs(Span own) const {
    const ir::Sweep& sweep = demands.rows;
    const auto inside = [&](Size row) { return std::clamp<Size>(row, 0, sweep.input); };
    return {inside(sweep.source(own.begin, 0)), inside(sweep.source(own.end - 1, sweep.taps - 1) + 1)};
  }
  Size most_needed(Size own_rows) const {
    const ir::Sweep& sweep = demands.rows;
    return std::min(sweep.input, (own_rows - 1) * sweep.stride + (sweep.taps - 1) * sweep.dilation + 1);
  }
};

/// The bytes between the layers, if the last makes `rows` rows at a time.
Size ring_bytes(std::span<const Layer> layers, Size rows) {
  Size bytes = 0;
  for (std::size_t index = layers.size() - 1; index > 0; --index) {
    rows = layers[index].most_needed(rows);
    bytes += rows * layers[index - 1].row_bytes;
  }
  return bytes;
}

/// The fewest rows that the last layer makes at a time.
Size shortest_turn(std::span<const Layer> layers) {
  constexpr Size kFewestPixels = 24;
  return std::min(layers.back().height(), ceil_div(kFewestPixels, layers.back().width));
}

double total_cycles(std::span<const Layer> layers) {
  double cycles = 0;
  for (const Layer& layer : layers) {
    cycles += layer.demands.cycles_per_row * static_cast<double>(layer.height());
  }
  return cycles;
}

/// Each image is cut into this many strips, one for each thread that it needs.
Size count_strips(std::span<const Layer> layers, Size images, const ThreadPool& threads) {
  const Size useful = useful_threads(threads, total_cycles(layers) * static_cast<double>(images));
  return std::min(ceil_div(useful, images), layers.back().height());
}

Span strip_of(std::span<const Layer> layers, Size strip, Size strips) {
  return {layers.back().height() * strip / strips, layers.back().height() * (strip + 1) / strips};
}

/// The cycles that a band saves, or loses. Neighbouring strips both make the rows that they share.
double estimate_gain(std::span<const Layer> layers, Size images, const ThreadPool& threads) {
  constexpr double kCyclesToMeet = 2500;
  constexpr Size kCachedBytes = Size{160} * 1024;
  constexpr double kCyclesPerFarByte = 0.04;
  const Size strips = count_strips(layers, images, threads);
  const auto sharing = static_cast<double>(useful_threads(threads, total_cycles(layers) * static_cast<double>(images)));
  if (ring_bytes(layers, shortest_turn(layers)) > kMostRingBytes) {
    return -HUGE_VAL;
  }
  double slowest = 0;
  for (Size strip = 0; strip < strips; ++strip) {
    Span rows = strip_of(layers, strip, strips);
    double cycles = 0;
    for (auto layer = layers.rbegin(); layer != layers.rend(); rows = layer++->needs(rows)) {
      cycles += layer->demands.cycles_per_row * static_cast<double>(rows.size());
    }
    slowest = std::max(slowest, cycles);
  }
  double saved = (total_cycles(layers) * static_cast<double>(images) / sharing) -
                 slowest * std::ceil(static_cast<double>(images * strips) / sharing);
  for (const Layer& layer : layers.first(layers.size() - 1)) {
    const double bytes = static_cast<double>(images * layer.height() * layer.row_bytes) / sharing;
    saved += (bytes > kCachedBytes ? bytes * kCyclesPerFarByte : 0) + (sharing > 1 ? kCyclesToMeet : 0);
  }
  return saved;
}

class BandKernel final : public plan::Kernel {
 public:
  BandKernel(std::vector<Layer> layers, Size images, plan::Resources& resources)
      : layers_(std::move(layers)), images_(images), strips_(count_strips(layers_, images, resources.threads)) {
    turn_ = shortest_turn(layers_);
    while (turn_ < layers_.back().height() && ring_bytes(layers_, turn_ + 1) <= kWantedRingBytes) {
      ++turn_;
    }
    Size bytes = 0;
    for (const Layer& layer : layers_) {
      bytes = std::max(bytes, round_up(layer.demands.scratch_bytes, kAlignment));
    }
    Size rows = turn_;
    for (std::size_t index = layers_.size() - 1; index > 0; --index) {
      Layer& producer = layers_[index - 1];
      producer.ring_rows = rows = layers_[index].most_needed(rows);
      producer.ring_offset = std::exchange(bytes, bytes + round_up(rows * producer.row_bytes, kAlignment));
    }
    resources.scratch.reserve_per_thread(bytes);
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    for (const Layer& layer : layers_) {
      layer.rows().refresh(operands_of(layer, in));
    }
    resources.threads.parallel_for(images_ * strips_, [&](Size index, int thread) {
      run_strip(in, out[0], index / strips_, strip_of(layers_, index % strips_, strips_),
                resources.scratch.of_thread(thread));
    });
  }

 private:
  static ir::Operands operands_of(const Layer& layer, ir::Operands in) {
    return in.from(layer.first_operand).first(layer.operands);
  }

  void run_strip(ir::Operands in, const ir::Tensor& output, Size image, Span strip, std::byte* scratch) const {
    const std::size_t count = layers_.size();
    std::array<Image, kMaxLayers + 1> images = {Image::of(in[0])};
    std::array<Size, kMaxLayers> made = {};
    for (std::size_t index = 0; index < count; ++index) {
      images[index + 1] = {scratch + layers_[index].ring_offset, layers_[index].row_bytes, layers_[index].ring_rows};
    }
    images[count] = Image::of(output);

    for (Size first = strip.begin; first < strip.end; first += turn_) {
      std::array<Span, kMaxLayers> due = {};
      Span wanted = {first, std::min(first + turn_, strip.end)};
      for (std::size_t index = count; index-- > 0 && wanted.size() > 0; wanted = layers_[index].needs(due[index])) {
        due[index] = {std::max(wanted.begin, made[index]), wanted.end};
        // A ring that keeps nothing starts again, so that its rows lie one after another.
        if (index + 1 < count && wanted.begin >= made[index]) {
          images[index + 1].first_row = image * layers_[index].height() + wanted.begin;
        }
        if (due[index].size() <= 0) {
          break;
        }
        made[index] = wanted.end;
      }
      for (std::size_t index = 0; index < count; ++index) {
        const Size base = image * layers_[index].height();
        make_rows(layers_[index], in, images[index], images[index + 1],
                  {base + due[index].begin, base + due[index].end}, scratch);
      }
    }
  }

  static void make_rows(const Layer& layer, ir::Operands in, const Image& input, const Image& output, Span rows,
                        std::byte* scratch) {
    while (rows.size() > 0) {
      const Size end = std::min(rows.end, rows.begin + output.slots - output.slot(rows.begin));
      layer.rows().compute_rows(operands_of(layer, in), input, output, rows.begin, end, scratch);
      rows.begin = end;
    }
  }

  std::vector<Layer> layers_;
  Size images_;
  Size strips_;
  Size turn_;  ///< The rows that the last layer makes at a time.
};

/// The layers that could make a band, from the first of `steps` on.
std::vector<Layer> find_chain(std::span<const plan::PlannedNode> nodes, std::span<const plan::Step> steps) {
  std::vector<Layer> layers;
  Size weight_bytes = 0;
  for (std::size_t index = 0; index < std::min(steps.size(), kMaxLayers); ++index) {
    const auto* kernel = dynamic_cast<const RowKernel*>(steps[index].kernel.get());
    const std::optional<RowKernel::Demands> demands = kernel != nullptr ? kernel->demands() : std::nullopt;
    weight_bytes += demands ? demands->weight_bytes : 0;
    const bool follows =
        index == 0 || (nodes[index - 1].is_read_once && steps[index].inputs[0] == steps[index - 1].outputs[0]);
    if (!demands || weight_bytes > kMostWeightBytes || !follows) {
      break;
    }
    const ir::Tensor& result = nodes[index].site.out()[0];
    layers.push_back({*demands, Image::of(result).row_bytes, result.shape[2]});
  }
  return layers;
}

plan::Step make_band(std::vector<Layer> layers, std::span<plan::Step> steps, Size images, plan::Resources& resources) {
  plan::Step band = {.outputs = steps.back().outputs, .kernel_name = "band"};
  for (std::size_t index = 0; index < layers.size(); ++index) {
    plan::Step& step = steps[index];
    layers[index].kernel = std::move(step.kernel);
    layers[index].first_operand = static_cast<int>(band.inputs.size());
    layers[index].operands = static_cast<int>(step.inputs.size());
    step.inputs[0] = index == 0 ? step.inputs[0] : ir::ValueId::None;
    band.inputs.insert(band.inputs.end(), step.inputs.begin(), step.inputs.end());
    band.nodes.push_back(step.nodes[0]);
  }
  band.kernel_name +=
      fmt::format("_{}_{}", layers.size(), steps[0].kernel_name.substr(steps[0].kernel_name.rfind('_') + 1));
  band.kernel = std::make_unique<BandKernel>(std::move(layers), images, resources);
  return band;
}

}  // namespace

std::vector<plan::Step> join_bands(std::span<const plan::PlannedNode> partition, std::vector<plan::Step> steps,
                                   plan::Resources& resources) {
  // From the end backwards: the most that bands can gain from each step on, and the length of the first for that.
  std::vector<double> gains(steps.size() + 1);
  std::vector<std::size_t> lengths(steps.size(), 1);
  const auto images_at = [&](std::size_t index) { return partition[index].site.out()[0].shape[0]; };
  for (std::size_t first = steps.size(); first-- > 0;) {
    gains[first] = gains[first + 1];
    const std::vector<Layer> chain = find_chain(partition.subspan(first), std::span(steps).subspan(first));
    for (std::size_t length = 2; length <= chain.size(); ++length) {
      const double gain = estimate_gain(std::span(chain).first(length), images_at(first), resources.threads);
      if (gain > 1 && gain + gains[first + length] > gains[first]) {
        gains[first] = gain + gains[first + length];
        lengths[first] = length;
      }
    }
  }
  std::vector<plan::Step> joined;
  for (std::size_t first = 0; first < steps.size(); first += lengths[first]) {
    const std::span<plan::Step> members = std::span(steps).subspan(first, lengths[first]);
    joined.push_back(members.size() == 1 ? std::move(members[0])
                                         : make_band(find_chain(partition.subspan(first), members), members,
                                                     images_at(first), resources));
  }
  return joined;
}

}  // namespace litho::cpu
