"""A sweep's arrays and rows, and the example that plots one."""

import csv
import io
import subprocess
import sys

import portent
from support import DEMO, QUOTES, RENDER, SOLVER, Case, main, printed

# The grid puts a figure of the design first, so these are not in its order.
VARY = {"core_mhz": "50%:100%:25%", "sms": [0, 60], "fp64_per_clock": [2, 8, 16, 32]}
COMMAND = ["sweep", SOLVER, "--trace", RENDER, "-d", "h100-sxm", "-d", "l40s", "--prices", QUOTES, "--intervals",
           "--vary", "core_mhz=50%:100%:25%", "--vary", "sms=0,60", "--vary", "fp64_per_clock=2,8,16,32",
           "--format", "csv"]


def swept():
    return portent.sweep(SOLVER, ["h100-sxm", "l40s"], traces=RENDER, vary=VARY, prices=QUOTES)


class Sweeps(Case):
    def test_the_arrays_hold_the_streamed_rows(self):
        numpy = self.need("numpy")
        arrays = swept().arrays(intervals=True)
        rows = list(csv.DictReader(io.StringIO(printed(*COMMAND))))
        self.assertEqual({values.shape for values in arrays.values()}, {(2, 2, 3, 2, 4)})
        self.assertEqual(len(rows), arrays["time_s"].size)
        for row in rows:
            place = (arrays["trace"] == row["trace"]) & (arrays["gpu"] == row["gpu"])
            for key in VARY:
                place &= arrays[key] == float(row[key])
            self.assertEqual(place.sum(), 1)
            for key in ["time_s", "energy_j", "cost_per_run", "time_low_s", "time_high_s"]:
                numpy.testing.assert_array_equal(arrays[key][place], numpy.float32(row[key] or "nan"))
        numpy.testing.assert_array_equal(numpy.isnan(arrays["time_s"]), arrays["sms"] == 0)

    def test_a_variant_that_misses_a_constraint_is_nan(self):
        numpy = self.need("numpy")
        vary = {"core_mhz": numpy.linspace(500, 2000, 7)}
        free = portent.sweep(DEMO, "l4", vary=vary).arrays()
        self.assertEqual(list(free), ["trace", "gpu", "core_mhz", "time_s", "energy_j"])
        deadline = float(free["time_s"][0, 0, 2:4].mean())
        held = portent.sweep(DEMO, "l4", vary=vary, deadline=deadline).arrays()
        numpy.testing.assert_array_equal(numpy.isnan(held["time_s"]).ravel(), [True] * 3 + [False] * 4)

    def test_the_rows_are_those_of_the_command(self):
        pandas = self.need("pandas")
        expected = pandas.read_csv(io.StringIO(printed(*COMMAND)), float_precision="round_trip")
        pandas.testing.assert_frame_equal(swept().rows(intervals=True), expected, check_exact=True)

    def test_more_rows_than_memory_should_hold_are_refused(self):
        sweep = portent.sweep([portent.load(RENDER)] * 101, "l4", vary="sms=1:100000:1")
        self.assertRaisesRegex(portent.Error, "has 10100000 rows", sweep.rows)

    def test_the_example_plots_a_sweep(self):
        image = self.need("matplotlib.image")
        picture = self.folder / "sweep.png"
        outcome = subprocess.run([sys.executable, "-B", "examples/python/clock_sweep.py", DEMO, picture],
                                 capture_output=True, encoding="utf-8")
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        self.assertIn("4 kernels on 93 device variants", outcome.stdout)
        pixels = image.imread(picture).reshape(-1, 4)
        coloured = (pixels[:, :3].max(axis=1) - pixels[:, :3].min(axis=1) > 0.3).sum()
        self.assertGreater(coloured, 2000, "the legend alone has far fewer")


main()
