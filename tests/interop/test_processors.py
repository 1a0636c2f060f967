"""An emulated processor of 2008, with no AVX or fused multiply-add, bakes the same bytes as this one."""

import json
import os
import platform
from pathlib import Path

import pytest
from check import run

SCENE = """
parent_config: studio
simulation_time: 0.2
screen_width: 32
screen_height: 24
render: {samples: 2}
pond: {type: water, size: 2, center: [3, 0], level: 0.4, waves: {height: 0.1, length: 1}, cells: 4}
gust: {type: wind, velocity: [2, 0, 0], turbulence: 0.5}
blast: {type: field, subtype: explosion, time: 0.05, strength: 1, radius: 3, turbulence: 0.5}
part:
  count: 4
  type: geometry
  subtype: {distribution_type: set, values: [cube, cone, torus, sphere]}
  physics: rigidbody
  initial_velocity: [0, 0, -2]
  initial_angular_velocity: {distribution_type: range, start: [-90, -90, -90], end: [90, 90, 90]}
  transform_operators: [scale: 0.2]
  placement: {region: [[-1, 1, 0], [3, 1.6, 0.5]]}
brick:
  {type: geometry, subtype: cube, size: 0.3, physics: rigidbody, initial_velocity: [0, 0, -3],
   fracture: {pieces: 6, strength: 1e4}, transform_operators: [translate: [0, -1, 0.2]]}
raft:
  {type: geometry, subtype: cube, size: 0.3, physics: rigidbody, density: 400,
   transform_operators: [translate: [3, 0, 0.4]]}
bob:
  {type: geometry, subtype: sphere, radius: 0.1, physics: rigidbody,
   transform_operators: [translate: [1, 0, 2]]}
hinge: {type: joint, subtype: revolute, body0: bob, anchor: [0, 0, 2], axis: [0, 1, 0]}
sheet:
  {type: softbody, kind: cloth, cells: 4, preset: cotton, pinned: [0],
   transform_operators: [translate: [-2, 0, 0.1]]}
jelly:
  {type: softbody, kind: cuboid, cells: 2, half_extents: [0.1, 0.1, 0.1],
   transform_operators: [translate: [1, -1, 0.12]]}
dust:
  type: particles
  number: 40
  position: [random(), random(), 0.1]
  forces: [vec: [sin(9 * y), "exp(-x) * cos(t)", "pow(abs(z), 1.5)"]]
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the binary is for another family")
def test_an_older_processor_gives_the_same_bytes(tmp_path):
    (tmp_path / "scene.yaml").write_text(SCENE)
    checksums = []
    for name, emulator in [("here", []), ("older", ["qemu-x86_64", "-cpu", "Nehalem"])]:
        bake = [
            Path(os.environ["SIMKILN"]).absolute(),
            "bake",
            tmp_path / "scene.yaml",
            "-o",
            tmp_path / name,
        ]
        run(*emulator, *bake, "--format", "npz,glb,usdc,abc,rgb,depth,flow,coco", "--frames", 3)
        report = json.loads((tmp_path / name / "000000/report.json").read_text())
        assert [event["name"] for event in report["events"]] == ["break"]
        checksums.append(report["checksums"])
    assert checksums[0] == checksums[1] and len(checksums[0]) >= 8
