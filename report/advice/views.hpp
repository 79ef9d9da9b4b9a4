#pragma once

#include <string>

#include "base/formats/json_writer.hpp"
#include "report/table.hpp"
#include "sim/advice/port/port.hpp"

namespace portent::advice {

std::string advice_text(const Trace& trace, const Advice& advice, const TextStyle& style);
/// A row for each step; a kernel without one has a row with an empty step.
std::string advice_csv(const Trace& trace, const Advice& advice);
/// One object, as schemas/advise.schema.json describes it.
void write_advice(JsonWriter& json, const Trace& trace, const Advice& advice);

/// The table of kernels lists the `top` that change most.
std::string port_text(const Trace& trace, const PortStudy& study, std::size_t top, const TextStyle& style);
/// A row for each kernel.
std::string port_csv(const Trace& trace, const PortStudy& study);
/// One object, as schemas/port.schema.json describes it.
void write_port(JsonWriter& json, const Trace& trace, const PortStudy& study);
std::string port_verdict(const PortStudy& study);

/// Why a chain has no step; empty if it has one.
std::string_view no_step_sentence(const Kernel& profiled, const Chain& chain);
/// "1.42x (1.28x to 1.50x)".
std::string speedup_text(const Range& speedup);
/// Printable, and broken into indented lines that fit a terminal.
std::string indented_paragraph(std::string_view text, std::size_t indent);
/// The label in a table and the id in CSV.
Cell bound_cell(std::optional<Resource> bound);
/// The ids of the chain's steps.
std::vector<std::string> step_ids(const Chain& chain);

}  // namespace portent::advice
