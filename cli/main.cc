#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>

#include "arguments.h"
#include "commands/bench.h"
#include "commands/check.h"
#include "commands/compile.h"
#include "commands/diff.h"
#include "commands/inspect.h"
#include "commands/run.h"
#include "commands/targets.h"
#include "fail.h"
#include "terminal.h"

namespace litho::cli {
namespace {

constexpr const char* kNoMemory = "there is not enough memory for this model and its inputs";

/// An allocation can fail where nothing may throw: nlohmann's JSON values allocate as they are destroyed.
void exit_on_failed_allocation() {
  static const std::terminate_handler kUsual = std::set_terminate([] {
    try {
      if (const std::exception_ptr thrown = std::current_exception()) {
        std::rethrow_exception(thrown);
      }
    } catch (const std::bad_alloc&) {
      std::fprintf(stderr, "error: %s\n", kNoMemory);
      std::_Exit(static_cast<int>(ExitStatus::BadInput));
    } catch (...) {  // NOLINT(bugprone-empty-catch): the usual handler reports it.
    }
    kUsual();
  });
}

ExitStatus run_command_line(int argc, const char* const* argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is then an error like a full disk.
  std::signal(SIGCHLD, SIG_DFL);  // If the parent ignores it, how a compiler ended could not be learnt.
  exit_on_failed_allocation();
  try {
    ExitStatus status = ExitStatus::Done;
    if (const auto command = parse_arguments(argc, argv)) {
      status = std::visit([](const auto& options) { return execute(options); }, *command);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      fail("cannot write to standard output: {}", std::strerror(errno));
    }
    return status;
  } catch (const UnsupportedError& error) {
    print_error(error.what());
    return ExitStatus::AnswerIsNo;
  } catch (const BudgetError& error) {
    print_error(error.what());
    return ExitStatus::AnswerIsNo;
  } catch (const std::bad_alloc&) {
    print_error(kNoMemory);
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitStatus::BadInput;
}

}  // namespace
}  // namespace litho::cli

int main(int argc, char** argv) { return static_cast<int>(litho::cli::run_command_line(argc, argv)); }
