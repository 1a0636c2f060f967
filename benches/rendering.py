"""Compares pictures with Cycles' and Mitsuba's: each object's radiance, and the time to equal error.

It needs the packages of `tests/interop/requirements.txt`, `mitsuba` with LLVM, and the release that
`run` builds. No renderer denoises. Times are CPU seconds, less those of a picture of one sample, so
that loading does not count. Error is that of the picture in sRGB: a peer's from two renders with
different seeds, and ours against our own converged picture.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from measure import bake
from pictures import SCENES, Picture, Renderer, in_cycles, in_simkiln

PEER_SAMPLES, CONVERGED_SAMPLES, OWN_SAMPLES = 64, 2048, [16, 32, 64, 128]


def shown(picture: Picture) -> Picture:
    light = np.clip(picture, 0, 1)
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def error(first: Picture, second: Picture) -> float:
    return float(np.mean((shown(first) - shown(second)) ** 2))


def decibels(squared_error: float) -> float:
    return float(-10 * np.log10(squared_error))


def peers_cost(render: Renderer) -> tuple[Picture, float, float]:
    """Its best picture, and the error and seconds of one."""
    idle = min(render(1, seed)[1] for seed in range(2))
    (first, early), (second, late) = (render(PEER_SAMPLES, seed) for seed in range(2))
    seconds = (min(early, late) - idle) * PEER_SAMPLES / (PEER_SAMPLES - 1)
    return (first + second) / 2, error(first, second) / 2, seconds


def worst_object(camera: Path, ours: Picture, theirs: Picture) -> str:
    ids = np.array(Image.open(next((camera / "instance").iterdir())))
    names = json.loads((camera / "camera.json").read_text())["instances"]
    shown_well = {name: ids == at for name, at in names.items() if np.sum(ids == at) >= 100}
    gaps = {name: ours[mask].mean() / theirs[mask].mean() - 1 for name, mask in shown_well.items()}
    worst = max(gaps, key=lambda name: abs(gaps[name]))
    return f"{gaps[worst]:+.1%} ({worst}, of {len(gaps)})"


def compare(name: str, scratch: Path, side_by_side: Path | None) -> None:
    # Loading it takes seconds, and only this needs it.
    from pictures import in_mitsuba

    camera, own = in_simkiln.prepare(SCENES[name], scratch), in_simkiln.renderer(scratch)
    (converged, long), idle = own(CONVERGED_SAMPLES, 0), own(1, 0)[1]
    per_sample = (long - idle) / (CONVERGED_SAMPLES - 1)
    errors = [error(own(samples, 0)[0], converged) for samples in OWN_SAMPLES]
    slope, level = np.polyfit(np.log(errors), np.log(OWN_SAMPLES), 1)
    nanoseconds = per_sample / converged[..., 0].size * 1e9
    print(f"{name}: {nanoseconds:.0f} ns a path, {decibels(errors[2]):.1f} dB at {OWN_SAMPLES[2]} samples")
    bounces, pictures = int(re.findall(r"bounces: (\d+)", SCENES[name].read_text())[0]), [converged]
    for peer, module in [("Cycles", in_cycles), ("Mitsuba", in_mitsuba)]:
        render = module.renderer(camera, bounces)
        picture, theirs, seconds = peers_cost(render)
        ours = per_sample * np.exp(level + slope * np.log(theirs))
        print(f"  {peer}: {decibels(theirs):.1f} dB in {seconds:.2f} s, {seconds / ours:.1f} times our time")
        if module is in_cycles:
            in_cycles.keep_caustics_sharp()
            picture = render(2 * PEER_SAMPLES, 0)[0]
            print(f"  the object that differs most from Cycles': {worst_object(camera, converged, picture)}")
        pictures.append(picture)
    if side_by_side:
        side_by_side.mkdir(exist_ok=True)
        Image.fromarray(np.uint8(255 * shown(np.hstack(pictures)) + 0.5)).save(side_by_side / f"{name}.png")


def write_bumpy_ball(path: Path, rows: int) -> None:
    """It has four times the square of `rows` triangles."""
    down, around = np.meshgrid(np.linspace(0, np.pi, rows + 1), np.linspace(0, 2 * np.pi, 2 * rows + 1))
    radius = 0.5 + 0.05 * np.sin(9 * down) * np.sin(down) * np.cos(7 * around)
    points = radius[..., None] * np.dstack(
        [np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)]
    )
    at = np.arange(1, radius.size + 1).reshape(radius.shape)
    with path.open("w") as file:
        np.savetxt(file, points.reshape(-1, 3), fmt="v %.6f %.6f %.6f")
        np.savetxt(
            file,
            np.dstack([at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]]).reshape(-1, 4),
            fmt="f %d %d %d %d",
        )


def triangles(scratch: Path) -> None:
    scene = {"parent_config": "studio", "simulation_time": 0, "screen_width": 256, "screen_height": 256}
    scene["camera_position"] = [1.2, -2.4, 1.6]
    scene["ball"] = {
        "type": "geometry",
        "subtype": "mesh",
        "path": "ball.obj",
        "transform_operators": [{"translate": [0, 0, 0.5]}],
    }
    for rows in [16, 50, 158, 500]:
        write_bumpy_ball(scratch / "ball.obj", rows)
        options = ["--format", "exr", "--overwrite", "--jobs", 1, "--set"]
        idle, busy = (
            bake(scene, scratch, *options, f"render/samples={samples}").cpu_seconds for samples in [1, 513]
        )
        print(f"{4 * rows**2} triangles: {(busy - idle) / 512 / 256**2 * 1e9:.0f} ns a path")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*SCENES, "triangles"])
    parser.add_argument("--pictures", type=Path, help="a folder for ours, Cycles' and Mitsuba's side by side")
    given = parser.parse_args()
    for part in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            if part == "triangles":
                triangles(Path(scratch))
            else:
                compare(part, Path(scratch), given.pictures)


if __name__ == "__main__":
    main()
