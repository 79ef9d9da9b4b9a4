#pragma once

#include "api/studies.hpp"
#include "report/table.hpp"

// A study's result, as its command prints it.

namespace portent::studies {

std::string render(const Shown& shown, Format format, const TextStyle& style = {});
std::string render(const Predicted& predicted, Format format, const TextStyle& style = {});
std::string render(const procurement::Comparison& comparison, Format format, const TextStyle& style = {});
std::string render(const Ported& ported, Format format, const TextStyle& style = {});
std::string render(const Advised& advised, Format format, const TextStyle& style = {});
/// The answers. CSV holds one table: the sensitivities if they were asked for.
std::string render(const Swept& swept, Format format, const TextStyle& style = {});

/// Piece by piece, since a prediction's text can be very long.
void write(const Predicted& predicted, Format format, const TextStyle& style,
           const std::function<void(std::string_view)>& sink);

}  // namespace portent::studies
