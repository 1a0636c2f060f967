"""Starts, follows, cancels and clears a bake. One runs at a time, and the last one stays until it ends."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import bpy

from . import playback, program, roles
from .export import export
from .messages import Message, Refusal, post

POLL_SECONDS = 0.1
# The bake that is shown, and the one before it for Undo.
KEPT_BAKES = 2


@dataclass
class Job:
    """It holds ids, since Undo may free the scene and its objects while the program runs."""

    run: program.Run
    folder: Path
    scene: int
    objects: dict[str, int]
    variants: int
    owners: dict[int | str, str]
    warnings: list[Message]


job: Job | None = None
# The folders that this session baked for each scene and that no saved .blend uses, oldest first.
unsaved: dict[int, list[Path]] = {}


@contextmanager
def unbaked(scene: bpy.types.Scene) -> Iterator[list[Message]]:
    """Takes the shown variant off for a while. Gives the messages of doing so."""
    bake = scene.simkiln.bake
    # Read first: if its files are gone, the objects hold the only copy of its motion.
    shown = playback.Variant(playback.folder_of(scene), bake.variant) if bake.variants else None
    messages = playback.hide(scene)
    try:
        yield messages
    finally:
        if shown:
            playback.show(scene, shown)


def new_folder() -> Path:
    try:
        if bpy.data.filepath:
            blend = Path(bpy.data.filepath)
            parent = blend.with_name(f"simkiln_{blend.stem}")
            parent.mkdir(exist_ok=True)
        else:
            # Not Blender's temporary folder, which is gone by the time that a later save is opened.
            parent = Path(bpy.utils.extension_path_user(__package__, path="bakes", create=True))
        # Not mkdtemp's own folder, which a render farm's user could not read.
        folder = Path(tempfile.mkdtemp(prefix="bake_", dir=parent))
        folder.rmdir()
        folder.mkdir()
    except OSError as error:
        raise Refusal(Message(f"There is nowhere to keep the bake: {error}")) from error
    return folder


def start(context: bpy.types.Context) -> Job:
    global job
    scene, binary, folder = context.scene, program.find(context), new_folder()
    try:
        with unbaked(scene) as messages:
            written = export(context, folder / "scene.yaml", folder / "meshes")
        playback.save_objects(written, folder)
        run = program.Run(binary, folder / "scene.yaml", folder / playback.VARIANTS)
    except BaseException:
        discard(folder)
        raise
    objects = {each.name: each.obj.session_uid for each in written.mutables if each.role in roles.SIMULATED}
    warnings = messages + written.warnings
    job = Job(run, folder, scene.session_uid, objects, scene.simkiln.variants, written.owners, warnings)
    post(scene, warnings)
    return job


def poll() -> float | None:
    """A timer: gives the time until it is next due, or None once the bake is over."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
    if not job:
        return None
    # A render reads the objects on another thread, so they must not change under it.
    if not job.run.has_ended() or bpy.app.is_job_running("RENDER"):
        return POLL_SECONDS
    if finish(job) and bpy.ops.ed.undo_push.poll():
        bpy.ops.ed.undo_push(message="simkiln Bake")
    return None


def finish(ended: Job) -> bool:
    """Shows the first variant that did not fail. False if there is none."""
    global job
    job = None
    scene = next((each for each in bpy.data.scenes if each.session_uid == ended.scene), None)
    messages = ended.warnings + ended.run.messages(ended.owners)
    first = next(
        (index for index in range(ended.variants) if playback.has_variant(ended.folder, index)), None
    )
    variant = None
    if first is not None:
        try:
            variant = playback.Variant(ended.folder, first)
        except Refusal as refusal:
            messages += refusal.messages
    elif not any(message.is_error for message in messages):
        messages.append(Message("The program wrote no variant. Check that it is simkiln."))
    if scene and variant:
        messages += clear(scene)
        remember(scene, ended)
        messages += playback.show(scene, variant)
    else:
        discard(ended.folder)
    if scene:
        post(scene, messages)
    return bool(scene and variant)


def remember(scene: bpy.types.Scene, ended: Job) -> None:
    bake = scene.simkiln.bake
    bake.folder, bake.absolute_folder = playback.blender_path(ended.folder), str(ended.folder)
    bake.variants = ended.variants
    objects = {obj.session_uid: obj for obj in bpy.data.objects}
    for name, uid in ended.objects.items():
        baked = bake.objects.add()
        baked.name, baked.object = name, objects.get(uid)
    folders = unsaved.setdefault(scene.session_uid, [])
    folders.append(ended.folder)
    while len(folders) > KEPT_BAKES:
        discard(folders.pop(0))


def cancel() -> None:
    global job
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
    if job:
        job.run.stop()
        discard(job.folder)
        job = None


def clear(scene: bpy.types.Scene) -> list[Message]:
    """The files stay, since Undo or a saved .blend may still need them."""
    messages = playback.hide(scene)
    scene.simkiln.property_unset("bake")
    playback.refresh(scene)
    return messages


def discard(folder: Path) -> None:
    """Only ever given a folder that `new_folder` made in this session."""
    shutil.rmtree(folder, ignore_errors=True)


@bpy.app.handlers.persistent
def before_load(*_: object) -> None:
    cancel()
    unsaved.clear()


@bpy.app.handlers.persistent
def after_save(*_: object) -> None:
    used = {Path(scene.simkiln.bake.absolute_folder) for scene in bpy.data.scenes}
    for folders in unsaved.values():
        folders[:] = [folder for folder in folders if folder not in used]
