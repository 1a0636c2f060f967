"""The installed Python package and its command, and whole datasets baked in every way."""

import hashlib
import json
import multiprocessing
import os
import pickle
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from distributed import Client, LocalCluster

import simkiln
import simkiln.cluster

COMMAND = str(Path(sys.executable).with_name("simkiln"))
# The package is built without optimisation, so the bulk of the work goes to this one.
BINARY = os.environ["SIMKILN"]
COUNT = 1000
SCENE = f"""
variants: {COUNT}
simulation_time: 1
fps: 10
outputs: [glb, npz]
require: {{max_speed: 5}}
floor: {{type: geometry, subtype: plane, physics: collision, size: 20}}
box:
  count: {{distribution_type: integer, start: 2, end: 4}}
  type: geometry
  subtype: {{distribution_type: set, values: [cube, sphere]}}
  physics: rigidbody
  color: {{distribution_type: color}}
  placement: {{region: [[-2, -2, 0], [2, 2, 2.6]]}}
"""


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "scene.yaml"
    path.write_text(SCENE)
    return path


def start(*words, command=BINARY, **options):
    return subprocess.Popen([command, *map(str, words)], stderr=subprocess.PIPE, text=True, **options)


def finish(process, status=0):
    _, said = process.communicate()
    assert process.returncode == status, said
    return said


def digests(folder):
    found = folder.rglob("*")
    return {
        str(path.relative_to(folder)): path.is_file() and hashlib.md5(path.read_bytes()).digest()
        for path in found
    }


def wait_for(folder, variants):
    deadline = time.monotonic() + 120
    while len(list(folder.glob("[0-9]*"))) < variants:
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def whole(scene):
    finish(start("bake", scene, "-o", scene.with_name("whole")))
    return scene.with_name("whole")


def test_four_shards_at_once_give_the_same_bytes(scene, whole, tmp_path):
    for shard in [start("bake", scene, "-o", tmp_path, "--shard", f"{k}/4") for k in range(4)]:
        finish(shard)
    assert digests(tmp_path) == digests(whole)


def test_two_runs_of_the_same_variants_at_once_give_the_same_bytes(scene, whole, tmp_path):
    first = start("bake", scene, "-o", tmp_path)
    wait_for(tmp_path, 1)
    finish(start("bake", scene, "-o", tmp_path))
    finish(first)
    assert digests(tmp_path) == digests(whole)


