#pragma once

#include "api/requests.hpp"
#include "sim/compare/study.hpp"

namespace portent {

inline const std::vector<std::string> comparison_rankings{"time", "energy", "cost", "throughput"};

bool names_study(const studies::Inputs& inputs, const std::string& input);

/// The study file among the inputs, or else an application for each of them. The request outranks a file.
procurement::Study study_asked(const studies::Inputs& inputs, const studies::CompareRequest& request);

}  // namespace portent
