#pragma once

#include "backends/cpu/microkernels.h"
#include "base/thread_pool.h"

namespace litho::cpu {

/// Cuts a product into blocks that fit in the cache, and that keep the threads busy.
class Blocking {
 public:
  struct Work {
    Size rows;
    Size row_step;   ///< Blocks begin at its multiples.
    Size most_rows;  ///< In a block, give or take a step.
    Size columns;
    double cycles_per_row;
    /// Threads split whichever operand is larger, and each reads all of the other.
    bool weights_are_larger;
    Size repeats = 1;  ///< How many like products run together.
  };

  Blocking() = default;
  Blocking(const Work& work, const ThreadPool& threads);

  struct Block {
    Size first_row;
    Size rows;
    Size first_column;
    Size columns;
  };
  Size count() const { return row_blocks_ * column_blocks_; }
  Block operator[](Size index) const;
  Size largest_rows() const;

  /// Calls `task(index, thread)` for each index below `count`, on as many threads as the work is worth.
  void run(ThreadPool& threads, Size count, ThreadPool::Task task) const;

 private:
  Work work_ = {};
  Size row_blocks_ = 0;
  Size column_blocks_ = 0;
  bool parallel_ = false;
};

}  // namespace litho::cpu