def test_kills_and_ctrl_c_lose_nothing(scene, whole, tmp_path):
    *kills, interrupt = sorted(random.Random(1).sample(range(1, COUNT // 2), 4))
    for moment in kills:
        run = start("bake", scene, "-o", tmp_path)
        wait_for(tmp_path, moment)
        run.kill()
        finish(run, -signal.SIGKILL)
    run = start("bake", scene, "-o", tmp_path, command=COMMAND)
    wait_for(tmp_path, interrupt + 100)
    run.send_signal(signal.SIGINT)
    assert "run the same command to go on" in finish(run, 130)
    assert not list(tmp_path.glob(".*"))
    assert len(simkiln.Dataset(tmp_path)) == len(list(tmp_path.glob("[0-9]*"))) < COUNT
    assert "already there" in finish(start("bake", scene, "-o", tmp_path))
    assert digests(tmp_path) == digests(whole)


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(scene, whole, tmp_path):
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        victims, seen = list(client.run(os.getpid).values())[:1], []

        def progress(done, total):
            seen.append(done / total)
            if done > COUNT // 3 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        summary = simkiln.cluster.bake(client, simkiln.Scene(scene), tmp_path, progress=progress)
    assert not victims and seen == sorted(seen) and seen[-1] == 1
    assert summary.baked + summary.skipped == COUNT
    assert digests(tmp_path) == digests(whole)


def test_a_variant_matches_in_memory_alone_and_from_its_resolved_scene(scene, whole, tmp_path):
    dataset = simkiln.Dataset(whole)
    at = next(report["variant"] for report in dataset.reports if report["tries"] > 1)
    baked, clip = dataset.clip(at), pickle.loads(pickle.dumps(simkiln.Scene(scene))).simulate(at)
    assert (clip.draws, clip.quality, clip.tries) == (baked.draws, baked.quality, baked.tries)
    assert clip.arrays.keys() == baked.arrays.keys()
    assert all(np.array_equal(clip[key], baked[key]) for key in baked.arrays)
    simkiln.Scene(scene).bake(tmp_path, variants=range(at, at + 1))
    assert digests(tmp_path / f"{at:06}") == digests(whole / f"{at:06}")
    simkiln.Scene(whole / f"{at:06}/resolved.yaml").bake(tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == (whole / f"{at:06}/states.npz").read_bytes()


def test_the_manuals_example_runs(tmp_path):
    root = Path(__file__).parents[2]
    (tmp_path / "samples").symlink_to(root / "samples")
    example = (root / "docs/python.md").read_text().split("```python")[1].split("```")[0]
    said = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert said.splitlines()[-1].startswith("100 (24, ")


def test_a_dataset_is_a_sequence_of_numbers_that_pickles(whole):
    dataset = pickle.loads(pickle.dumps(simkiln.Dataset(whole)))
    assert len(dataset) == COUNT and dataset[-1]["variant"] == COUNT - 1 and len(dataset[5:8]) == 3
    assert all(array.dtype.kind in "fib" for array in dataset[0].values())
    assert simkiln.Dataset(whole, ["time"])[0].keys() == {"time", "variant"}
    with pytest.raises(IndexError):
        dataset[COUNT]


def test_messages_have_the_commands_text(scene):
    with pytest.raises(simkiln.SceneError) as raised:
        simkiln.Scene(scene, {"box/mas": np.float32(2)}).simulate()
    said = finish(start("bake", scene, "--set", "box/mas=2.0"), 2)
    assert "did you mean `mass`?" in said and str(raised.value).strip() == said.strip()
    with pytest.warns(simkiln.SceneWarning, match="nothing reads `spare`"):
        simkiln.Scene(scene, {"spare": 1}).simulate()


def test_a_forked_worker_simulates_after_its_parent_has(scene):
    """As a data loader's workers do. They have none of their parent's threads."""
    dust = {"type": "particles", "number": 50_000, "position": ["random()", 0, 9], "collide": False}
    dusty = simkiln.Scene(scene, {"dust": dust, "require": None})
    expected = dusty.simulate()["particles/dust/position"]

    def again():
        assert np.array_equal(dusty.simulate()["particles/dust/position"], expected)

    worker = multiprocessing.get_context("fork").Process(target=again, daemon=True)
    worker.start()
    worker.join(120)
    assert worker.exitcode == 0


def test_other_threads_run_while_it_simulates(scene):
    long = simkiln.Scene(scene, {"simulation_time": 300, "require": None, "gravity": 0})
    ticks, is_done = [], threading.Event()

    def tick():
        while not is_done.wait(0.001):
            ticks.append(time.monotonic())

    thread = threading.Thread(target=tick)
    thread.start()
    begin = time.monotonic()
    long._loaded.simulate(0)
    end = time.monotonic()
    is_done.set()
    thread.join()
    assert sum(begin < moment < end for moment in ticks) > 2


def test_pyarrow_reads_the_tables(scene, tmp_path):
    simkiln.Scene(scene).bake(tmp_path, variants=6, formats="parquet,npz")
    dataset = simkiln.Dataset(tmp_path)
    clip, read = dataset.clip(5), lambda name: pyarrow.parquet.read_table(tmp_path / name).to_pydict()
    states, contacts = read("000005/states.parquet"), read("000005/contacts.parquet")
    assert states["position_z"] == clip["rigid/position"][..., 2].ravel().tolist()
    assert states["name"] == clip["rigid/names"].tolist() * 11 and set(states["variant"]) == {5}
    assert contacts["b"] and contacts["b"] == clip["contacts/b"].tolist()
    assert contacts["impulse"] == clip["contacts/impulse"].tolist()
    manifest = read("manifest.parquet")
    assert manifest["draws/box_3/subtype"] == [
        report["draws"].get("box_3/subtype") for report in dataset.reports
    ]
    assert manifest["draws/box_0/color~1"][5] == clip.draws["box_0/color"][1]
    assert manifest["quality/max_speed"][5] == clip.quality["max_speed"]


def test_a_disk_with_no_room_harms_nothing(scene, tmp_path):
    finish(start("bake", scene, "-o", tmp_path, "--variants", 3))
    before = digests(tmp_path)

    def fill_up():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    run = start(
        "bake", scene, "-o", tmp_path, "--seed", 2, "--overwrite", preexec_fn=fill_up, restore_signals=False
    )
    assert "the disk has room" in finish(run, 1)
    assert digests(tmp_path) == before
    assert json.loads((tmp_path / "000000/report.json").read_text())["status"] == "ok"
