#include "sim/replay/replayer.hpp"

namespace portent {
namespace {

Estimate estimate_by_replay(const Question& question, Explanation* explanation) {
  return Replayer(question.kernel, question.reference, question.constants, question.changed)
      .on(question.target, explanation);
}

}  // namespace

Model replay_model() {
  return {"replay", "Explains the measured time on the reference, then carries each part over", estimate_by_replay};
}

}  // namespace portent
