#pragma once

#include <fmt/format.h>

#include <chrono>
#include <string>

#include "base/io/messages.hpp"
#include "emulate/gpu/journal_writer.hpp"

namespace portent::emulation {

/// The time that is left for computing results.
class Budget {
 public:
  using Clock = std::chrono::steady_clock;

  Budget(double seconds, JournalWriter& journal) : total_s_(seconds), journal_(journal) {}

  bool is_spent() const { return used_s_ >= total_s_; }
  bool has_been_exceeded() const { return has_been_exceeded_; }
  Clock::time_point deadline() const {
    return Clock::now() +
           std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(total_s_ - used_s_));
  }
  void charge_since(Clock::time_point start) {
    used_s_ += std::chrono::duration<double>(Clock::now() - start).count();
    show(Clock::now());
  }
  /// While work that began at `start` goes on.
  void show(Clock::time_point start) const {
    const double running_s = std::chrono::duration<double>(Clock::now() - start).count();
    show_progress("emulating; of the budget", total_s_ > 0 ? (used_s_ + running_s) / total_s_ : 1);
  }

  /// Says so the first time.
  void exceed(const std::string& work) {
    if (std::exchange(has_been_exceeded_, true)) return;
    journal_.warn_once(fmt::format(
        "{} does not fit the budget of {} s, so the program's results are wrong from here on: launches that do not fit "
        "are only sampled, and those that their results steer get wider intervals; raise --budget, or give the program "
        "less work",
        work, total_s_));
  }

 private:
  double total_s_;
  double used_s_ = 0;
  bool has_been_exceeded_ = false;
  JournalWriter& journal_;
};

}  // namespace portent::emulation
