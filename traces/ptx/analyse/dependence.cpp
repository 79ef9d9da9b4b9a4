#include "traces/ptx/analyse/dependence.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <optional>
#include <span>
#include <unordered_map>

namespace portent::ptx {
namespace {

using DependenceGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

bool is_global_load(const Instruction& instruction) {
  if (instruction.name == "cp") return instruction.has("global");
  return (instruction.is({"ld", "ldu", "atom", "tex", "tld4", "suld"}) || instruction.has("load")) &&
         instruction.reaches_global();
}

/// An edge leads from an instruction to one that it must wait for: the writer of an input or, for a load, the last
/// store that it might alias. Read-only loads (.nc) alias none.
DependenceGraph graph_of(std::span<const Instruction> code) {
  DependenceGraph graph(code.size());
  std::unordered_map<Slot, std::size_t> writers;
  std::optional<std::size_t> last_store;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const auto depend_on = [&](Slot slot) {
      if (const auto writer = writers.find(slot); writer != writers.end()) boost::add_edge(i, writer->second, graph);
    };
    std::ranges::for_each(code[i].in, depend_on);
    depend_on(code[i].guard);
    if (last_store && is_global_load(code[i]) && !code[i].has("nc")) boost::add_edge(i, *last_store, graph);
    if (code[i].name == "st" && code[i].reaches_global()) last_store = i;
    for (const Slot slot : code[i].out) writers[slot] = i;
  }
  return graph;
}

struct Chains {
  double total = 0;
  double longest = 0;

  double parallelism() const { return longest > 0 ? total / longest : 1; }
};

/// Program order is a topological order of the graph, so one pass finds the longest path.
template <class Weight>
void add_chain(const DependenceGraph& graph, double runs, Weight weight_of, Chains& chains) {
  std::vector<double> depth(boost::num_vertices(graph));
  for (std::size_t i = 0; i < depth.size(); ++i) {
    for (const std::size_t earlier : boost::make_iterator_range(boost::adjacent_vertices(i, graph))) {
      depth[i] = std::max(depth[i], depth[earlier]);
    }
    depth[i] += weight_of(i);
    chains.total += runs * weight_of(i);
  }
  chains.longest += runs * std::ranges::max(depth);
}

}  // namespace

Parallelism parallelism_of(const Program& program, const std::vector<Mix>& mixes, const Counts& counts) {
  Chains instructions;
  Chains loads;
  for (const Routine& routine : program.routines) {
    std::size_t begin = 0;
    for (std::size_t end = 1; end <= routine.code.size(); ++end) {
      // The assembler schedules across a branch that it has turned into a predicate.
      const Instruction& last = routine.code[end - 1];
      const bool is_straight = last.flow == Flow::next || last.flow == Flow::warp_sync || mixes[last.id].total() == 0;
      if (is_straight && end < routine.code.size() && routine.code[end].order_from_loop == routine.code[end].order)
        continue;
      const std::span<const Instruction> code = std::span(routine.code).subspan(begin, end - begin);
      begin = end;
      const double runs = counts.runs[last.id].warps;
      if (runs == 0) continue;
      const DependenceGraph graph = graph_of(code);
      add_chain(graph, runs, [&](std::size_t i) { return mixes[code[i].id].total(); }, instructions);
      add_chain(graph, runs, [&](std::size_t i) { return is_global_load(code[i]) ? 1.0 : 0.0; }, loads);
    }
  }
  return {instructions.parallelism(), loads.parallelism()};
}

}  // namespace portent::ptx
