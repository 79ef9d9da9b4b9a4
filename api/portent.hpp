#pragma once

/// Portent as a library: import a profile, choose GPUs, predict. docs/library.md says what is stable.
///
///     const portent::Catalog& catalog = portent::builtin_catalog();
///     const portent::Trace trace = portent::import_trace({"profile.ncu-rep"});
///     const portent::Prediction result = portent::predict(trace, catalog, portent::select_devices(catalog, {"mi3*"}));
///
/// The commands are functions too:
///
///     const auto ported = portent::studies::port({.inputs = {"profile.ncu-rep"}}, {.to = "mi300x"});
///     std::cout << portent::studies::render(ported, portent::Format::table);

#include "api/prepare.hpp"
#include "api/studies.hpp"
#include "api/version.hpp"
#include "api/views.hpp"
#include "base/error.hpp"
#include "devices/catalog.hpp"
#include "traces/file/trace_file.hpp"
#include "traces/import/import.hpp"
