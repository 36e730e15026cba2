#include "backends/cpu/blocking.h"

#include "backends/cpu/work.h"

namespace litho::cpu {

Blocking::Blocking(const Work& work, const ThreadPool& threads) : work_(work) {
  // Reading the weights costs about as much as a few rows do.
  const double cycles = static_cast<double>(work.repeats) * static_cast<double>(work.rows + 3) * work.cycles_per_row;
  const Size useful = useful_threads(threads, cycles);
  const Size shares = ceil_div(useful, std::max<Size>(work.repeats, 1));
  parallel_ = useful > 1;

  const Size steps = ceil_div(work.rows, work.row_step);
  const Size column_shares = work.weights_are_larger ? shares : ceil_div(shares, std::max<Size>(steps, 1));
  column_blocks_ = std::min(column_shares, ceil_div(work.columns, microkernels().panel_columns));
  const Size wanted = ceil_div(steps, ceil_div(work.most_rows + 2, work.row_step));
  row_blocks_ = std::min(steps, round_up(wanted, ceil_div(shares, std::max<Size>(column_blocks_, 1))));
}

Blocking::Block Blocking::operator[](Size index) const {
  if (count() == 1) {
    return {0, work_.rows, 0, work_.columns};
  }
  const auto edge = [](Size block, Size blocks, Size size, Size step) {
    return std::min(size, ceil_div(size, step) * block / blocks * step);
  };
  const Size row_block = index % row_blocks_;
  const Size column_block = index / row_blocks_;
  const Size first_row = edge(row_block, row_blocks_, work_.rows, work_.row_step);
  const Size first_column = edge(column_block, column_blocks_, work_.columns, microkernels().panel_columns);
  return {first_row, edge(row_block + 1, row_blocks_, work_.rows, work_.row_step) - first_row, first_column,
          edge(column_block + 1, column_blocks_, work_.columns, microkernels().panel_columns) - first_column};
}

Size Blocking::largest_rows() const {
  const Size steps = ceil_div(work_.rows, work_.row_step);
  return std::min(work_.rows, ceil_div(steps, std::max<Size>(row_blocks_, 1)) * work_.row_step);
}

void Blocking::run(ThreadPool& threads, Size count, ThreadPool::Task task) const {
  if (parallel_) {
    threads.parallel_for(count, task);
    return;
  }
  for (Size index = 0; index < count; ++index) {
    task(index, 0);
  }
}

}  // namespace litho::cpu
