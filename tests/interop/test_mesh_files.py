"""Blender shows the same triangles and colours in an exporter's file as in our GLB of it."""

import base64
import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from check import run
from PIL import Image

HERE = Path(__file__).parent
POINTS = np.array([[x, y, z] for z in (0, 3) for y in (0, 2) for x in (0, 1)], np.float32)
SIDES = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
FACES = np.array([three for a, b, c, d in SIDES for three in ([a, b, c], [a, c, d])], np.uint32)
# No triangle's centre lies on the edge of a texel.
UVS = np.random.default_rng(1).random((8, 2), np.float32)
PIXELS = np.random.default_rng(2).integers(0, 256, (4, 4, 3), np.uint8)


def image(kind, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(PIXELS).convert(mode).save(file, kind, **options)
    return file.getvalue()


def rows(start, table, end=""):
    return "".join(f"{start}{' '.join(map(str, row))}{end}\n" for row in table)


def stl(name="a", normal="0 0 0", shift=0):
    loops = (rows("vertex ", corners + shift) for corners in POINTS[FACES])
    facets = "".join(f"facet normal {normal}\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid{name and ' '}{name}\n{facets}endsolid {name}\n"


def obj(mtl="map_Kd t.png", head="mtllib b.mtl\nusemtl paint", end="", plain=0, **more):
    """The first `plain` faces have no UVs."""
    corners = [[f"{at}/{at}" for at in face] for face in FACES[plain:] + 1]
    faces = rows("f ", FACES[:plain] + 1) + rows("f ", corners, end)
    text = f"{head}\n{rows('v ', POINTS)}{rows('vt ', UVS)}{faces}"
    return {"a.obj": text, "b.mtl": f"newmtl paint\nNs 250\nillum 2\n{mtl}\n", **more}


def ply():
    colors = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue", "alpha"))
    vertices = [[*point, *rgb, 255] for point, rgb in zip(POINTS, PIXELS.reshape(-1, 3), strict=False)]
    return (
        "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
        f"{colors}element face 12\nproperty list uchar int vertex_indices\nend_header\n"
        f"{rows('', vertices)}{rows('3 ', FACES)}"
    )


def gltf(material, node=None, extension=None):
    arrays = [POINTS, FACES.reshape(-1, 1), UVS, UVS[::-1], np.array([[0, 0, 0], [5, 1, 0]], np.float32)]
    uri = "data:application/octet-stream;base64,"
    attributes = {"POSITION": 0, "TEXCOORD_0": 2, "TEXCOORD_1": 3}
    file = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, **(node or {})}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 1, "material": 0}]}],
        "materials": [material],
        "textures": [{"source": 0}],
        "images": [{"uri": "t.png"}],
        "buffers": [
            {"byteLength": a.nbytes, "uri": uri + base64.b64encode(a.tobytes()).decode()} for a in arrays
        ],
        "bufferViews": [{"buffer": at, "byteLength": a.nbytes} for at, a in enumerate(arrays)],
        "accessors": [
            {
                "bufferView": at,
                "componentType": 5125 if a.dtype == np.uint32 else 5126,
                "count": len(a),
                "type": {1: "SCALAR", 2: "VEC2", 3: "VEC3"}[a.shape[1]],
            }
            for at, a in enumerate(arrays)
        ],
    }
    if extension:
        file["extensionsUsed"] = file["extensionsRequired"] = [extension]
    return {"a.gltf": json.dumps(file)}


def beside(files, reference):
    """Blender cannot read these files, so it is given the same thing in a spelling that it can."""
    return files | {f"reference/{name}": content for name, content in reference.items()}


