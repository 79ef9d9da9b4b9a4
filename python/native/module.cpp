// portent._native: the studies of api/, with no logic of their own. python/portent/_native.pyi declares the same.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "api/portent.hpp"
#include "api/support/inputs.hpp"
#include "base/io/output_file.hpp"
#include "base/text.hpp"
#include "report/show/device_view.hpp"

namespace portent::studies {
namespace {

namespace py = pybind11;
using namespace py::literals;

using Words = std::vector<std::string>;
using Numbers = std::vector<double>;
using Count = std::optional<std::int64_t>;
using Unlocked = py::call_guard<py::gil_scoped_release>;

/// Gathers the notes of one call, and lets another thread stop it.
class Watch {
 public:
  using Line = std::pair<bool, std::string>;  ///< Whether it is a warning, and its text.

  Listener listener() {
    return {[this](std::string_view text) { add(false, text); }, [this](std::string_view text) { add(true, text); },
            [this](std::string_view, double) { check(); }};
  }

  void stop() { is_stopped_ = true; }
  void check() const {
    if (is_stopped_) throw Stopped();
  }

  std::vector<Line> lines() {
    const std::scoped_lock lock(mutex_);
    return lines_;
  }

 private:
  /// No Error, which a study might catch and pass over.
  struct Stopped : std::exception {};

  void add(bool is_warning, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    lines_.emplace_back(is_warning, printable(text));
  }

  std::atomic<bool> is_stopped_ = false;
  std::mutex mutex_;
  std::vector<Line> lines_;
};

/// Any result, for printing.
struct View {
  std::function<std::string(Format, const Watch&)> text;
};

template <class Result>
View view_of(Result result) {
  return {[result = std::move(result)](Format format, const Watch&) { return render(result, format); }};
}

View view_of(Predicted result) {
  return {[result = std::move(result)](Format format, const Watch& watch) {
    std::string text;
    write(result, format, {}, [&](std::string_view piece) {
      watch.check();
      text += piece;
    });
    return text;
  }};
}

Buying buying_of(std::string prices, std::string vendor, const std::map<std::string, double>& figures) {
  Buying buying{.prices = std::move(prices), .vendor = std::move(vendor)};
  const auto fields = procurement::assumption_fields();
  Words keys;
  for (const procurement::AssumptionField& field : fields) keys.emplace_back(field.key);
  for (const auto& [key, value] : figures) {
    const auto field = std::ranges::find(fields, key, &procurement::AssumptionField::key);
    if (field == fields.end()) throw UsageError("there is no assumption " + quote(key), suggestion(key, keys));
    buying.figures.*field->member = value;
  }
  return buying;
}

/// Numbers that NumPy takes as a buffer, with no copy. So the module does not depend on NumPy's binary interface.
template <class Number>
struct Buffer {
  std::vector<Number> values;
};

template <class Number>
void bind_buffer(py::module_& module, const char* name) {
  py::class_<Buffer<Number>>(module, name, py::buffer_protocol()).def_buffer([](Buffer<Number>& numbers) {
    return py::buffer_info(numbers.values.data(), std::ssize(numbers.values));
  });
}

template <class Number>
using NamedBuffers = std::vector<std::pair<std::string, Buffer<Number>>>;

/// A figure that was not asked for has no entry.
NamedBuffers<float> call_figures(const Swept& swept, Watch& watch, bool intervals) {
  SweepFigures figures = figures_of(swept, intervals, watch.listener());
  NamedBuffers<float> buffers;
  const auto add = [&](const char* name, std::vector<float>& values) {
    if (!values.empty()) buffers.emplace_back(name, Buffer<float>{std::move(values)});
  };
  add("time_s", figures.time_s);
  add("energy_j", figures.energy_j);
  add("cost_per_run", figures.cost_per_run);
  add("time_low_s", figures.time_low_s);
  add("time_high_s", figures.time_high_s);
  return buffers;
}

std::string call_rows(const Swept& swept, Watch& watch, bool intervals) {
  return rows_csv(swept, intervals, watch.listener());
}

/// For each axis of the grid, its values by device and position.
NamedBuffers<double> axes_of(const Swept& swept) {
  const sweep::Grid& grid = swept.sweep->outline.grid;
  NamedBuffers<double> axes;
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) {
    Numbers& values = axes.emplace_back(grid.axes[axis].key, Buffer<double>()).second.values;
    for (std::size_t device = 0; device < grid.devices.size(); ++device) {
      for (std::int64_t at = 0; at < grid.axes[axis].count; ++at) values.push_back(grid.value_at(device, axis, at));
    }
  }
  return axes;
}

Words gpus_of(const Swept& swept) {
  Words specs;
  for (const Device& device : swept.sweep->devices) specs.push_back(printable(device.spec));
  return specs;
}

void bind_error(py::module_& module) {
  // The module is never unloaded, so the class is never released.
  static const py::handle error = py::exception<Error>(module, "Error").release();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const Error& bad_input) {
      PyErr_SetString(error.ptr(), printable(bad_input.what()).c_str());
    }
  });
}

