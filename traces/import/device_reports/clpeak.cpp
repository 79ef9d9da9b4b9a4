#include <algorithm>
#include <array>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "traces/import/device_reports/tool_output.hpp"

namespace portent {
namespace {

using XmlTree = boost::property_tree::ptree;

struct ClpeakTest {
  std::string_view title;  ///< In the log, without its unit.
  std::string_view tag;    ///< In XML.
  std::string_view key;
};

constexpr auto clpeak_tests = std::to_array<ClpeakTest>({
    {"Global memory bandwidth", "global_memory_bandwidth", "dram_gbs"},
    {"Local memory bandwidth", "local_memory_bandwidth", "shared_gbs"},
    {"Single-precision compute", "single_precision_compute", "fp32_gflops"},
    {"Half-precision compute", "half_precision_compute", "fp16_gflops"},
    {"Double-precision compute", "double_precision_compute", "fp64_gflops"},
    {"Integer compute", "integer_compute", "int_mad_giops"},
    {"Transfer bandwidth", "transfer_bandwidth", "host_link_gbs"},
    {"Kernel launch latency", "kernel_launch_latency", "launch_latency_us"},
    {"", "wmma_fp16", "matrix_fp16_gflops"},
    {"", "wmma_bf16", "matrix_bf16_gflops"},
    {"", "wmma_tf32", "matrix_tf32_gflops"},
});

/// Only copies from pinned memory show the link: the other transfers time the host's memcpy, or nothing.
void keep_clpeak_result(DeviceReport& report, std::string_view key, const ToolLine& result, double factor) {
  if (key.empty() || (key == "host_link_gbs" && !contains_ignoring_case(result.key, "pinned"))) return;
  // A test that was skipped says so in words.
  if (result.value.find_first_of("-0123456789") != 0) return;
  keep_best(report, key, result.number() * factor, "clpeak", result.where);
}

void read_clpeak_property(DeviceClues& gpu, const ToolLine& line) {
  if (line.is("Compute units") || line.is("SMs")) gpu.sms = line.number();
  if (line.is("Clock frequency")) gpu.max_core_mhz = line.megahertz();
  if (line.is("VRAM")) gpu.memory_gib = line.number() / kibi;
  if (line.is("Arch")) gpu.architecture = line.value;
}

/// clpeak runs on every device of a machine.
void keep_clpeak_gpus(std::vector<DeviceReport>& reports) {
  std::erase_if(reports, [](const DeviceReport& report) {
    const auto named = [&report](std::string_view word) { return contains_ignoring_case(report.clues.name, word); };
    constexpr std::array<std::string_view, 8> others{"Intel",   "Apple",    "CPU",  "Processor",
                                                     "pthread", "llvmpipe", "Mali", "Adreno"};
    return report.descriptor.statements.empty() || std::ranges::any_of(others, named);
  });
}

std::string xml_attribute(const XmlTree& element, const std::string& name) {
  return element.get("<xmlattr>." + name, "");
}

/// Libraries' GEMM rates. FP16 and FP8 are left out, as clpeak accumulates them in FP16.
std::string gemm_key_of(const std::string& test, const std::string& metric) {
  const bool is_kept = metric == "fp64" || metric == "fp32" || metric == "tf32" || metric == "bf16" || metric == "int8";
  return is_kept && contains_ignoring_case(test, "blas") ? "gemm_" + metric + "_gflops" : "";
}

void read_clpeak_test(DeviceReport& report, const std::string& tag, const XmlTree& test) {
  const auto known = std::ranges::find(clpeak_tests, tag, &ClpeakTest::tag);
  const double factor = to_lower(xml_attribute(test, "unit")).starts_with('t') ? 1e3 : 1;
  const auto keep = [&](const std::string& metric, const std::string& value) {
    const std::string key = known != clpeak_tests.end() ? std::string(known->key) : gemm_key_of(tag, metric);
    keep_clpeak_result(report, key, {metric, trim(value), report.descriptor.where}, factor);
  };
  keep(tag, test.data());
  for (const auto& [element, metric] : test) {
    if (element != "<xmlattr>") keep(element == "metric" ? xml_attribute(metric, "name") : element, metric.data());
  }
}

/// Version 2 has run/category/test/metric; version 1 has platform/device/TEST/METRIC.
void read_clpeak_device(DeviceReport& report, const XmlTree& device) {
  for (const auto& [element, child] : device) {
    if (element == "prop") {
      read_clpeak_property(report.clues,
                           {xml_attribute(child, "name"), xml_attribute(child, "value"), report.descriptor.where});
    } else if (element == "category") {
      read_clpeak_device(report, child);
    } else if (element != "<xmlattr>") {
      read_clpeak_test(report, element == "test" ? xml_attribute(child, "name") : element, child);
    }
  }
}

XmlTree parse_clpeak_xml(const ToolOutput& output) {
  // The parser recurses once for each level.
  std::size_t depth = 0;
  for (const std::string_view tag : split(output.text, '<')) {
    if (tag.starts_with('/')) depth -= std::min<std::size_t>(depth, 1);
    if (!tag.starts_with('/') && tag.find("/>") == std::string_view::npos && ++depth > limits::nesting) {
      throw Error({output.file}, "the XML is nested too deeply to be clpeak's",
                  "check that this is the file that you meant");
    }
  }
  try {
    std::istringstream text(output.text);
    XmlTree tree;
    boost::property_tree::read_xml(text, tree, boost::property_tree::xml_parser::no_comments);
    return tree;
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw Error({output.file, error.line()}, "broken XML: " + error.message(), "save all of clpeak's output");
  }
}

}  // namespace

std::vector<DeviceReport> read_clpeak_log(const ToolOutput& output) {
  std::vector<DeviceReport> reports;
  std::string_view key;
  double factor = 1;
  for (const ToolLine& line : lines_of(output)) {
    if (line.is("Device")) reports.push_back(benchmark_report(line.value, line.where));
    if (line.is("Device") || line.is("Platform")) key = {};
    if (reports.empty()) continue;
    if (line.is("Kernel launch latency") && !line.value.empty()) {
      key = {};
      keep_clpeak_result(reports.back(), "launch_latency_us", line, 1);
    } else if (line.value.empty()) {
      const std::string_view title = trim(line.key.substr(0, line.key.find('(')));
      const auto test = std::ranges::find_if(
          clpeak_tests, [title](const ClpeakTest& known) { return equals_ignoring_case(known.title, title); });
      key = test != clpeak_tests.end() && !title.empty() ? test->key : "";
      factor = contains_ignoring_case(line.key, "(TFLOPS)") ? 1e3 : 1;
    } else {
      read_clpeak_property(reports.back().clues, line);
      keep_clpeak_result(reports.back(), key, line, factor);
    }
  }
  keep_clpeak_gpus(reports);
  return reports;
}

std::vector<DeviceReport> read_clpeak_xml(const ToolOutput& output) {
  const XmlTree tree = parse_clpeak_xml(output);
  const auto root = tree.get_child_optional("clpeak");
  if (!root) return {};
  std::vector<DeviceReport> reports;
  // A GPU appears once for each API. The vendor's own comes first and speaks for it.
  const auto add = [&](const std::string& name, const XmlTree& device) {
    if (std::ranges::any_of(reports, [&name](const DeviceReport& report) { return report.clues.name == name; })) return;
    read_clpeak_device(reports.emplace_back(benchmark_report(name, {output.file})), device);
  };
  for (const auto& [element, child] : *root) {
    if (element == "run") add(xml_attribute(child, "device"), child);
    if (element != "platform") continue;
    for (const auto& [inner, device] : child) {
      if (inner == "device") add(xml_attribute(device, "name"), device);
    }
  }
  keep_clpeak_gpus(reports);
  return reports;
}

}  // namespace portent
