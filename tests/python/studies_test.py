"""Each function gives what its command prints."""

import ast
import csv
import io
import math
import warnings
from pathlib import Path

import portent
from support import CAPTURE, DEMO, QUOTES, RENDER, SOLVER, STEP, STUDY, Case, main, printed, printed_json, run

CONSTANTS = "tests/release/0.1/constants.toml"
OWN_GPU = "tests/release/0.1/gfx942-200.toml"
CALLS = {
    f"show {DEMO}": lambda: portent.show(DEMO),
    f"predict {DEMO}": lambda: portent.predict(DEMO),
    f"predict {DEMO} -d l4 -d mi3* --explain --top 2 --assume dram=0.5 --constants {CONSTANTS}":
        lambda: portent.predict(DEMO, ["l4", "mi3*"], explain=True, top=2, assume="dram=0.5", constants=CONSTANTS),
    f"predict {DEMO} -d gfx942-200 --catalog {OWN_GPU} --kernels --model roofline --reference a100-sxm4-80gb":
        lambda: portent.predict(DEMO, "gfx942-200", catalogs=OWN_GPU, kernels=True, model="roofline",
                                reference="a100-sxm4-80gb"),
    f"predict {STEP} {CAPTURE} -d b200 --tokens 64 --gpu-time --range execute*":
        lambda: portent.predict([STEP, CAPTURE], "b200", tokens=64, gpu_time=True, ranges="execute*"),
    f"compare {SOLVER} {RENDER} --weight 3 --weight 1 --prices {QUOTES} --electricity 0.2 --vendor nvidia":
        lambda: portent.compare([SOLVER, RENDER], weights=[3, 1], prices=QUOTES, electricity=0.2, vendor="nvidia"),
    f"compare {STEP} -d h100-sxm -d b200 --runs-per-day 1e6 --tokens 64 --rank-by energy --gpu-time --assume work=2":
        lambda: portent.compare(STEP, ["h100-sxm", "b200"], runs_per_day=1e6, tokens=64, rank_by="energy",
                                gpu_time=True, assume="work=2"),
    f"compare {STUDY} --years 2": lambda: portent.compare(STUDY, years=2),
    f"port {DEMO} --to mi300x --top 2 --keep-results --assume dram=0.5":
        lambda: portent.port(DEMO, "mi300x", top=2, keep_results=True, assume="dram=0.5"),
    f"advise {DEMO} --device l4 --top 2 --keep-results": lambda: portent.advise(DEMO, "l4", top=2, keep_results=True),
    f"sweep {DEMO} -d l4 --vary core_mhz=600:2000:100 --top 3 --pareto --max-slowdown 20":
        lambda: portent.sweep(DEMO, "l4", vary={"core_mhz": range(600, 2001, 100)}, top=3, pareto=True,
                              max_slowdown=20),
    f"sweep {SOLVER} --trace {RENDER} -d h100-sxm --sensitivity --prices {QUOTES} --years 2 --assume dram=0.5":
        lambda: portent.sweep(SOLVER, "h100-sxm", traces=RENDER, sensitivity=True, prices=QUOTES, years=2,
                              assume="dram=0.5"),
    "devices list hopper": lambda: portent.catalog("hopper"),
    "devices show l4": lambda: portent.describe("l4"),
}


class Studies(Case):
    def test_a_result_is_the_json_and_the_table_of_its_command(self):
        for command, call in CALLS.items():
            with self.subTest(command):
                result = call()
                self.assertEqual(result.to_dict(), printed_json(*command.split()))
                self.assertEqual(f"{result}\n", printed(*command.split()))

    def test_a_data_frame_holds_every_cell_of_the_csv_exactly(self):
        self.need("pandas")
        for command, call in CALLS.items():
            with self.subTest(command):
                header, *rows = csv.reader(io.StringIO(printed(*command.split(), "--format", "csv")))
                frame = call().to_pandas()
                self.assertEqual((list(frame.columns), len(frame)), (header, len(rows)))
                for cells, values in zip(rows, frame.itertuples(index=False)):
                    for cell, value in zip(cells, values):
                        self.assert_same_cell(cell, value)

    def assert_same_cell(self, cell, value):
        if not cell:
            self.assertTrue(math.isnan(value))
        elif isinstance(value, (str, bool)):
            self.assertEqual(cell.lower(), str(value).lower())
        else:
            self.assertEqual(float(cell), value)

    def test_names_stay_text_in_a_data_frame_and_in_a_notebook(self):
        self.need("pandas")
        with open(SOLVER) as file:
            header, first = [line for line in file if not line.startswith("#")][:2]
        for name in ["NA", "007", "<img src=x>"]:
            profile = self.folder / "named.csv"
            profile.write_text(header + name + first[first.index(","):])
            result = portent.predict(profile, "l4", kernels=True)
            self.assertEqual(list(result.to_pandas()["name"]), [name])
        self.assertIn("<table", result._repr_html_())
        self.assertIn("&lt;img", result._repr_html_())
        self.assertNotIn("<img", result._repr_html_())

    def test_a_page_differs_from_that_of_the_command_only_in_naming_what_made_it(self):
        for profile in [DEMO, STUDY]:
            page = portent.report(profile, ["l40s", "mi300x"], prices=QUOTES, years=2)
            expected = printed("report", profile, "-d", "l40s", "-d", "mi300x", "--prices", QUOTES, "--years", "2",
                               "-o", "-")
            differing = [own for own, other in zip(page.html.split("\n"), expected.split("\n")) if own != other]
            self.assertEqual(page.html.count("\n"), expected.count("\n"))
            self.assertEqual(len(differing), 1)
            self.assertIn("portent.report(", differing[0])
        page.save(self.folder / "page.html")
        self.assertEqual((self.folder / "page.html").read_text(encoding="utf-8"), page.html)
        self.assertNotIn("<script", page._repr_html_())

    def test_what_the_command_writes_to_standard_error_is_warned_of_at_the_line_that_asked(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            portent.predict(DEMO, "l4:power_limit_w=20")
        lines = [f"{'note' if one.category is portent.Note else 'warning'}: {one.message}" for one in caught]
        self.assertEqual(lines, run("predict", DEMO, "-d", "l4:power_limit_w=20").stderr.splitlines())
        self.assertEqual({one.category for one in caught}, {portent.Note, portent.PortentWarning})
        self.assertEqual({one.filename for one in caught}, {__file__})

    def test_the_users_own_gpus_are_in_the_catalog(self):
        own = self.folder / "portent" / "devices"
        own.mkdir(parents=True)
        with open(OWN_GPU) as file:
            (own / "gfx942-200.toml").write_text(file.read())
        self.assertIn("gfx942-200", str(portent.catalog()))

    def test_the_stub_declares_just_what_the_module_has(self):
        def declared(node):
            return {getattr(one, "name", None) or one.target.id: one for one in node.body
                    if isinstance(one, (ast.ClassDef, ast.FunctionDef, ast.AnnAssign))}

        def public(names):
            return {name for name in names if not name.startswith("_")}

        native = portent._native
        stub = declared(ast.parse(Path(native.__file__).with_name("_native.pyi").read_text()))
        self.assertEqual(set(stub), public(vars(native)))
        for name, node in stub.items():
            if isinstance(node, ast.ClassDef):
                # An enumeration has `name` and `value` from pybind11.
                self.assertEqual(public(declared(node)), public(vars(getattr(native, name))) - {"name", "value"})

    def test_the_version_is_the_programs(self):
        self.assertEqual(f"portent {portent.__version__}\n", printed("--version"))


main()
