"""What the command does as the operating system sees it: its syncs, and its answer to Ctrl-C."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

SIMKILN = os.environ["SIMKILN"]
SCENE = """
parent_config: studio
simulation_time: 0.1
fps: 10
screen_width: 24
screen_height: 16
box: {type: geometry, subtype: cube, physics: rigidbody, transform_operators: [translate: [0, 0, 1]]}
"""
CALLS = "write,writev,pwrite64,fsync,fdatasync,syncfs,rename,renameat,renameat2"


def traced(folder, *words):
    """The calls of a bake in the order in which they ended, each with when it began and its paths."""
    (folder / "scene.yaml").write_text(SCENE)
    log = folder / "trace"
    tracer = ["strace", "-f", "-y", "-qq", "-s0", "-o", log, "-e", f"trace={CALLS}"]
    subprocess.run([*tracer, SIMKILN, "bake", "scene.yaml", "-q", *words], cwd=folder, check=True)
    calls, unfinished = [], {}
    for line in log.read_text().splitlines():
        thread, text = line.split(maxsplit=1)
        began, opening = unfinished.pop(thread, (len(calls), text))
        if text.endswith("<unfinished ...>"):
            unfinished[thread] = (began, opening)
        elif (name := re.match(r"\w+", opening)) and not re.search(r"= -1 \w+", text):
            paths = re.findall(r'"([^"]+)"' if "rename" in name[0] else r"\d<([^>]+)>", opening)
            calls.append((name[0], began, [folder.resolve() / path for path in paths]))
    return calls


def renames_and_syncs(calls):
    """Fails if anything is renamed before it is on the disk, or a rename never gets there."""
    dirty, renames, syncs = {}, 0, 0
    for at, (name, began, paths) in enumerate(calls):
        if "sync" in name:
            syncs += 1
            covered = [path for path in dirty if name == "syncfs" or path == paths[0]]
            dirty = {path: when for path, when in dirty.items() if path not in covered or when >= began}
        elif "rename" in name:
            renames += 1
            assert not [path for path in dirty if path.is_relative_to(paths[0])], paths
            dirty[paths[1].parent] = at
        elif ".partial" in str(paths[0]):
            staged = [folder for folder in paths[0].parents if ".partial" in str(folder)]
            # A folder's own list of names matters only where the folder itself is renamed.
            dirty |= dict.fromkeys([paths[0], *staged], at)
    assert not [path for path in dirty if ".partial" not in str(path)]
    return renames, syncs


@pytest.mark.parametrize("variants", [1, 40])
def test_each_file_is_synced_before_its_rename(tmp_path, variants):
    words = ["-o", "out", "--variants", str(variants), "--format"]
    renames, syncs = renames_and_syncs(traced(tmp_path, *words, "glb,parquet,depth,coco"))
    assert renames == variants + 3
    # Syncing in groups takes fewer calls than there are files, which are nine a variant.
    assert variants == 1 or syncs < 9 * variants
    for more in (["npz,instance"], ["glb", "--seed", "1", "--overwrite"]):
        renames, _ = renames_and_syncs(traced(tmp_path, *words, *more))
        assert renames > 3 * variants


def test_a_single_file_is_synced_before_its_rename(tmp_path):
    assert renames_and_syncs(traced(tmp_path, "-o", "clip.glb")) == (1, 2)


def test_the_check_fails_without_the_syncs(tmp_path):
    calls = [call for call in traced(tmp_path, "-o", "out") if "sync" not in call[0]]
    with pytest.raises(AssertionError):
        renames_and_syncs(calls)


def test_one_interrupt_ends_work_that_never_looks_up(tmp_path):
    """Opening a pipe that no one writes to waits for ever."""
    os.mkfifo(tmp_path / "scene.yaml")
    with subprocess.Popen([SIMKILN, "bake", "scene.yaml"], cwd=tmp_path, stderr=subprocess.PIPE) as run:
        try:
            while not catches_interrupts(run.pid):
                time.sleep(0.05)
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 130
        finally:
            run.kill()


def catches_interrupts(pid):
    mask = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())
    return int(mask[1], 16) >> (signal.SIGINT - 1) & 1
