"""Writes a Blender scene as a simkiln scene: YAML, a GLB of what is rigid, and a PLY for each soft mesh."""

from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np

from . import roles
from .entries import Entry, body_keys, directed, plain, to_yaml, track
from .glb import Glb
from .matrices import Array, changes, is_flat, moves, quaternions, rigid_part, scaling, transform
from .messages import Findings, Message, Refusal
from .roles import Mutable
from .sampling import Samples, sample
from .surfaces import Surface, boxes_around, joined, outward, ply, welded

STAGE = "set"
EARTH_GRAVITY = 9.81


@dataclass
class Export:
    """What was written, and what it takes to bring the motion back."""

    mutables: list[Mutable]
    samples: Samples
    frames: range
    metres_per_unit: float
    # The name of the object that a line of the YAML, or a name in it, is about.
    owners: dict[int | str, str]
    warnings: list[Message]


def export(context: bpy.types.Context, path: Path, files: Path) -> Export:
    """`files` is the folder for the meshes, beside `path`. Nothing is written if there is a mistake."""
    scene, findings, names = context.scene, Findings(), roles.Names()
    limits = scene.simkiln if scene.simkiln.use_frames else scene
    frames = range(limits.frame_start, limits.frame_end + 1)
    if len(frames) < 2:
        findings.error(None, "There is no time to simulate. Set the end to a later frame than the start.")
    names.add(STAGE)
    mutables = roles.find(scene, names, findings)
    findings.refuse_errors()
    samples = sample(context, mutables, frames, findings)
    writer = Writer(scene, frames, samples, names, findings, files.name)
    mutables = [mutable for mutable in mutables if mutable.obj in samples]
    if not any(mutable.role in roles.SIMULATED for mutable in mutables):
        findings.error(None, "Nothing would move, since every marked body is left out.")
    text, paths = to_yaml(writer.describe(mutables))
    findings.refuse_errors()
    try:
        files.mkdir(parents=True, exist_ok=True)
        if writer.overrides:
            writer.glb.write(files / "set.glb")
        for name, data in writer.meshes.items():
            (files / name).write_bytes(data)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise Refusal(Message(f"The scene cannot be written: {error}")) from error
    owners: dict[int | str, str] = {mutable.name: mutable.obj.name for mutable in mutables}
    owners |= {line: owners[key] for line, keys in enumerate(paths, 1) for key in keys if key in owners}
    return Export(mutables, samples, frames, writer.metres, owners, findings.messages)


