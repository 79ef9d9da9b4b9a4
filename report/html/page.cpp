#include "report/html/page.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "base/io/embedded.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

std::string_view asset(std::string_view name) { return embedded_text(fmt::format("report/assets/{}", name)); }

std::string with_replacements(std::string_view text, const std::map<char, std::string_view>& replacements) {
  std::string result;
  result.reserve(text.size());
  for (const char letter : text) {
    if (const auto found = replacements.find(letter); found != replacements.end()) {
      result += found->second;
    } else {
      result += letter;
    }
  }
  return result;
}

std::string html_text(std::string_view text) {
  return with_replacements(text, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}});
}

/// In JSON an angle bracket can only stand in a string. Escaped, no name can close the script element.
std::string script_safe_json(std::string_view json) {
  return with_replacements(json, {{'<', "\\u003c"}, {'>', "\\u003e"}});
}

std::string script_elements(const std::vector<std::string_view>& own_files) {
  std::vector<std::string_view> files{"vendor/d3.min.js", "vendor/plot.umd.min.js", "widgets.js", "charts.js"};
  files.insert(files.end(), own_files.begin(), own_files.end());
  std::string elements;
  for (const std::string_view file : files) elements += fmt::format("<script>\n{}</script>\n", asset(file));
  return elements;
}

/// Replaces each {{name}} in one pass, so that a value is never searched for further names.
std::string filled_template(std::string_view text, const std::map<std::string_view, std::string>& values) {
  std::string result;
  for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
    const std::size_t close = text.find("}}", open);
    result.append(text.substr(0, open)).append(values.at(text.substr(open + 2, close - open - 2)));
    text.remove_prefix(close + 2);
  }
  return result.append(text);
}

void write_page_cell(JsonWriter& json, const Cell& cell) {
  json.begin_object().field("text", page_text(cell));
  if (cell.is_numeric) json.field("value", cell.number);
  json.end_object();
}

}  // namespace

std::string page_text(const Cell& cell) {
  return cell.is_numeric ? boost::replace_all_copy(boost::replace_all_copy(cell.text, " us", " µs"), " uJ", " µJ")
                         : cell.text;
}

std::string unbroken_text(const Cell& cell) { return boost::replace_all_copy(page_text(cell), " ", "\u00a0"); }

void write_page_table(JsonWriter& json, const TitledTable& titled) {
  std::vector<std::size_t> shown;
  json.begin_object().field("title", titled.title).key("columns").begin_array();
  for (std::size_t i = 0; i < titled.table.columns.size(); ++i) {
    if (titled.table.columns[i].title.empty()) continue;
    json.value(titled.table.columns[i].title);
    shown.push_back(i);
  }
  json.end_array().key("rows").begin_array();
  for (const std::vector<Cell>& row : titled.table.rows) {
    json.begin_array();
    for (const std::size_t i : shown) write_page_cell(json, i < row.size() ? row[i] : Cell{});
    json.end_array();
  }
  json.end_array().end_object();
}

std::string html_page(const PageContent& content, const PageOrigin& origin) {
  const std::string licences =
      fmt::format("Observable Plot\n\n{}\nD3\n\n{}", asset("vendor/plot.LICENSE"), asset("vendor/d3.LICENSE"));
  return filled_template(asset("page.html"), {{"kind", html_text(content.kind)},
                                              {"headline", html_text(printable(content.headline))},
                                              {"lead", html_text(printable(content.lead))},
                                              {"command", html_text(printable(origin.command))},
                                              {"version", html_text(origin.version)},
                                              {"licences", html_text(licences)},
                                              {"style", std::string(asset("page.css"))},
                                              {"body", std::string(asset(content.body_file))},
                                              {"data", script_safe_json(content.data_json)},
                                              {"scripts", script_elements(content.script_files)}});
}

}  // namespace portent
