#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "traces/import/ncu/pages.hpp"
#include "traces/import/preamble.hpp"
#include "traces/import/reader.hpp"

namespace portent {
namespace {

bool has_ncu_page(std::string_view text) {
  return has_ncu_details_csv(text) || has_ncu_raw_csv(text) || has_ncu_text(text);
}

/// The source page lists instructions or lines, as CSV or as text.
bool has_source_page(std::string_view text) {
  if (text.find("Source") == std::string_view::npos) return false;
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    if (line.find("Source") == std::string_view::npos) return false;
    const std::string letters = lower_case_letters(line);
    return letters.starts_with("addresssource") || letters.starts_with("linenosource");
  });
}

bool has_any_page(std::string_view text) { return has_ncu_page(text) || has_source_page(text); }

int recognise_ncu_output(std::string_view head) {
  if (has_any_page(head)) return 2;
  return head.find("==PROF==") != std::string_view::npos || head.find("==ERROR==") != std::string_view::npos ? 1 : 0;
}

Trace read_ncu_output(Source& source) {
  const std::string_view ahead = skip_preamble(source, has_any_page, "ncu");
  if (has_ncu_details_csv(ahead)) return read_ncu_details_csv(source);
  if (has_ncu_raw_csv(ahead)) return read_ncu_raw_csv(source);
  if (has_ncu_text(ahead)) return read_ncu_text(source);
  throw Error({source.name()}, "this is ncu's source page, which lists instructions and not launches",
              "give the report itself, or export it with `ncu --import REPORT --csv --page raw`");
}

}  // namespace

Reader ncu_output_reader() { return {"Nsight Compute CSV or text", recognise_ncu_output, read_ncu_output}; }

}  // namespace portent