class Writer:
    def __init__(
        self,
        scene: bpy.types.Scene,
        frames: range,
        samples: Samples,
        names: roles.Names,
        findings: Findings,
        folder: str,
    ) -> None:
        self.scene, self.frames, self.samples = scene, frames, samples
        self.names, self.findings, self.folder = names, findings, folder
        self.metres: float = (
            1 if scene.unit_settings.system == "NONE" else plain(scene.unit_settings.scale_length)
        )
        self.fps: float = scene.render.fps / plain(scene.render.fps_base)
        self.times = np.arange(len(frames)) / self.fps
        self.glb = Glb(self.times)
        self.overrides: Entry = {}
        self.entries: Entry = {}
        self.meshes: dict[str, bytes] = {}
        # The name of the body that an object is or adds to, and that body's first pose.
        self.bodies: dict[bpy.types.Object, tuple[str, Array]] = {}

    def describe(self, mutables: list[Mutable]) -> Entry:
        # In this order, since the later ones name the earlier.
        steps = {
            "RIGID": self.rigid,
            "COLLIDER": self.collider,
            "CLOTH": self.deformable,
            "SOFT": self.deformable,
            "FORCE": self.force,
            "WIND": self.wind,
        }
        for role, step in steps.items():
            for mutable in (each for each in mutables if each.role == role):
                world = self.samples[mutable.obj].world
                if role != "COLLIDER" and is_flat(world if role in roles.DEFORMABLE else world[:1]):
                    self.findings.error(mutable.obj, "Its scale is 0 along an axis. Give it some size.")
                else:
                    step(mutable)
        stage = {"type": "stage", "path": f"{self.folder}/set.glb", "overrides": self.overrides}
        return self.settings() | ({STAGE: stage} if self.overrides else {}) | self.entries

    def settings(self) -> Entry:
        scene = self.scene
        pull = np.array(scene.gravity) * scene.use_gravity
        strength = float(np.linalg.norm(pull))
        if self.metres != 1 and plain(strength) == EARTH_GRAVITY:
            text = f"At this unit scale the scene's gravity is {strength * self.metres:.4g} m/s²."
            self.findings.warn(
                None, f"{text} For the Earth's, set it to 9.81 m/s² in the scene's properties."
            )
        return {
            "language_version": 2,
            "fps": self.fps,
            "simulation_time": float(self.times[-1]),
            "accuracy": scene.simkiln.accuracy,
            "variants": scene.simkiln.variants,
            "seed": scene.simkiln.seed,
            "gravity": plain(strength * self.metres),
            **({"gravity_direction": plain(pull / strength)} if strength else {}),
        }

    def world(self, obj: bpy.types.Object) -> Array:
        """From the object's own space to metres, on each frame."""
        return scaling(self.metres) @ self.samples[obj].world

    def shapes(self, obj: bpy.types.Object, pose: Array) -> list[Surface]:
        """Its surfaces in the frame of a pose, with any scale, mirror and shear baked in."""
        within = np.linalg.inv(pose) @ self.world(obj)[0]
        # Without the noise of single precision, copies of one mesh come out equal and are stored once.
        digits = 6 - int(np.log10(np.abs(within[:3, :3]).max() or 1))
        within[:3, :3], within[:3, 3] = within[:3, :3].round(digits), within[:3, 3].round(9)
        return [
            replace(
                each, vertices=transform(within, each.vertices), triangles=outward(each.triangles, within)
            )
            for each in self.samples[obj].surfaces
            if len(each.triangles)
        ]

    def add_node(self, mutable: Mutable, poses: Array, shapes: list[Surface]) -> None:
        named = [(self.names.add(f"{mutable.name}_part") if len(shapes) > 1 else "", each) for each in shapes]
        self.glb.body(mutable.name, poses, named)

    def rigid(self, mutable: Mutable) -> None:
        obj, settings, world = mutable.obj, mutable.settings, self.world(mutable.obj)
        pose = rigid_part(world[0])
        members = [each for each in (obj, *mutable.parts) if each in self.samples]
        shapes = [shape for each in members for shape in self.shapes(each, pose)]
        if not shapes:
            self.findings.error(obj, "It has no faces to collide with, and nor do its unmarked children.")
            return
        if moves(world):
            self.findings.warn(
                obj, "It starts at rest unless it has a Velocity, and its animation is not used."
            )
        for each in (each for each in members if self.samples[each].surfaces):
            if self.samples[each].deformed or changes(np.linalg.pinv(world) @ self.world(each)):
                self.findings.warn(
                    each, "It moves within its rigid body, but collides as on the first frame."
                )
        keys = {"physics": "rigidbody", **body_keys(mutable, self.findings)}
        if settings.shape == "MESH":
            self.add_node(mutable, pose[None], shapes)
            self.overrides[mutable.name] = keys | ({"concave": True} if settings.concave else {})
        else:
            points = np.concatenate([shape.vertices for shape in shapes])
            size = np.ptp(points, axis=0)
            pose[:3, 3] = transform(pose, points.min(axis=0)[None] + size / 2)[0]
            box = {"subtype": "cube", "size": plain(size)}
            shape = box if settings.shape == "BOX" else {"subtype": "sphere", "radius": plain(size.max() / 2)}
            self.entries[mutable.name] = {"type": "geometry", **shape, **keys, **self.placed(pose[None])}
        self.bodies |= dict.fromkeys(members, (mutable.name, pose))

    def collider(self, mutable: Mutable) -> None:
        obj, world = mutable.obj, self.world(mutable.obj)
        each, poses = self.samples[obj], rigid_part(world)
        shapes = self.shapes(obj, poses[0])
        if not shapes:
            if obj.simkiln.role == "COLLIDER" and not obj.children:
                self.findings.warn(obj, "It has no faces, so nothing collides with it.")
            return
        keys = body_keys(mutable, self.findings)
        if each.deformed or changes((np.linalg.inv(poses) @ world)[:, :3, :3]):
            whole = joined(each.surfaces)
            vertices = np.tile(whole.vertices, (len(world), 1, 1))
            for at, deformed in each.deformed.items():
                vertices[at, : len(deformed)] = deformed
            vertices = transform(world, vertices)
            whole = replace(whole, vertices=vertices[0], triangles=outward(whole.triangles, world[0]))
            self.glb.deforming_body(mutable.name, whole, vertices)
            # Cloth starts as Blender shows it on the first frame, which is where the artist fitted it.
            keys["ease_in"] = 0
        else:
            self.add_node(mutable, poses, shapes)
            keys = {"physics": "kinematic" if moves(poses) else "collision", **keys}
            if mutable.settings.concave and moves(poses):
                keys["concave"] = True
        self.overrides[mutable.name] = keys
        self.bodies[obj] = mutable.name, poses[0]

    def deformable(self, mutable: Mutable) -> None:
        obj, settings = mutable.obj, mutable.settings
        poses = rigid_part(self.world(obj))
        shapes = self.shapes(obj, poses[0])
        if not shapes:
            self.findings.error(obj, "It has no faces to simulate.")
            return
        vertices, triangles, particle_of = welded(shapes[0])
        if not len(triangles):
            self.findings.error(obj, "Its faces have no area.")
            return
        self.meshes[f"{mutable.name}.ply"] = ply(vertices, triangles)
        keys: Entry = {"type": "softbody", "mesh": f"{self.folder}/{mutable.name}.ply"}
        pinned = self.samples[obj].pinned
        pinned = np.unique(particle_of[pinned][particle_of[pinned] >= 0])
        if mutable.role == "CLOTH":
            keys |= {"kind": "trimesh", "preset": settings.fabric, "self_contacts": settings.self_contacts}
            keys["aero"] = {}
            own_key, attach_key, held = "pinned", "particles", pinned.tolist()
        else:
            cell = np.ptp(vertices, axis=0).max() / settings.resolution
            keys |= {"kind": "volumetric", "preset": settings.solid, "cell_size": plain(cell), "skin": True}
            own_key, attach_key, held = "pin_region", "region", boxes_around(vertices[pinned], cell)
        keys |= body_keys(mutable, self.findings)
        holder = settings.pin_object or roles.carrier(obj)
        if settings.pin_group and not held:
            self.findings.error(obj, f'No vertex of a face weighs 0.5 or more in "{settings.pin_group}".')
        elif held and holder:
            if holder in self.bodies and holder.simkiln.role not in roles.DEFORMABLE:
                keys["attach"] = {"to": self.bodies[holder][0], attach_key: held}
            else:
                self.findings.error(
                    obj, f'"{holder.name}" cannot hold pins. Pin to a rigid or collider mesh.'
                )
        elif held:
            keys[own_key] = held
            if self.samples[obj].deformed or changes((np.linalg.inv(poses) @ self.world(obj))[:, :3, :3]):
                text = "Its pins follow its location and rotation, but not its scale or deformation."
                self.findings.warn(obj, f"{text} To follow a character, set Pin To.")
        self.entries[mutable.name] = keys | self.placed(poses if own_key in keys else poses[:1])
        self.bodies[obj] = mutable.name, poses[0]

    def placed(self, poses: Array) -> Entry:
        tracks = {"translate": poses[:, :3, 3].tolist(), "orient": quaternions(poses).tolist()}
        keys: Entry = {"transform_operators": [{key: values[0]} for key, values in tracks.items()]}
        if moves(poses):
            keys["animation"] = {key: track(self.times, values) for key, values in tracks.items()}
        return keys

    def along_z(self, mutable: Mutable, key: str, spread: float) -> Entry:
        each = self.samples[mutable.obj]
        directions = rigid_part(each.world)[:, :3, 2].round(7)
        return directed(key, np.array(each.amounts), spread, directions, self.times)

    def force(self, mutable: Mutable) -> None:
        settings = mutable.settings
        if settings.target not in self.bodies:
            self.findings.error(
                mutable.obj, f'Its target "{settings.target.name}" takes no part in the bake.'
            )
            return
        target, pose = self.bodies[settings.target]
        keys: Entry = {"type": "force", "target": target, "space": "world"}
        keys |= self.along_z(mutable, "force", settings.strength_spread)
        if settings.at_center:
            keys["at"] = "center_of_mass"
        else:
            offset = (np.linalg.inv(pose) @ self.world(mutable.obj)[0])[:3, 3]
            keys["transform_operators"] = [{"translate": plain(offset)}]
        if settings.use_frames:
            frames = np.array(self.frames)
            is_on = (settings.frame_start <= frames) & (frames < settings.frame_end)
            switches = np.r_[True, is_on[1:] != is_on[:-1]]
            keys.setdefault("animation", {})["enabled"] = track(
                self.times[switches], is_on[switches].tolist()
            )
        self.entries[mutable.name] = keys

    def wind(self, mutable: Mutable) -> None:
        settings = mutable.settings
        self.entries[mutable.name] = {
            "type": "wind",
            "turbulence": plain(settings.turbulence),
            "turbulence_scale": plain(settings.gust_size),
            **self.along_z(mutable, "velocity", settings.speed_spread),
        }
