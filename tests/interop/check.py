"""check.py SIMKILN SCENE...: bakes each scene and reads it back with other people's software.

A player is asked for `posed` nodes and `deformed` ones by name. For every frame it answers with
the world position and quaternion (w first) of each of the former, and the world vertices shown
under each of the latter, in glTF's axes, and with the colours shown under both. All must match
`states.npz` and the events of `report.json`.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import yaml
from expected import TOLERANCE_METERS, Expected

HERE = Path(__file__).parent


def run(*command):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def play(player, file, expected, scratch, tolerance=TOLERANCE_METERS):
    scratch = Path(tempfile.mkdtemp(dir=scratch))
    request, out = scratch / "request.json", scratch / "played.json"
    request.write_text(json.dumps(expected.request()))
    run(*player, file, request, out)
    played = json.loads(out.read_text())
    out.unlink()
    assert not played["problems"], played["problems"]
    assert played.get("animations", 1) == 1, "there must be exactly one animation"
    expected, frames = expected.unblend(played["frames"])
    error = expected.worst_error(frames)
    assert error < tolerance, f"it plays {1000 * error:.3f} mm from the arrays"
    expected.check_colors(frames)
    return f"within {1000 * error:.4f} mm"


def read_with(reader, *files):
    return run(sys.executable, HERE / reader, *files).splitlines()[-1]


def check_schema(schema, scene):
    schema.validate(yaml.safe_load(scene.read_text()))
    return "valid"


def check_schema_refuses(schema):
    cube = {"type": "geometry", "subtype": "cube"}
    mistakes = [
        {"fps": "fast"},
        {"a": {"type": "geometri"}},
        {"a": {"type": "geometry"}},
        {"a": {**cube, "mass": -1}},
        {"a": {**cube, "size": [1, 2]}},
        {"a": {**cube, "transform_operators": [{"translat": [0, 0, 1]}]}},
        {"a": {**cube, "mass": {"distribution_type": "range", "start": 1}}},
        {"a": {"distribution_type": "range", "start": 1, "end": 2, "stop": 3}},
    ]
    for mistake in mistakes:
        assert not schema.is_valid(mistake), mistake
        assert not schema.is_valid({"simkiln": mistake}), mistake
    return f"refuses {len(mistakes)} mistakes"


def checks(simkiln, scenes, scratch):
    """Each check as a title, a function and its arguments."""
    schema = json.loads(run(simkiln, "schema"))
    jsonschema.Draft7Validator.check_schema(schema)
    schema = jsonschema.Draft7Validator(schema)
    yield "the schema", check_schema_refuses, [schema]
    three, blender = ["node", HERE / "play_three.js"], [sys.executable, HERE / "play_blender.py"]
    for number, scene in enumerate(scenes):
        out = scratch / str(number)
        is_stage = scene.suffix == ".usda"
        formats = "glb,gltf,npz,usda,usdc,usdz,abc" + ",usd-layer" * is_stage
        strict = ["--strict"] * (scene.parent.name == "samples" and "softbody" in scene.read_text())
        run(simkiln, "bake", scene, "-o", out, "--variant", 0, "--format", formats, *strict)
        folder = out / "000000"
        expected = Expected(folder)
        if is_stage:
            yield f"{scene.name} under its motion layer", read_with, ["usd_layer.py", folder]
        else:
            yield f"{scene.name} by the schema", check_schema, [schema, scene]
        yield f"{scene.name} as USD in usd-core", read_with, ["usd_pixar.py", folder]
        yield f"{scene.name} as USD in Blender", read_with, ["usd_blender.py", folder]
        yield f"{scene.name} as Alembic in Blender", read_with, ["abc_blender.py", folder]
        for title, player, file in [
            ("GLB in the validator and three.js", three, "scene.glb"),
            ("glTF in the validator and three.js", three, "scene.gltf"),
            ("GLB in Blender", blender, "scene.glb"),
        ]:
            yield f"{scene.name} as {title}", play, [player, folder / file, expected, scratch]


def main():
    simkiln, *scenes = map(Path, sys.argv[1:])
    passed = failed = 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        planned = checks(simkiln, scenes, Path(scratch))
        for title, outcome in [(title, pool.submit(check, *given)) for title, check, given in planned]:
            try:
                print(f"ok    {title}: {outcome.result()}", flush=True)
                passed += 1
            except (AssertionError, jsonschema.ValidationError) as error:
                print(f"FAIL  {title}: {str(error)[:2000]}", flush=True)
                failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
