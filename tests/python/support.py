"""What the Python tests share. Each test file is a program that CTest runs from the checkout."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import portent

PROGRAM = Path(os.environ.get("PORTENT_BINARY_DIR", "build"), "portent").resolve()
DEMO = "example:demo"
STEP = "examples/serving/step.json"
CAPTURE = "examples/serving/capture.json"
SOLVER = "examples/procurement/solver.csv"
RENDER = "examples/procurement/render.csv"
QUOTES = "examples/procurement/quotes.csv"
STUDY = "examples/procurement/study.toml"


def run(*words):
    return subprocess.run([PROGRAM, *map(str, words)], capture_output=True, encoding="utf-8")


def printed(*words):
    outcome = run(*words)
    if outcome.returncode != 0:
        raise AssertionError(outcome.stderr)
    return outcome.stdout


def printed_json(*words):
    return json.loads(printed(*words, "--format", "json"))


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        os.environ["XDG_CONFIG_HOME"] = folder.name
        warnings.simplefilter("ignore", portent.PortentWarning)

    def need(self, package):
        try:
            return importlib.import_module(package)
        except ImportError:
            self.skipTest(f"{package} is not installed")


def main():
    """Exits with 77 if a case could not run, which CTest reports as skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() or not result.testsRun else 77 if result.skipped else 0)
