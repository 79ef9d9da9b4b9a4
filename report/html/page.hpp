#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/formats/json_writer.hpp"
#include "report/html/pages.hpp"

namespace portent {

/// What tells one page from another. Files are named as in report/assets.
struct PageContent {
  std::string_view kind;  ///< "prediction", above the headline.
  std::string headline;
  std::string lead;
  std::string_view body_file;
  std::vector<std::string_view> script_files;
  std::string data_json;  ///< For the scripts; types.d.ts describes it.
};

/// The cell's text, with the micro sign that the charts use.
std::string page_text(const Cell& cell);
/// The same for a headline, in which a figure stays on one line with its unit.
std::string unbroken_text(const Cell& cell);
/// One object with the columns that people see, as PlainTable in types.d.ts.
void write_page_table(JsonWriter& json, const TitledTable& titled);

/// One HTML file with its styles, scripts and data inside.
std::string html_page(const PageContent& content, const PageOrigin& origin);

}  // namespace portent
