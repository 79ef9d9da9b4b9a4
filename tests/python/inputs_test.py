"""Traces and PyTorch's profiles as inputs, bad input, and Ctrl-C."""

import gc
import os
import shutil
import signal
import threading
from pathlib import Path

import portent
from support import CAPTURE, DEMO, RENDER, SOLVER, STEP, Case, main, printed, printed_json, run


class Recording:
    is_saved = False


class FakeProfile:
    """As torch.profiler.profile: it has a new `profiler` for each cycle, which can be exported once."""

    def __init__(self, file):
        self.record(file)

    def record(self, file):
        self.file, self.profiler = file, Recording()

    def export_chrome_trace(self, path):
        if self.profiler.is_saved:
            raise RuntimeError("Trace is already saved.")
        self.profiler.is_saved = True
        self.exported = shutil.copy(self.file, path)


class Traces(Case):
    def test_a_trace_gives_what_its_files_give(self):
        trace = portent.load([Path(STEP), CAPTURE])
        for options in [{}, {"ranges": "execute*"}, {"reference": "h100-pcie"}, {"gpu_time": True}, {}]:
            with self.subTest(options):
                self.assertEqual(portent.predict(trace, "b200", **options).to_dict()["devices"],
                                 portent.predict([STEP, CAPTURE], "b200", **options).to_dict()["devices"])

    def test_a_trace_can_be_a_further_profile(self):
        other = self.folder / "other.json"
        printed("import", SOLVER, "--reference", "h100-sxm", "-o", other)
        both = portent.predict(portent.load(SOLVER), "l40s", also=portent.load(other)).to_dict()
        self.assertEqual(both, printed_json("predict", SOLVER, "-d", "l40s", "--also", other))
        self.assertNotEqual(both, printed_json("predict", SOLVER, "-d", "l40s"))

    def test_traces_of_one_name_stay_apart(self):
        mix = [portent.load(path, name="app") for path in (SOLVER, RENDER)]
        self.assertEqual(portent.sweep(mix, "l40s").to_dict()["traces"], ["app", "app (2)"])
        named = str(portent.compare([SOLVER, RENDER], "l40s").to_dict()).replace(SOLVER, "app")
        self.assertEqual(str(portent.compare(mix, "l40s").to_dict()), named.replace(RENDER, "app (2)"))

    def test_a_saved_trace_is_that_of_import_and_never_replaces_its_profile(self):
        profile = Path(shutil.copy(SOLVER, self.folder))
        trace = portent.load(profile)
        trace.save(self.folder / "trace.json")
        self.assertEqual((self.folder / "trace.json").read_text(), printed("import", profile, "-o", "-"))
        for result in [trace, portent.report(profile, "l4"), portent.report(trace, "l4")]:
            self.assertRaises(portent.Error, result.save, profile)
        self.assertEqual(profile.read_text(), Path(SOLVER).read_text())

    def test_a_path_need_not_be_utf_8(self):
        profile = shutil.copy(SOLVER, self.folder / os.fsdecode(b"caf\xe9.csv"))
        self.assertEqual(portent.show(profile).to_dict(), printed_json("show", SOLVER))
        self.assertIn("caf", str(portent.compare(portent.load(profile), "l4").to_dict()))
        self.assertIn("caf", portent.report(profile, "l4").html)


class Profiles(Case):
    def test_a_profile_serves_several_studies_and_leaves_no_file(self):
        profile = FakeProfile(STEP)
        self.assertEqual(portent.predict([profile, CAPTURE], "b200").to_dict(),
                         printed_json("predict", STEP, CAPTURE, "-d", "b200"))
        self.assertEqual(portent.sweep(profile, "b200").to_dict()["traces"], ["profile"])
        exported = profile.exported
        del profile
        gc.collect()
        self.assertFalse(os.path.exists(exported))

    def test_each_cycle_of_a_profile_is_read_anew(self):
        profile = FakeProfile(STEP)
        portent.show(profile)
        profile.record(SOLVER)
        self.assertEqual(portent.show(profile).to_dict(), printed_json("show", SOLVER))

    def test_a_profile_that_cannot_be_exported_is_refused(self):
        profile = FakeProfile(STEP)
        profile.export_chrome_trace(self.folder / "own.json")
        self.assertRaisesRegex(portent.Error, "give that file", portent.predict, profile)
        profile.profiler = None
        self.assertRaisesRegex(portent.Error, "has recorded nothing", portent.predict, profile)


