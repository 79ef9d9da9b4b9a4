#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "base/error.hpp"
#include "base/io/unfinished_file.hpp"
#include "cli/parsing/parser.hpp"
#include "cli/support/terminal.hpp"

int main(int argc, char** argv) {
  // A reader that leaves early (`| head`) ends the program quietly, even under a parent that ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  // Past `ulimit -f` a write then fails as on a full disk, with a message.
  std::signal(SIGXFSZ, SIG_IGN);
  portent::remove_unfinished_files_on_signals();
#ifdef M_TOP_PAD
  // glibc would hand each freed buffer back to the system, and fault its pages in again for the next.
  mallopt(M_TOP_PAD, 8 << 20);
#endif
  try {
    return portent::run_command_line({argv + std::min(argc, 1), argv + argc});
  } catch (const portent::UsageError& error) {
    portent::print_error(error.what());
    return 2;
  } catch (const portent::Error& error) {
    portent::print_error(error.what());
  } catch (const std::bad_alloc&) {
    portent::print_error("out of memory; try fewer devices or a shorter profile");
  } catch (const std::exception& error) {
    portent::print_error(std::string("unexpected failure: ") + error.what());
  }
  return 1;
}
