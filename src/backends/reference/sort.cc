#include "backends/reference/sort.h"

#include <functional>
#include <numeric>
#include <set>

#include "base/fixed_point.h"
#include "base/function_ref.h"

namespace litho::reference {

using ir::Operands;

namespace {

/// The elements along one axis, at one place on the others.
struct SortedLine {
  std::int64_t start;
  std::int64_t stride;
  std::int64_t size;

  std::int64_t operator[](std::int64_t index) const { return start + index * stride; }
};

/// Calls `function(number, line)` for each line, in row-major order.
void for_each_line(const Shape& shape, int axis, FunctionRef<void(std::int64_t, SortedLine)> function) {
  const std::int64_t outer = element_count(shape.slice(0, axis));
  const std::int64_t inner = element_count(shape.slice(axis + 1, shape.rank()));
  for (std::int64_t block = 0; block < outer; ++block) {
    for (std::int64_t place = 0; place < inner; ++place) {
      function(block * inner + place, {block * shape[axis] * inner + place, inner, shape[axis]});
    }
  }
}

/// Fills `best` with those of the indices below `size` that rank first, in order.
template <typename T>
void select_best(std::span<T> best, std::int64_t size, FunctionRef<bool(std::int64_t, std::int64_t)> before) {
  std::iota(best.begin(), best.end(), T{0});
  std::make_heap(best.begin(), best.end(), before);
  for (std::int64_t index = std::ssize(best); index < size; ++index) {
    if (before(index, best.front())) {
      std::pop_heap(best.begin(), best.end(), before);
      best.back() = static_cast<T>(index);
      std::push_heap(best.begin(), best.end(), before);
    }
  }
  std::sort_heap(best.begin(), best.end(), before);
}

}  // namespace

void evaluate(const ir::ArgExtreme& extreme, Operands in, Operands out) {
  ir::ArgExtreme::OperandTypes::visit(in[0].dtype, [&]<typename T>() {
    const T* x = in[0].read<T>();
    for_each_line(in[0].shape, ir::ArgExtreme::axis(in), [&](std::int64_t number, SortedLine line) {
      std::int64_t best = 0;
      T leader = x[line.start];
      for (std::int64_t index = 1; index < line.size; ++index) {
        if (ir::ranks_before(x[line[index]], leader, extreme.largest)) {
          best = index;
          leader = x[line[index]];
        }
      }
      out[0].set_integer(number, best);
    });
  });
}

void evaluate(const ir::TopK& top_k, Operands in, Operands out) {
  const ir::Tensor& x = in[0];
  const std::int64_t k = out[0].shape.back();
  for_each_line(x.shape, x.rank() - 1, [&](std::int64_t number, SortedLine line) {
    NumberTypes::visit(x.dtype, [&]<typename T>() {
      const T* row = x.read<T>() + line.start;
      const auto before = [&](std::int64_t a, std::int64_t b) {
        return a < b ? !ir::ranks_before(row[b], row[a], true) : ir::ranks_before(row[a], row[b], true);
      };
      IndexTypes::visit(top_k.index_type, [&]<typename Position>() {
        select_best(std::span(out[1].write<Position>() + number * k, k), line.size, before);
      });
    });
    for (std::int64_t i = number * k; i < (number + 1) * k; ++i) {
      copy_element(x, line[out[1].integer(i)], out[0], i);
    }
  });
}

void evaluate(const ir::FirstEqual& /*first_equal*/, Operands in, Operands out) {
  const ir::Tensor& x = in[0];
  ir::FirstEqual::OperandTypes::visit(x.dtype, [&]<typename T>() {
    const auto less = [&](std::int32_t a, std::int32_t b) {
      const T first = x.read<T>()[a];
      const T second = x.read<T>()[b];
      // NaNs come last, and differ by their indices.
      const bool numbers = std::equal_to<T>()(first, first) || std::equal_to<T>()(second, second);
      return numbers ? ir::ranks_before(first, second, false) : a < b;
    };
    std::set<std::int32_t, FunctionRef<bool(std::int32_t, std::int32_t)>> firsts(less);
    for (std::int32_t index = 0; index < x.shape[0]; ++index) {
      out[0].write<std::int32_t>()[index] = *firsts.insert(index).first;
    }
  });
}

void evaluate(const ir::Bucketize& bucketize, Operands in, Operands out) {
  const std::vector<double>& boundaries = bucketize.boundaries;
  FloatTypes::visit(in[0].dtype, [&]<typename T>() {
    std::transform(in[0].read<T>(), in[0].read<T>() + in[0].elements(), out[0].write<std::int32_t>(), [&](double x) {
      return static_cast<std::int32_t>(std::upper_bound(boundaries.begin(), boundaries.end(), x) - boundaries.begin());
    });
  });
}

void evaluate(const ir::CumulativeSum& sum, Operands in, Operands out) {
  NumberTypes::visit(in[0].dtype, [&]<typename T>() {
    const T* x = in[0].read<T>();
    T* y = out[0].write<T>();
    for_each_line(in[0].shape, normalize_axis(in[1].integer(0), in[0].rank()), [&](std::int64_t, SortedLine line) {
      T total = 0;
      for (std::int64_t step = 0; step < line.size; ++step) {
        const std::int64_t position = line[sum.reverse ? line.size - 1 - step : step];
        const T next = wrapping_add(total, x[position]);
        y[position] = sum.exclusive ? total : next;
        total = next;
      }
    });
  });
}

}  // namespace litho::reference
