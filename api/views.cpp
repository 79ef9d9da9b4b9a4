#include "api/views.hpp"

#include "report/advice/views.hpp"
#include "report/compare/comparison_view.hpp"
#include "report/predict/prediction_view.hpp"
#include "report/show/trace_view.hpp"
#include "report/sweep/sweep_view.hpp"

namespace portent::studies {

std::string render(const Shown& shown, Format format, const TextStyle& style) {
  return render_trace(*shown.trace, shown.gpu, format, style);
}

void write(const Predicted& predicted, Format format, const TextStyle& style, const TextSink& sink) {
  const PredictRequest& request = predicted.request;
  PredictionView view{.kernels = request.lists_kernels(), .style = style, .kernel_source = predicted.kernel_source};
  if (request.top) view.top = static_cast<std::size_t>(*request.top);
  if (format == Format::json) {
    write_prediction_json(*predicted.trace, predicted.prediction, sink, view.kernel_source);
  } else if (format == Format::csv) {
    write_prediction_csv(*predicted.trace, predicted.prediction, view, sink);
  } else {
    write_prediction_text(*predicted.trace, predicted.prediction, view, sink);
  }
}

std::string render(const Predicted& predicted, Format format, const TextStyle& style) {
  std::string text;
  write(predicted, format, style, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string render(const procurement::Comparison& comparison, Format format, const TextStyle& style) {
  return procurement::render_comparison(comparison, format, style);
}

std::string render(const Ported& ported, Format format, const TextStyle& style) {
  if (format == Format::table) return advice::port_text(*ported.trace, ported.study, ported.top, style);
  if (format == Format::csv) return advice::port_csv(*ported.trace, ported.study);
  JsonWriter json;
  advice::write_port(json, *ported.trace, ported.study);
  return json.take();
}

std::string render(const Advised& advised, Format format, const TextStyle& style) {
  if (format == Format::table) return advice::advice_text(*advised.trace, advised.advice, style);
  if (format == Format::csv) return advice::advice_csv(*advised.trace, advised.advice);
  JsonWriter json;
  advice::write_advice(json, *advised.trace, advised.advice);
  return json.take();
}

std::string render(const Swept& swept, Format format, const TextStyle& style) {
  using sweep::SweepFormat;
  const SweepFormat same = format == Format::table ? SweepFormat::table
                           : format == Format::csv ? SweepFormat::csv
                                                   : SweepFormat::json;
  return sweep::render_sweep_answers(swept.sweep->outline, swept.result, same, style);
}

}  // namespace portent::studies
