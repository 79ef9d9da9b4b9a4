#include "microbench/benchmarks/suite.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace portent::microbench {
namespace {

void attempt(Session& session, const Benchmark& benchmark) {
  try {
    session.gpu.start_afresh();
    benchmark.run(session);
  } catch (const NotApplicable& reason) {
    session.report.omissions.push_back({benchmark.name, reason.what()});
  } catch (const std::exception& failure) {
    session.report.omissions.push_back({benchmark.name, failure.what(), true});
  }
}

void show_news(std::ostream& progress, const Report& report, std::size_t old_results, std::size_t old_omissions) {
  for (std::size_t i = old_results; i < report.results.size(); ++i) {
    progress << "    " << report.results[i].name << " = " << report.results[i].value;
    for (const std::string& flag : flags_of(report.results[i])) progress << " [" << flag << ']';
    progress << '\n';
  }
  for (std::size_t i = old_omissions; i < report.omissions.size(); ++i) {
    const Omission& omission = report.omissions[i];
    progress << "    " << omission.benchmark << (omission.is_failure ? " failed: " : " skipped: ") << omission.reason
             << '\n';
  }
}

}  // namespace

std::vector<Benchmark> all_benchmarks() {
  std::vector<Benchmark> all;
  for (const auto& group :
       {system_benchmarks(), throughput_benchmarks(), latency_benchmarks(), bandwidth_benchmarks()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

bool run_benchmarks(Session& session, const std::vector<Benchmark>& benchmarks, double budget_s, std::ostream& progress,
                    const std::function<void()>& save) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(budget_s);
  Report& report = session.report;
  std::size_t number = 0;
  for (const Benchmark& benchmark : benchmarks) {
    progress << '[' << ++number << '/' << benchmarks.size() << "] " << benchmark.name << '\n' << std::flush;
    const std::size_t old_results = report.results.size();
    const std::size_t old_omissions = report.omissions.size();
    if (std::chrono::steady_clock::now() < deadline) {
      attempt(session, benchmark);
    } else {
      report.omissions.push_back({benchmark.name, "the time ran out; name this benchmark to run it alone", true});
    }
    show_news(progress, report, old_results, old_omissions);
    save();
  }
  return std::none_of(report.omissions.begin(), report.omissions.end(),
                      [](const Omission& omission) { return omission.is_failure; });
}

}  // namespace portent::microbench
