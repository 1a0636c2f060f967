"""Builds the Blender extension and runs its tests in a Blender whose user folder is a temporary one."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_the_zip_installs_and_works_in_blender(tmp_path):
    archive = tmp_path / "simkiln.zip"
    subprocess.run([sys.executable, HERE.parent.parent / "blender" / "build.py", archive], check=True)
    (tmp_path / "user").mkdir()
    environment = {
        **os.environ,
        "SIMKILN": str(Path(os.environ["SIMKILN"]).resolve()),
        "EXTENSION": str(archive),
        "BLENDER_USER_RESOURCES": str(tmp_path / "user"),
    }
    # In a process of its own, since bpy reads that folder on import and cannot be loaded beside usd-core.
    options = ["--quiet", "-p", "no:cacheprovider", "--basetemp", tmp_path / "work"]
    command = [sys.executable, "-m", "pytest", *options, HERE / "extension_blender.py"]
    subprocess.run(command, env=environment, check=True)
