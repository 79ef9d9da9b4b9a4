#pragma once

#include <string>
#include <string_view>
#include <vector>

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

/// One HTML file with its styles, scripts and data inside.
std::string html_page(const PageContent& content, const PageOrigin& origin);

}  // namespace portent