def two_images():
    """A PLY whose faces take turns at two images, beside the OBJ of that."""
    header = (
        ply()
        .split("property uchar")[0]
        .replace("element", "comment TextureFile t.png\ncomment TextureFile u.png\nelement")
    )
    header += "element face 12\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n"
    faces = [[3, *face, 6, *UVS[face].flat, at % 2] for at, face in enumerate(FACES)]
    text = f"{header}property int texnumber\nend_header\n{rows('', POINTS)}{rows('', faces)}"
    start, *lines = obj()["a.obj"].split("\nf ")
    turns = "".join(f"\nusemtl m{at % 2}\nf {line}" for at, line in enumerate(lines))
    mtl = "newmtl m0\nPr 0.6\nmap_Kd t.png\nnewmtl m1\nPr 0.6\nmap_Kd u.png\n"
    grey = {"u.png": image("png", "L")}
    return beside({"a.ply": text} | grey, {"a.obj": start + turns, "b.mtl": mtl} | grey)


def with_hidden_node():
    file = json.loads(gltf({}, extension="KHR_node_visibility")["a.gltf"])
    hidden = {"KHR_node_visibility": {"visible": False}}
    file["nodes"].append({"mesh": 0, "translation": [5, 0, 0], "extensions": hidden})
    file["scenes"] = [{"nodes": [0, 1]}]
    return beside({"a.gltf": json.dumps(file)}, gltf({}))


TEXTURE = {"index": 0}
GLOSSY = {
    "diffuseFactor": [1, 0.5, 0, 1],
    "diffuseTexture": TEXTURE,
    "specularFactor": [0, 0, 0],
    "glossinessFactor": 0.2,
}
SPECULAR_GLOSSINESS, INSTANCING = "KHR_materials_pbrSpecularGlossiness", "EXT_mesh_gpu_instancing"
IMAGES = {
    "a.webp": image("webp", lossless=True),
    "a.tga": image("tga", compression="tga_rle"),
    "grey.tga": image("tga", "L"),
    "a.bmp": image("bmp"),
    "palette.bmp": image("bmp", "P"),
    "a.tif": image("tiff", "RGBA", compression="tiff_lzw"),
}
# The first file of each is the mesh.
CASES = {
    "stl of two solids": {"a.stl": stl() + stl("b", shift=5)},
    "stl with no name": {"a.stl": stl("")},
    "stl with nan normals": {"a.stl": stl(normal="nan nan nan")},
    "stl with a byte order mark": {"A.STL": "\ufeff" + stl().replace("\n", "\r\n")},
    "obj with one number for a colour": obj("Kd 1 0.5 0\nKa 0.2"),
    "obj with continued lines": {**obj(), "a.obj": obj()["a.obj"].replace("f ", "f \\\n")},
    "obj with comments": obj(end=" # a face"),
    "obj with a tiled image": obj("map_Kd -s 4 3 1 -o 0.1 0.2 0 t.png"),
    "obj with UVs on some faces": obj(plain=3),
    "obj with a quoted image": obj('map_Kd "t.png"'),
    "obj with a stranger's path": obj("map_Kd C:\\Users\\ann\\t.png"),
    "obj with two libraries": beside(
        obj(head="mtllib c.mtl b.mtl\nusemtl paint", **{"c.mtl": "newmtl x"}), obj()
    ),
    "obj in another letter case": beside(obj("map_kd T.PNG", "MTLLIB B.MTL\nusemtl paint"), obj()),
    "obj with the library of its name": obj(head="usemtl paint", **{"a.mtl": obj()["b.mtl"]}),
    "ply with colours": {"a.ply": ply()},
    "ply with two images": two_images(),
    "gltf with a hidden node": with_hidden_node(),
    "ply from Windows": {"a.ply": ply().replace("\n", "\r\n")},
    "gltf with specular and glossiness": gltf(
        {"extensions": {SPECULAR_GLOSSINESS: GLOSSY}}, extension=SPECULAR_GLOSSINESS
    ),
    "gltf that is unlit": gltf(
        {"pbrMetallicRoughness": {"baseColorTexture": TEXTURE}, "extensions": {"KHR_materials_unlit": {}}}
    ),
    "gltf with two UV sets": gltf(
        {
            "pbrMetallicRoughness": {
                "baseColorTexture": TEXTURE,
                "metallicRoughnessTexture": {"index": 0, "texCoord": 1},
            }
        }
    ),
    "gltf with instances": gltf(
        {}, {"scale": [2, 1, 1], "extensions": {INSTANCING: {"attributes": {"TRANSLATION": 4}}}}, INSTANCING
    ),
} | {f"image {name}": obj(f"map_Kd {name}", **{name: content}) for name, content in IMAGES.items()}


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    """For each case, the triangles of its file and those of our GLB."""
    top, pairs = tmp_path_factory.mktemp("mesh_files"), {}
    for at, (case, files) in enumerate(CASES.items()):
        folder, mesh = top / str(at), next(iter(files))
        (folder / "reference").mkdir(parents=True)
        # `json.dumps` writes the parcel as a surrogate pair.
        part = {"type": "geometry", "subtype": "mesh", "path": mesh, "label": "box \N{PACKAGE}"}
        scene = json.dumps({"simulation_time": 0, "up_axis": "Y", "part": part})
        for name, content in (
            files | {"t.png": image("png"), "reference/t.png": image("png"), "s.json": scene}
        ).items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        run(os.environ["SIMKILN"], "bake", folder / "s.json", "-o", folder / "out.glb", "--strict")
        theirs = next((name for name in files if name.startswith("reference/")), mesh)
        pairs[case] = [str(folder / theirs), str(folder / "out.glb")]
    run(sys.executable, HERE / "mesh_files_blender.py", top / "shown.json", *sum(pairs.values(), []))
    found = json.loads((top / "shown.json").read_text())
    return {case: [found[file] for file in pair] for case, pair in pairs.items()}


