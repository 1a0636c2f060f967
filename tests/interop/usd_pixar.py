"""usd_pixar.py FOLDER: validates and plays a variant's USD files with Pixar's library."""

import numpy as np
from pxr import Usd, UsdGeom, UsdShade, UsdValidation
from usd_scene import check


def validate(stage):
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert len(validators) > 10, "the validators did not load"
    findings = [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)]
    # The wheel holds no shader definitions, so it does not know even UsdPreviewSurface.
    findings = [text for text in findings if "not found in sdrRegistry" not in text]
    assert not findings, findings[:5]
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        if mesh := UsdGeom.Mesh(prim):
            for time in mesh.GetPointsAttr().GetTimeSamples() or [0]:
                points = len(mesh.GetPointsAttr().Get(time))
                corners, counts = mesh.GetFaceVertexIndicesAttr(), mesh.GetFaceVertexCountsAttr()
                is_valid, why = UsdGeom.Mesh.ValidateTopology(corners.Get(time), counts.Get(time), points)
                assert is_valid, f"{prim.GetPath()} at {time}: {why}"
                normals = mesh.GetNormalsAttr().Get(time)
                assert normals is None or len(normals) == points, f"{prim.GetPath()} at {time}"


class Stage:
    def __init__(self, file, expected):
        self.stage, self.y_up, self.frame = Usd.Stage.Open(str(file)), expected.y_up, 0
        validate(self.stage)
        assert UsdGeom.GetStageUpAxis(self.stage) == ("Z" if expected.is_z_up else "Y")
        assert UsdGeom.GetStageMetersPerUnit(self.stage) == 1
        assert self.stage.GetTimeCodesPerSecond() == expected.fps
        self.prims = {
            prim.GetAttribute("userProperties:name").Get() or prim.GetName(): prim
            for prim in self.stage.Traverse()
            if prim.HasAttribute("userProperties:label")
        }

    def go_to(self, frame):
        self.frame = frame

    def matrix(self, prim):
        return UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(self.frame)

    def pose(self, name):
        matrix = self.matrix(self.prims[name])
        turn = matrix.RemoveScaleShear().ExtractRotationQuat()
        position, axis = self.y_up(np.array([matrix.ExtractTranslation(), turn.imaginary]))
        return [*position, turn.real, *axis]

    def shown(self, name):
        prims = map(UsdGeom.PointBased, Usd.PrimRange(self.prims[name], Usd.TraverseInstanceProxies()))
        return [prim for prim in prims if prim and prim.ComputeVisibility(self.frame) != "invisible"]

    def points(self, name):
        shown = [np.empty((0, 3))]
        for prim in self.shown(name):
            matrix = np.array(self.matrix(prim))
            local = np.array(prim.GetPointsAttr().Get(self.frame)).reshape(-1, 3)
            shown.append(local @ matrix[:3, :3] + matrix[3, :3])
        return self.y_up(np.concatenate(shown))

    def colors(self, name):
        materials = (UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0] for prim in self.shown(name))
        return [
            tuple(material.ComputeSurfaceSource()[0].GetInput("diffuseColor").Get()) for material in materials
        ]


if __name__ == "__main__":
    check(Stage)
