/// The generators are those of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).

#include "backends/reference/random.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <random>

namespace litho::reference {

using ir::Operands;

namespace {

using Block = std::array<std::uint32_t, 4>;

std::uint32_t low(std::uint64_t word) { return static_cast<std::uint32_t>(word); }
std::uint32_t high(std::uint64_t word) { return static_cast<std::uint32_t>(word >> 32); }

Block philox(std::uint64_t key, std::uint64_t counter, std::uint64_t upper_counter) {
  Block x = {low(counter), high(counter), low(upper_counter), high(upper_counter)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x[2];
    x = {high(second) ^ x[1] ^ (low(key) + round * 0x9E3779B9), low(second),
         high(first) ^ x[3] ^ (high(key) + round * 0xBB67AE85), low(first)};
  }
  return x;
}

/// Gives two words.
Block threefry(std::uint64_t key, std::uint64_t counter) {
  constexpr std::array kRotations = {13, 15, 26, 6, 17, 29, 16, 24};
  const std::array<std::uint32_t, 3> keys = {low(key), high(key), low(key) ^ high(key) ^ 0x1BD11BDA};
  Block x = {low(counter) + keys[0], high(counter) + keys[1]};
  for (std::uint32_t round = 1; round <= 20; ++round) {
    x[0] += x[1];
    x[1] = std::rotl(x[1], kRotations[(round - 1) % 8]) ^ x[0];
    if (round % 4 == 0) {
      x[0] += keys[round / 4 % 3];
      x[1] += keys[(round / 4 + 1) % 3] + round / 4;
    }
  }
  return x;
}

/// The words that follow from a state.
class Stream {
 public:
  Stream(const ir::Tensor& state, ir::Random::Generator generator)
      : state_(state.read<std::uint64_t>(), state.elements()),
        is_philox_(generator == ir::Random::Philox),
        words_per_block_(is_philox_ ? 4 : 2) {}

  std::uint32_t word() {
    if (words_ % words_per_block_ == 0) {
      const std::uint64_t counter = state_[1] + words_ / words_per_block_;
      block_ = is_philox_ ? philox(state_[0], counter, state_[2 % state_.size()]) : threefry(state_[0], counter);
    }
    return block_[words_++ % words_per_block_];
  }

  float unit_float() { return static_cast<float>(word() & 0x7FFFFF) * 0x1p-23F; }

  double unit_double() {
    const std::uint64_t upper = word() & 0xFFFFF;
    return static_cast<double>(upper << 32 | word()) * 0x1p-52;
  }

  std::uint64_t blocks_begun() const { return ceil_div(words_, words_per_block_); }

  /// Writes the state that lies `blocks` after the first.
  void save(const ir::Tensor& state, std::uint64_t blocks) const {
    std::ranges::copy(state_, state.write<std::uint64_t>());
    state.write<std::uint64_t>()[1] += blocks;
  }

 private:
  std::span<const std::uint64_t> state_;
  bool is_philox_;
  std::int64_t words_per_block_;
  std::int64_t words_ = 0;
  Block block_ = {};
};

/// The Box-Muller transform, which makes numbers in pairs.
void draw_normal(Stream& stream, std::span<float> numbers) {
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    const float radius = std::sqrt(-2 * std::log(std::max(stream.unit_float(), 1e-7F)));
    const auto angle = static_cast<float>(2 * std::numbers::pi * stream.unit_float());
    numbers[i] = radius * std::sin(angle);
    if (i + 1 < numbers.size()) {
      numbers[i + 1] = radius * std::cos(angle);
    }
  }
}

/// The running sums of the chances, of which the largest is 1.
void accumulate_chances(std::span<const float> logits, std::span<double> sums) {
  double largest = -HUGE_VAL;
  for (const double logit : logits) {
    largest = std::isfinite(logit) ? std::max(largest, logit) : largest;
  }
  require(std::isfinite(largest), "a row has no finite logit, so no class can be drawn");
  double total = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    total += std::isfinite(logits[i]) ? std::exp(logits[i] - largest) : 0;
    sums[i] = total;
  }
}

struct SystemSeed {
  SystemSeed() {
    std::random_device device;
    std::ranges::generate(words, std::ref(device));
  }

  std::array<std::uint32_t, 6> words = {};
};

}  // namespace

void evaluate(const ir::Random& random, Operands in, Operands out) {
  Stream stream(in[0], random.generator);
  const std::size_t words = out[1].bytes() / sizeof(std::uint32_t);
  switch (random.distribution) {
    case ir::Random::Bits:
      for (std::size_t i = 0; i < words; ++i) {
        const std::uint32_t word = stream.word();
        std::memcpy(out[1].data + i * sizeof word, &word, sizeof word);
      }
      break;
    case ir::Random::Uniform: std::generate_n(out[1].write<float>(), words, [&] { return stream.unit_float(); }); break;
    case ir::Random::Normal: draw_normal(stream, {out[1].write<float>(), words}); break;
  }
  stream.save(out[0], stream.blocks_begun());
}

void evaluate(const ir::Multinomial& /*multinomial*/, Operands in, Operands out) {
  Stream stream(in[0], ir::Random::Philox);
  const std::int64_t rows = out[1].shape[0];
  const std::int64_t count = out[1].shape[1];
  const std::span sums(out[2].write<double>(), out[2].elements());
  for (std::int64_t row = 0; row < rows && count > 0; ++row) {
    accumulate_chances({in[1].read<float>() + row * sums.size(), sums.size()}, sums);
    for (std::int64_t i = 0; i < count; ++i) {
      const auto drawn = std::ranges::upper_bound(sums, stream.unit_double() * sums.back());
      out[1].set_integer(row * count + i, drawn - sums.begin());
    }
  }
  stream.save(out[0], ir::Multinomial::blocks_used(out[1].shape));
}

void evaluate(const ir::Entropy& entropy, Operands /*in*/, Operands out, plan::State& state) {
  std::memcpy(out[0].data, state.get<SystemSeed>(entropy.key).words.data(), out[0].bytes());
}

}  // namespace litho::reference