@pytest.mark.parametrize("case", CASES)
def test_blender_agrees(shown, case):
    theirs, ours = (sorted(each, key=lambda it: np.round(it["center"], 3).tolist()) for each in shown[case])
    assert len(theirs) == len(ours) >= len(FACES)
    assert case.startswith("stl") or {"color", "unlit"} & theirs[0].keys()
    for expected, found in zip(theirs, ours, strict=True):
        for key, value in expected.items():
            # Blender keeps a glTF's vertex colours in 8 bits.
            tolerance = 0.005 if case.startswith("ply") and key == "color" else 1e-5
            assert np.allclose(found[key], value, atol=tolerance), (key, expected, found)


def test_blender_shows_the_sky_of_a_usdz_as_our_camera_does(tmp_path):
    Image.fromarray(PIXELS).resize((256, 128), Image.NEAREST).save(tmp_path / "sky.tga")
    lens = {"screen_width": 32, "screen_height": 32, "focal_length": 18, "horizontal_aperture": 36}
    for up in "YZ":
        scene = {
            "simulation_time": 0,
            "up_axis": up,
            "dome": {"type": "light", "subtype": "dome", "texture_path": "sky.tga"},
            "dot": {
                "type": "geometry",
                "subtype": "sphere",
                "transform_operators": [{"translate": [90, 50, 40]}],
            },
            "camera": {"type": "camera", "camera_parameters": lens, "look_at": "dot"},
        }
        scene["dome"]["transform_operators"] = [{f"rotate{up}": 30}]
        (tmp_path / "s.json").write_text(json.dumps(scene))
        run(os.environ["SIMKILN"], "bake", tmp_path / "s.json", "-o", tmp_path / up, "--format", "usdz,rgb")
    folders = [tmp_path / up / "000000" for up in "YZ"]
    run(sys.executable, HERE / "sky_blender.py", *(folder / "scene.usdz" for folder in folders))
    for folder in folders:
        files = [folder / "scene.usdz.png", folder / "camera/rgb/0000.png"]
        theirs, ours = (np.array(Image.open(file).convert("RGB"), float) for file in files)
        # The two blur the edges between the image's patches differently.
        assert np.quantile(np.abs(theirs - ours).max(axis=-1), 0.7) <= 6, folder