class BadInput(Case):
    def test_an_error_has_the_words_of_the_command(self):
        calls = {
            "predict absent.csv": lambda: portent.predict("absent.csv"),
            "show LICENSE": lambda: portent.show("LICENSE"),
            f"predict {DEMO} -d h1000": lambda: portent.predict(DEMO, "h1000"),
            f"predict {DEMO} --top 0": lambda: portent.predict(DEMO, top=0),
            f"predict {DEMO} --tokens 0": lambda: portent.predict(DEMO, tokens=0),
            f"port {DEMO} --to amd": lambda: portent.port(DEMO, "amd"),
            f"advise {DEMO} --top -1": lambda: portent.advise(DEMO, top=-1),
            f"compare {DEMO} --pue 0.5": lambda: portent.compare(DEMO, pue=0.5),
            f"compare {DEMO} --weight 0": lambda: portent.compare(DEMO, weights=0),
            f"compare {DEMO} --vendor acme": lambda: portent.compare(DEMO, vendor="acme"),
            f"sweep {DEMO} --rank-by throughput": lambda: portent.sweep(DEMO, rank_by="throughput"),
            f"sweep {DEMO} --max-slowdown -1": lambda: portent.sweep(DEMO, max_slowdown=-1),
            f"sweep {DEMO} --threads 0": lambda: portent.sweep(DEMO, threads=0),
            f"sweep {DEMO} -d l4 --vary sms=0": lambda: portent.sweep(DEMO, "l4", vary={"sms": 0}),
        }
        for command, call in calls.items():
            with self.subTest(command):
                with self.assertRaises(portent.Error) as raised:
                    call()
                self.assertEqual(f"error: {raised.exception}", run(*command.split()).stderr.splitlines()[-1])

    def test_what_only_python_can_say_is_refused_too(self):
        for study in [portent.show, portent.predict, portent.compare, portent.advise, portent.sweep, portent.report]:
            self.assertRaisesRegex(portent.Error, "there is no input", study, [])
            for bad in [42, {"a": DEMO}, [None], "", "a\0b", "\ud800"]:
                self.assertRaisesRegex(portent.Error, "an input cannot be", study, bad)
        for options in [{"top": 1.5}, {"top": 10**30}, {"tokens": "many"}, {"tokens": float("nan")}, {"devices": [3]}]:
            self.assertRaisesRegex(portent.Error, f"{next(iter(options))} cannot be", portent.predict, DEMO, **options)
        self.assertRaisesRegex(portent.Error, "did you mean 'budget'", portent.compare, DEMO, budgte=1)
        self.assertRaisesRegex(portent.Error, "unknown device", portent.port, DEMO, None)


class LongCalls(Case):
    """If either of these fails, it does not end."""

    def piped_profile(self, then=lambda: None):
        """A pipe that a Python thread fills once the library is reading it."""
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)

        def fill():
            pipe.write_text(Path(SOLVER).read_text())
            then()

        threading.Thread(target=fill).start()
        return pipe

    def test_other_threads_run_during_a_call(self):
        self.assertEqual(portent.show(self.piped_profile()).to_dict(), printed_json("show", SOLVER))

    def test_ctrl_c_stops_a_sweep_of_hours(self):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            profile = self.piped_profile(then=lambda: os.kill(os.getpid(), signal.SIGINT))
            portent.sweep(profile, "l4", vary=["core_mhz=500:2000:0.01", "mem_mhz=1000:7000:0.01"], threads=1)
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()
        self.assertEqual(portent.show(DEMO).to_dict(), printed_json("show", DEMO))


main()
