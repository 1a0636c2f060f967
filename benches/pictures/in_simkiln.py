"""simkiln's pictures. A scene is simulated anew for each, which the caller's timing takes out."""

import shutil
from pathlib import Path

import bpy

from measure import bake

from . import Picture, Renderer, read_exr


def prepare(scene: Path, scratch: Path) -> Path:
    """Bakes all that the peers need, and gives the camera's folder."""
    sky = Path(bpy.utils.system_resource("DATAFILES"), "studiolights", "world", "sunrise.exr")
    scratch.mkdir(parents=True, exist_ok=True)
    shutil.copy(sky, scratch)
    shutil.copy(scene, scratch / "scene.yaml")
    bake(scratch / "scene.yaml", scratch / "peers", "--format", "glb,usdc,instance", "--overwrite")
    return scratch / "peers" / "000000" / "camera"


def renderer(scratch: Path) -> Renderer:
    def render(samples: int, _seed: int) -> tuple[Picture, float]:
        options = ["--set", f"render/samples={samples}", "--set", "render/denoise=false"]
        shutil.rmtree(scratch / "own", ignore_errors=True)
        cost = bake(scratch / "scene.yaml", scratch / "own", "--format", "exr", "--jobs", 1, *options)
        return read_exr(next((scratch / "own").glob("*/camera/exr/*"))), cost.cpu_seconds

    return render
