#pragma once

#include "api/requests.hpp"
#include "sim/sweep/sweep.hpp"

// The steps of studies::sweep(), for the command, which also streams rows and runs shards.

namespace portent {

inline const std::vector<std::string> sweep_rankings{"time", "energy", "cost"};

/// Throws UsageError.
sweep::SweepQuestion question_of(const studies::SweepRequest& request);
/// For all variants, telling the listener of the progress.
sweep::SweepRun sweep_run_of(std::optional<std::int64_t> threads, const studies::Listener& listener);

/// The sweep owns the traces that its runs refer to. All that can be refused is checked before they are read.
std::shared_ptr<sweep::Sweep> sweep_asked(const studies::Inputs& inputs, const studies::SweepRequest& request,
                                          const sweep::SweepQuestion& question, const studies::Listener& listener);

/// Warns of failed variants. Throws Error if none could be evaluated.
void tell_failures(const sweep::SweepOutline& outline, const sweep::SweepResult& result,
                   const studies::Listener& listener);

}  // namespace portent
