"""Glass, an emissive part, a cut-out and a tiled texture are the same after a bake as before it."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from check import run
from pxr import Usd, UsdGeom, UsdShade

HERE = Path(__file__).parent
BLENDER = [sys.executable, HERE / "materials_blender.py"]
MUTABLES = {
    "rigid": {"type": "geometry", "subtype": "mesh", "path": "source.glb", "physics": "rigidbody"},
    "soft": {"type": "softbody", "kind": "trimesh", "mesh": "source.glb"},
}


def in_blender(file):
    run(*BLENDER, "describe", file, file.with_suffix(".json"))
    return json.loads(file.with_suffix(".json").read_text())


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The GLB, and what Blender finds in it."""
    file = tmp_path_factory.mktemp("materials") / "source.glb"
    run(*BLENDER, "make", file)
    return file, in_blender(file)


@pytest.fixture(scope="module", params=MUTABLES)
def baked(source, request):
    scene, out = source[0].with_name(f"{request.param}.yaml"), source[0].with_name(request.param)
    scene.write_text(json.dumps({"simulation_time": 0.1, "part": MUTABLES[request.param]}))
    run(os.environ["SIMKILN"], "bake", scene, "-o", out, "--format", "glb,usdc")
    return out / "000000"


def test_the_source_has_what_is_to_be_kept(source):
    _, found = source
    assert (found["Clear glass"]["Transmission Weight"], found["Clear glass"]["IOR"]) == (1, 1.33)
    assert found["Lamp"]["Emission Strength"] == 6
    assert found["Leaf"]["Alpha"]["Value_001"]["Value_001"] == 0.3
    tiles = found["Tiles"]["Base Color"]
    assert (tiles["extension"], tiles["Vector"]["Scale"]) == ("MIRROR", [4, 3, 1])


def test_blender_finds_the_same_names_and_values_in_the_glb(source, baked):
    assert in_blender(baked / "scene.glb") == source[1]


def test_the_validator_has_no_complaint(baked):
    assert json.loads(run("node", HERE / "validate.js", baked / "scene.glb")) == []


def connected(shader, name):
    (connection,), _ = shader.GetInput(name).GetConnectedSources()
    return UsdShade.Shader(connection.source), connection.sourceName


def test_usd_holds_what_a_preview_surface_can(source, baked):
    stage, shaders, meshes = Usd.Stage.Open(str(baked / "scene.usdc")), {}, {}
    for mesh in filter(None, map(UsdGeom.Mesh, stage.Traverse())):
        material, _ = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()
        name = material.GetPrim().GetAttribute("userProperties:name").Get() or material.GetPrim().GetName()
        shaders[name], meshes[name] = material.ComputeSurfaceSource()[0], mesh
    assert shaders.keys() == source[1].keys()

    def values(shader, *names):
        return np.hstack([shader.GetInput(name).Get() for name in names])

    assert np.allclose(values(shaders["Clear glass"], "opacity", "ior"), [0, 1.33])
    assert np.allclose(values(shaders["Lamp"], "emissiveColor", "clearcoat"), [6, 3, 1.5, 0.5])
    leaf, output = connected(shaders["Leaf"], "opacity")
    assert (output, leaf.GetInput("wrapS").Get()) == ("a", "clamp")
    assert np.allclose(values(shaders["Leaf"], "opacityThreshold"), 0.3)
    tiles, _ = connected(shaders["Tiles"], "diffuseColor")
    assert tiles.GetInput("wrapT").Get() == "mirror" and tiles.GetInput("file").Get().resolvedPath
    # Blender's image coordinates run the way USD's do, so these are the numbers of its mapping node.
    transform, _ = connected(tiles, "st")
    expected = [0.1, 0.2, np.degrees(0.5), 4, 3]
    assert np.allclose(values(transform, "translation", "rotation", "scale"), expected, atol=1e-5)
    primvar = connected(transform, "in")[0].GetInput("varname").Get()
    uvs = np.array(UsdGeom.PrimvarsAPI(meshes["Tiles"]).GetPrimvar(primvar).Get(0))
    assert {tuple(uv) for uv in uvs.round(4).tolist()} == {tuple(uv[2:]) for uv in source[1]["Tiles"]["uvs"]}