void bind_requests(py::module_& module) {
  py::class_<Watch>(module, "Watch").def(py::init<>()).def("stop", &Watch::stop).def("lines", &Watch::lines);
  py::class_<Buying>(module, "Buying").def(py::init(&buying_of), "prices"_a, "vendor"_a, "figures"_a);
  py::class_<Inputs>(module, "Inputs")
      .def(py::init<>())
      .def_readwrite("inputs", &Inputs::inputs)
      .def_readwrite("devices", &Inputs::devices)
      .def_readwrite("reference", &Inputs::reference)
      .def_readwrite("also", &Inputs::also)
      .def_readwrite("ranges", &Inputs::ranges)
      .def_readwrite("catalogs", &Inputs::catalogs)
      .def_readwrite("constants", &Inputs::constants)
      .def("hold",
           [](Inputs& inputs, const std::string& name, const Shown& shown) { inputs.traces[name] = shown.trace; });
}

void bind_results(py::module_& module) {
  py::enum_<Format>(module, "Format")
      .value("table", Format::table)
      .value("csv", Format::csv)
      .value("json", Format::json);
  py::class_<View>(module, "View")
      .def("text", [](const View& view, Watch& watch, Format format) { return view.text(format, watch); }, Unlocked());
  py::class_<Shown>(module, "Shown")
      .def("view", &view_of<Shown>)
      .def("file_text", [](const Shown& shown) { return trace_to_json(*shown.trace); }, Unlocked());
  bind_buffer<float>(module, "Floats");
  bind_buffer<double>(module, "Doubles");
  py::class_<Swept>(module, "Swept")
      .def("view", &view_of<Swept>)
      .def("traces", [](const Swept& swept) { return swept.sweep->outline.traces; })
      .def("gpus", &gpus_of)
      .def("axes", &axes_of)
      .def_readonly("asked_axes", &Swept::asked_axes)
      .def("figures", &call_figures, Unlocked())
      .def("rows", &call_rows, Unlocked());
}

Shown call_show(Watch& watch, const Inputs& inputs) { return show(inputs, watch.listener()); }

View call_predict(Watch& watch, const Inputs& inputs, const std::string& model, const Words& assume, bool gpu_time,
                  bool kernels, bool explain, Count top, std::optional<double> tokens) {
  return view_of(predict(inputs, {model, assume, gpu_time, kernels, explain, top, tokens}, watch.listener()));
}

View call_compare(Watch& watch, const Inputs& inputs, const std::string& model, const Words& assume, bool gpu_time,
                  const Buying& buying, const std::string& rank_by, const Numbers& weights, const Numbers& runs_per_day,
                  const Numbers& tokens, const Words& references) {
  const Listener listener = watch.listener();
  procurement::Comparison comparison =
      compare(inputs, {model, assume, gpu_time, buying, rank_by, weights, runs_per_day, tokens, references}, listener);
  std::ranges::for_each(comparison.notes, listener.note);
  return view_of(std::move(comparison));
}

View call_port(Watch& watch, const Inputs& inputs, const std::string& to, const Words& assume, Count top,
               bool keep_results) {
  return view_of(port(inputs, {to, assume, top, keep_results}, watch.listener()));
}

View call_advise(Watch& watch, const Inputs& inputs, Count top, bool keep_results) {
  return view_of(advise(inputs, {top, keep_results}, watch.listener()));
}

Swept call_sweep(Watch& watch, const Inputs& inputs, const Words& vary, const Words& traces, const Words& assume,
                 const Buying& buying, Count top, const std::string& rank_by, bool pareto,
                 std::optional<double> max_slowdown, bool sensitivity, Count threads) {
  return sweep(inputs, {vary, traces, assume, buying, top, rank_by, pareto, max_slowdown, sensitivity, threads},
               watch.listener());
}

std::string call_report(Watch& watch, const Inputs& inputs, const std::string& model, const Words& assume,
                        bool gpu_time, const Buying& buying, const std::string& command) {
  return report(inputs, {model, assume, gpu_time, buying, command}, watch.listener());
}

View call_devices(const Inputs& inputs, bool all_figures) {
  return {[all_figures, devices = select_devices(catalog_of(inputs), inputs.devices)](Format format, const Watch&) {
    return all_figures ? render_device_figures(devices, format, {}) : render_device_list(devices, format, {});
  }};
}

void call_save(const std::string& path, const std::string& text, const Words& inputs) {
  check_output(path, {}, inputs);
  write_file(path, text);
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("version") = program_version();
  module.attr("default_model") = PredictOptions{}.model;
  bind_error(module);
  bind_requests(module);
  bind_results(module);
  module.def("show", &call_show, Unlocked());
  module.def("predict", &call_predict, Unlocked());
  module.def("compare", &call_compare, Unlocked());
  module.def("port", &call_port, Unlocked());
  module.def("advise", &call_advise, Unlocked());
  module.def("sweep", &call_sweep, Unlocked());
  module.def("report", &call_report, Unlocked());
  module.def("devices", &call_devices, Unlocked());
  module.def("save", &call_save, Unlocked());
}

}  // namespace portent::studies
