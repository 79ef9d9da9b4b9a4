#include <iostream>
#include <portent/portent.hpp>

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: predict_example PROFILE DEVICE...\n";
    return 2;
  }
  try {
    const portent::Catalog& catalog = portent::builtin_catalog();
    const portent::Trace trace = portent::import_trace({argv[1]});
    const auto targets = portent::select_devices(catalog, {argv + 2, argv + argc});
    const portent::Prediction prediction = portent::predict(trace, catalog, targets);
    for (const portent::DevicePrediction& result : prediction.devices) {
      if (result.time_s) std::cout << result.device.spec << ' ' << result.time_s->value << " s\n";
    }
  } catch (const portent::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
