"""What a variant's `states.npz` and `report.json` say that a player should show."""

import copy
import json
import math

import numpy as np
import yaml
from scipy.spatial import KDTree

TOLERANCE_METERS = 1e-4
# The most particles that get a glTF node each; more are drawn as one mesh of tetrahedra.
MAX_NODES = 1000


def corners(positions, quaternions, reach=1.0):
    """The origin of each pose and the points `reach` along its axes, so that turns count in metres."""
    w, axis = quaternions[..., None, :1], quaternions[..., None, 1:]
    points = np.multiply.outer(reach, np.vstack([np.zeros(3), np.eye(3)]))
    return positions[..., None, :] + points + 2 * np.cross(axis, np.cross(axis, points) + w * points)


def alive(points):
    return ~np.isnan(points[..., 0])


class Expected:
    def __init__(self, folder, reaches=None):
        """Turns are measured 1 m from a body's origin, or as far as `reaches` gives for its name."""
        self.states = dict(np.load(folder / "states.npz", allow_pickle=False))
        self.reaches = [(reaches or {}).get(name, 1.0) for name in self.states["rigid/names"]]
        names, parents = self.states["rigid/names"].tolist(), self.states.get("rigid/parent", [])
        self.parents = {at: names.index(parent) for at, parent in enumerate(parents) if parent}
        self.shards = [at for at in self.parents if names[at].removeprefix(f"{parents[at]}/").isdigit()]
        ((root, entries),) = yaml.safe_load((folder / "resolved.yaml").read_text()).items()
        self.is_z_up = entries.get("up_axis", "Z" if root == "simkiln" else "Y").upper() == "Z"
        self.fps = float(entries.get("fps", 30))
        self.blended = math.ceil(entries.get("loop", 0) * self.fps)
        self.events = json.loads((folder / "report.json").read_text())["events"]
        self.soft = self.groups("soft/") + self.groups("water/")
        sizes = {name: self.points("particles", name).shape[1] for name in self.groups("particles/")}
        self.few = {name: size for name, size in sizes.items() if size <= MAX_NODES}
        self.many = [name for name in sizes if name not in self.few]

    def groups(self, prefix):
        keys = (key for key in self.states if key.startswith(prefix) and key.endswith("/position"))
        return [key.removeprefix(prefix).removesuffix("/position") for key in keys]

    def y_up(self, vectors):
        return vectors[..., [0, 2, 1]] * [1, 1, -1] if self.is_z_up else vectors

    def points(self, kind, name):
        return self.y_up(self.states[f"{kind}/{name}/position"])

    def request(self):
        particles = [f"{name}#{i}" for name, size in self.few.items() for i in range(size)]
        return {
            "fps": self.fps,
            "frames": len(self.states["time"]),
            "posed": self.states["rigid/names"].tolist() + particles,
            "deformed": self.soft + self.many,
            "smooth": self.soft,
        }

    def worst_error(self, frames):
        poses = np.array([frame["poses"] for frame in frames]).reshape(len(frames), -1, 7)
        count = len(self.states["rigid/names"])
        turns = self.states["rigid/orientation"]
        turns = np.concatenate([turns[..., :1], self.y_up(turns[..., 1:])], axis=-1)
        expected = corners(self.y_up(self.states["rigid/position"]), turns, self.reaches)
        errors = [corners(poses[:, :count, :3], poses[:, :count, 3:], self.reaches) - expected]
        if self.few:
            points = np.concatenate([self.points("particles", name) for name in self.few], axis=1)
            errors.append((poses[:, count:, :3] - points)[alive(points)])
        for at, name in enumerate(self.soft + self.many):
            shown = np.array([frame["vertices"][at] for frame in frames])
            if name in self.many:
                errors.append(self.cloud_error(name, shown))
            else:
                errors.append(self.surface_error(name, shown))
        return np.max([np.linalg.norm(error, axis=-1).max(initial=0) for error in errors])

    def cloud_error(self, name, shown):
        """Each living particle has one tetrahedron, in some colour's mesh. The rest are points."""
        errors = []
        for solids, points in zip(
            shown.reshape(len(shown), -1, 4, 3), self.points("particles", name), strict=True
        ):
            centres = solids[np.ptp(solids, axis=1).max(axis=-1) > TOLERANCE_METERS].mean(axis=1)
            points = points[alive(points)]
            assert len(centres) == len(points), f"{name} shows {len(centres)} of {len(points)} particles"
            if len(points):
                errors.append(centres[KDTree(centres).query(points)[1]] - points)
        return np.concatenate(errors)

    def presence(self):
        """For each posed node, the frames in which it is there."""
        particles = [alive(self.points("particles", name)) for name in self.few]
        always = np.ones(self.states["rigid/position"].shape[:2], bool)
        return np.concatenate([self.states.get("rigid/present", always), *particles], axis=1)

    def check_presence(self, frame, counts, present):
        """`counts` has the meshes shown under each posed node. What is absent shows none of its own."""
        own = np.array(counts[: len(present)])
        for at, parent in self.parents.items():
            own[parent] -= counts[at]
        for at in np.flatnonzero(~present & (own != 0)):
            raise AssertionError(f"{self.request()['posed'][at]} shows in frame {frame}")
        assert all(own[at] for at in self.shards if present[at]), f"a shard is missing in frame {frame}"

    def check_colors(self, frames):
        """What is absent shows nothing, and an event called `reddens` turns blue to red on time."""
        request, present = self.request(), self.presence()
        names = request["posed"] + request["deformed"]
        for frame in range(len(present)):
            self.check_presence(frame, [len(colors) for colors in frames[frame]["colors"]], present[frame])
        for event in (event for event in self.events if event["name"] == "reddens"):
            suffix = f"#{event['particle']}" if "particle" in event else ""
            at = names.index(event["mutable"] + suffix)
            for frame, time in enumerate(self.states["time"]):
                if at >= present.shape[1] or present[frame, at]:
                    color = [1, 0, 0] if time >= event["time"] else [0, 0, 1]
                    shown = frames[frame]["colors"][at]
                    assert shown == [color], f"{names[at]} is {shown} in frame {frame}"

    def surface(self, name):
        prefix = f"soft/{name}/skin_" if f"soft/{name}/skin_position" in self.states else f"soft/{name}/"
        prefix = f"water/{name}/" if f"water/{name}/position" in self.states else prefix
        return self.y_up(self.states[f"{prefix}position"])[:, np.unique(self.states[f"{prefix}triangles"])]

    def surface_error(self, name, shown):
        """The vertices that are shown and those of the arrays' surface must lie on each other."""
        errors = []
        for frames in zip(shown, self.surface(name), strict=True):
            errors += [b[KDTree(b).query(a)[1]] - a for a, b in (frames, frames[::-1])]
        return np.concatenate(errors)

    def unblend(self, frames):
        """A loop must end as it starts. Its blended frames are not those of the arrays."""
        if self.blended:
            for first, last in zip(frames[0]["vertices"], frames[-1]["vertices"], strict=True):
                assert np.abs(np.subtract(first, last)).max() < TOLERANCE_METERS, "the loop jumps"
            count = len(frames)
            timed = (key for key, array in self.states.items() if array.shape[:1] == (count,))
            self = copy.copy(self)
            self.states = self.states | {key: self.states[key][: -self.blended] for key in timed}
        return self, frames[: len(frames) - self.blended]
