#include "api/studies.hpp"
#include "api/support/buying.hpp"
#include "api/support/caveats.hpp"
#include "api/support/inputs.hpp"
#include "api/support/study_asked.hpp"
#include "api/version.hpp"
#include "base/error.hpp"
#include "report/compare/comparison_view.hpp"
#include "report/html/report.hpp"

namespace portent::studies {
namespace {

std::string page_of_study(const Inputs& inputs, const ReportRequest& request, const PageOrigin& origin,
                          const Listener& listener) {
  if (inputs.inputs.size() > 1 || !inputs.also.empty() || !inputs.reference.empty())
    throw UsageError("a study stands beside other inputs, --also or --reference", "give those in the study");
  const CompareRequest same{
      .model = request.model, .assumed = request.assumed, .is_gpu_time = request.is_gpu_time, .buying = request.buying};
  return comparison_page(compare(inputs, same, listener), origin);
}

std::string page_of_profile(const Inputs& inputs, const ReportRequest& request, const PageOrigin& origin,
                            const Listener& listener) {
  ReportOptions options{.model = request.model,
                        .suppositions = suppositions_of(request.assumed),
                        .assumptions = assumptions_of(request.buying)};
  const Catalog catalog = catalog_of(inputs);
  options.prices = prices_at(request.buying.prices, catalog);
  const std::vector<Device> targets = compared_devices(catalog, inputs.devices, options.prices);
  const LoadedRun loaded(inputs, catalog, listener, request.is_gpu_time);
  const Report made = report_of(loaded.run, catalog, targets, options);
  tell_caveats(made.prediction, listener);
  return report_page(made, origin);
}

}  // namespace

std::string report(const Inputs& inputs, const ReportRequest& request, const Listener& listener) {
  require_inputs(inputs);
  const PageOrigin origin{request.command, std::string(program_version())};
  return names_study(inputs, inputs.inputs.front()) ? page_of_study(inputs, request, origin, listener)
                                                    : page_of_profile(inputs, request, origin, listener);
}

}  // namespace portent::studies
