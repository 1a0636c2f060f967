"""Runs each page of the manual from top to bottom in a folder of its own. `SIMKILN` names the binary."""

import functools
import http.server
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
# The benchmarks take too long for a test.
PAGES = [
    ROOT / "README.md",
    *sorted(page for page in (ROOT / "docs").glob("*.md") if page.stem != "performance"),
]

# Building and installing are what `installs` tests.
PRELUDE = r"""
set -euo pipefail
export SLURM_ARRAY_TASK_ID=0 SLURM_CPUS_PER_TASK=1
simkiln() {
  if [ "$1" = view ]; then
    timeout 1 "$SIMKILN" "$@" --no-open --port 0 || [ $? = 124 ]
  else
    "$SIMKILN" "$@"
  fi
}
cargo() { if [ "$1" = run ]; then shift 3; simkiln "$@"; fi; }
blender() { shift 2; "$PYTHON" "$@"; }
npm() { [ -e node_modules ] || ln -s "$MODULES" node_modules; }
pip() { :; }
"""


def show(folder):
    """The folder's index.html in Chromium, as pixels."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = (
            "--headless --use-angle=swiftshader --enable-unsafe-swiftshader --disable-background-networking"
        )
        flags += " --disable-component-update --no-first-run --window-size=700,500 --virtual-time-budget=1500"
        flags += " --no-sandbox" * (os.geteuid() == 0)
        browser = [os.environ.get("CHROMIUM") or shutil.which("chromium"), *flags.split()]
        browser += [f"--user-data-dir={folder}/profile", f"--screenshot={folder}/page.png"]
        subprocess.run([*browser, f"http://127.0.0.1:{server.server_port}/"], check=True, timeout=120)
        server.shutdown()
    return np.array(Image.open(folder / "page.png").convert("RGB"), int)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_command_and_script_runs(page, tmp_path):
    for name in ["samples", "tools"]:
        (tmp_path / name).symlink_to(ROOT / name)
    blocks = re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)
    if not any("simkiln init" in text or language == "yaml" for language, text in blocks):
        shutil.copy(ROOT / "samples" / "drop.yaml", tmp_path / "scene.yaml")
    environment = {**os.environ, "PYTHON": sys.executable, "MODULES": str(HERE / "node_modules")}
    for language, text in blocks:
        text = re.sub(r"(variants[ =])\d[\d_]+", r"\g<1>3", text)
        if language == "yaml":
            named = re.match(r"# (\S+\.yaml)", text)
            (tmp_path / (named[1] if named else "scene.yaml")).write_text(text)
        elif language == "sh":
            subprocess.run(["bash", "-c", PRELUDE + text], cwd=tmp_path, env=environment, check=True)
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], cwd=tmp_path, check=True)
        elif language == "html":
            (tmp_path / "index.html").write_text(text)
            red, green, _ = show(tmp_path).T
            assert (red > 2 * green + 40).sum() > 5000, "the flag must show"
        else:
            assert language == "text"
