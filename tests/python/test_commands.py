import os
import pathlib
import re
import shutil
import subprocess
import sys

import numpy
import pytest

import fabrisim

HALO = "halo3d:ranks=8,iterations=2"
TORUS = "example-torus"


@pytest.mark.parametrize("line, call", [
    (f"run {HALO} --on lumi --ppn 2 --set switch.latency=20ns --env FI_CXI_RDZV_THRESHOLD=65536",
     lambda: fabrisim.run(HALO, on="lumi", ppn=numpy.int64(2), set={"switch.latency": "20ns"},
                          env={"FI_CXI_RDZV_THRESHOLD": 65536})),
    (f"run {HALO} --on {TORUS} --ppn 1 --set topology.dims=[4,4,4] --with {HALO}@random --slow-links 0.1:0.5",
     lambda: fabrisim.run(HALO, on=TORUS, ppn=1, set={"topology.dims": (4, 4, 4)}, with_={HALO: "random"},
                          slow_links={0.1: 0.5})),
    (f"sweep {HALO} --on {TORUS} --vary ppn=1,2", lambda: fabrisim.sweep(HALO, on=TORUS, vary={"ppn": range(1, 3)})),
    (f"explain {HALO} --on {TORUS}", lambda: fabrisim.explain(HALO, on=TORUS)),
    (f"bench latency --on {TORUS} --sizes 8,4KiB", lambda: fabrisim.bench("latency", on=TORUS, sizes=[8, "4KiB"])),
    (f"saturate --on {TORUS} --loads 0.1 --duration 10us",
     lambda: fabrisim.saturate(on=TORUS, loads=[0.1], duration=1e-5)),
    (f"tune placement {HALO} --on {TORUS} --ppn 2", lambda: fabrisim.tune_placement(HALO, on=TORUS, ppn=2)),
    (f"compare {HALO} --on {TORUS} --on example-fat-tree --idle --seeds 1",
     lambda: fabrisim.compare(HALO, on=[fabrisim.Machine(TORUS), "example-fat-tree"], idle=True, seeds=1)),
    (f"describe {TORUS}", lambda: fabrisim.describe(fabrisim.Machine(TORUS))),
    ("list", lambda: fabrisim.list()),
])
def test_answers_as_the_command_line(command_line, line, call):
    assert call().json == command_line(line)


def test_has_every_command(build):
    for group in ([], ["bench"], ["tune"]):
        text = subprocess.check_output([build / "bin/fabrisim", *group, "--help"], text=True)
        names = re.findall(r"^  ([a-z][a-z_-]+)", text.split("Subcommands:")[1].split("Example:")[0], re.MULTILINE)
        assert names
        for name in names:
            assert getattr(fabrisim, "_".join([*group, name]).replace("-", "_")).__doc__


def test_runs_a_study_file_with_further_options(command_line):
    pathlib.Path("study.yaml").write_text(
        f"command: sweep\nworkload: '{HALO}'\non: {TORUS}\nseed: 2\nvary: {{ppn: [1, 2]}}\n")
    assert fabrisim.study("study.yaml", seed=3).json == command_line("study study.yaml --seed 3")


@pytest.mark.parametrize("options, cause", [
    ({"on": "nowhere"}, "nowhere"), ({}, "needs on"), ({"on": TORUS, "pnn": 1}, "nearest is ppn"),
    ({"on": TORUS, "ppn": 0}, "at least 1"), ({"on": TORUS, "ppn": object()}, "cannot take"),
    ({"on": TORUS, "allow_incomplete": "no"}, "True or False"), ({"on": TORUS, "set": {"no.key": 1}}, "no.key"),
])
def test_names_the_cause_of_bad_input(options, cause):
    with pytest.raises(fabrisim.InputError, match=cause):
        fabrisim.run(HALO, **options)


