"""How long after a save a scene of 20 bodies is on screen again. The target is 300 ms.

Usage: python benches/viewer.py [SIMKILN]

It needs Chromium, and `npm ci` in tests/interop and tests/interop/viewer. The browser draws
in software, so the time that it takes to fill the pixels is given apart.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, SIMKILN

SAVES = 15
SCENE = """
parent_config: studio
simulation_time: 4
shape:
  count: 20
  type: geometry
  subtype: {distribution_type: set, values: [cube, sphere, cylinder, cone, capsule]}
  physics: rigidbody
  color: {distribution_type: color}
  placement: {region: [[-1.5, -1.5, 1], [1.5, 1.5, 4]]}
  transform_operators: [scale: 0.5]
"""


def main() -> None:
    simkiln = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else SIMKILN
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder) / "scene.yaml"
        scene.write_text(SCENE)
        command = ["node", ROOT / "tests/interop/viewer/reload.js", simkiln, scene, SAVES]
        lines = subprocess.check_output([str(part) for part in command], text=True).splitlines()
    columns = zip(*(map(int, line.split()) for line in lines), strict=True)
    for name, times in zip(["handed to WebGL", "on screen"], columns, strict=True):
        print(f"{name}: median {statistics.median(times):.0f} ms, worst {max(times)} ms")


if __name__ == "__main__":
    main()
