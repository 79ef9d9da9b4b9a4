#pragma once

#include "api/requests.hpp"

namespace portent {

/// The prediction's notes and warnings. A warning that several devices share comes once.
void tell_caveats(const Prediction& prediction, const studies::Listener& listener);

}  // namespace portent
