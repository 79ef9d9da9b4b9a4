#include "microbench/gpu/sensor.hpp"

#include <doctest/doctest.h>

// Runs with monitor_stand_in.cpp first on the library path.
namespace portent::microbench {

TEST_CASE("NVML is read in its units, for the GPU at the address" * doctest::test_suite("sensor")) {
  const Sensor sensor = open_sensor({"", "sm_80", "0000:3B:00.0"});
  CHECK(sensor.driver == "550.54");
  CHECK(sensor.power_limit_w.value() == doctest::Approx(400));
  const Reading reading = sensor.read();
  CHECK(reading.core_mhz.value() == 1290);
  CHECK(reading.mem_mhz.value() == 1593);
  CHECK(reading.power_w.value() == doctest::Approx(395.5));
  CHECK(reading.throttled);
  CHECK_FALSE(open_sensor({"", "sm_80", "0000:3C:00.0"}).read().power_w);
}

TEST_CASE("so is ROCm SMI" * doctest::test_suite("sensor")) {
  const Reading loaded = open_sensor({"", "gfx942", "0001:c1:00.0"}).read();
  CHECK(loaded.core_mhz.value() == 1850);
  CHECK(loaded.power_w.value() == doctest::Approx(745));
  CHECK(loaded.throttled);
  CHECK_FALSE(open_sensor({"", "gfx942", "0000:c1:00.0"}).read().throttled);
  CHECK(open_sensor({"", "gfx942", "0000:c2:00.0"}).library.empty());
}

TEST_CASE("so is AMD SMI, where ROCm SMI does not answer" * doctest::test_suite("sensor")) {
  const Sensor sensor = open_sensor({"", "gfx950", "0002:d3:00.0"});
  CHECK(sensor.library == "AMD SMI");
  CHECK(sensor.driver == "6.16.6");
  CHECK(sensor.power_limit_w.value() == doctest::Approx(1400));
  CHECK(sensor.read().core_mhz.value() == 2250);
  CHECK(sensor.read().power_w.value() == 1390);
  CHECK(sensor.read().throttled);
}

TEST_CASE("one die of an idle MI250X has half of the module's power and cap" * doctest::test_suite("sensor")) {
  const Sensor sensor = open_sensor({"AMD Instinct MI250X", "gfx90a", "0000:c1:00.0"});
  CHECK(sensor.read().power_w.value() == doctest::Approx(70));
  CHECK(sensor.power_limit_w.value() == doctest::Approx(375));
}

}  // namespace portent::microbench