def test_warns_as_python_does():
    with pytest.warns(fabrisim.SimulationWarning) as caught:
        fabrisim.run(HALO, on=TORUS, env={"FI_CXI_RDZV_THRESHOLD": 1})
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("ignore:The analytic model")
def test_loaded_inputs_need_their_files_no_more(source, command_line):
    shutil.copytree(source / "configs/traces/lammps-melt-4", "melt")
    pathlib.Path("mine.yaml").write_text("extends: example-fat-tree\n")
    cases = [{"seed": 1}, {"seed": 2}, {"seed": 2, "fail-links": 0.1}, {"seed": 3, "fail-links": 0.1},
             {"set": "links.latency=1us"}, {"model": "analytic"}]
    wanted = [command_line("run melt --on mine.yaml --ppn 1 --allocation random " +
                           " ".join(f"--{name} {value}" for name, value in case.items())) for case in cases]
    trace, machine = fabrisim.Workload("melt"), fabrisim.Machine("mine.yaml")
    shutil.rmtree("melt")
    os.remove("mine.yaml")
    for case, fields in zip(cases, wanted):
        options = {name.replace("-", "_"): value for name, value in case.items()}
        assert fabrisim.run(trace, on=machine, ppn=1, allocation="random", **options).digest == fields["digest"]
    with pytest.raises(fabrisim.InputError, match="when you load it"):
        fabrisim.run(trace, on=machine, to=1e-3)


def test_two_loads_of_an_edited_file_stay_apart():
    workloads, machines = [], []
    for ms in (1, 5):
        pathlib.Path("work.yaml").write_text(f"ranks: 2\nsteps: [{{compute: {ms} ms}}]\n")
        pathlib.Path("mine.yaml").write_text(f"extends: example-torus\nname: m{ms}\nlinks: {{latency: {ms} us}}\n")
        workloads.append(fabrisim.Workload("work.yaml"))
        machines.append(fabrisim.Machine("mine.yaml"))
    compared = fabrisim.compare(*workloads, on=machines, idle=True, ppn=1).workloads
    assert sorted(compared["median_s"]) == pytest.approx([1e-3, 1e-3, 5e-3, 5e-3])
    swept = fabrisim.sweep("barrier:ranks=2", ppn=1, vary={"on": machines}).rows
    assert list(swept["time_s"]) == [fabrisim.run("barrier:ranks=2", ppn=1, on=one).time_s for one in machines]
    with pytest.raises(fabrisim.InputError, match="has changed since it was loaded"):
        fabrisim.sweep(workloads[0], on="example-torus", vary={"ranks": [2, 4]})
    assert list(fabrisim.sweep(workloads[1], on="example-torus", vary={"ranks": [4]}).rows["time_s"]) == [5e-3]


def test_inspects_a_loaded_part_of_a_trace(source):
    whole, part = (fabrisim.inspect(fabrisim.Workload(source / "configs/traces/lammps-melt-4", region))
                   for region in ("", "0s..50ms"))
    assert 0 < part.p2p["messages"] < whole.p2p["messages"]


def test_takes_numpys_booleans():
    plain, other = (fabrisim.describe("example-torus", set={"topology.wrap": no}) for no in (False, numpy.False_))
    assert other.json == plain.json


def test_gathers_the_points_of_a_job_array():
    options = {"on": TORUS, "vary": {"ppn": [1, 2]}, "out": "grid"}
    script = fabrisim.sweep(HALO, emit="slurm", **options).script
    subprocess.run(["sh", script], env={**os.environ, "SLURM_ARRAY_TASK_ID": "0"}, check=True)
    assert fabrisim.sweep(HALO, **options).rows["cached"].tolist() == [True, False]


def test_recording_leaves_the_environment_alone(mpi):
    with pytest.raises(subprocess.CalledProcessError):
        fabrisim.record("mpirun.openmpi", "-n", 1, "false", o="failed")
    with pytest.raises(fabrisim.InputError, match="no program"):
        fabrisim.record("no-such-launcher", o="nothing")
    assert b"FABRISIM_RECORD" not in subprocess.check_output("env")


def test_the_stub_finds_a_wrong_option():
    pathlib.Path("use.py").write_text("import fabrisim\n"
                                      "fabrisim.run(fabrisim.Program(2), on='a', set={'b': 1}).save('c')\n"
                                      "fabrisim.run('a', on='b', pnn=2)\n")
    found = subprocess.run([sys.executable, "-m", "mypy", "use.py"], capture_output=True, text=True).stdout
    assert re.findall(r"^(\S+): error", found, re.MULTILINE) == ["use.py:3"], found
