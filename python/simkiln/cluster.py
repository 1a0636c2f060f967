"""Baking on a Dask cluster whose workers all see the scene and the output at the same paths."""

import os
import sys
from collections.abc import Callable
from typing import Any

from ._native import index
from .scene import Path, Scene, Summary, _bounds

try:
    from distributed import Client, as_completed
except ImportError as error:
    raise ImportError("baking on a cluster needs Dask: pip install 'simkiln[dask]'") from error


def _print_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done}/{total} variants", end="\n" if done == total else "", file=sys.stderr, flush=True)


def _bake_chunk(scene: Scene, output: str, variants: range, options: dict[str, Any]) -> Summary:
    return scene.bake(output, variants=variants, jobs=1, keep_manifest=True, **options)


def bake(
    client: Client,
    scene: Scene,
    output: Path,
    *,
    variants: int | range | None = None,
    chunk: int = 16,
    retries: int = 3,
    progress: Callable[[int, int], None] = _print_progress,
    **options: Any,
) -> Summary:
    """Bakes `chunk` variants to a task, and then writes the manifest. `options` go to `Scene.bake`.

    A task whose worker dies or whose write fails runs again, and does only what is missing.
    `progress` is told how many variants are done with, and of how many.
    """
    if options.get("where") is not None:
        raise ValueError(
            "`where` reads every report, so it is for `Scene.bake`, with `shard` on several machines"
        )
    start, stop = _bounds(scene.variants if variants is None else variants)
    folder = os.path.abspath(output)
    chunks = [range(at, min(at + chunk, stop)) for at in range(start, stop, chunk)]
    futures = [
        client.submit(_bake_chunk, scene, folder, part, options, retries=retries, pure=False)
        for part in chunks
    ]
    baked, skipped, failed, errors = 0, 0, [], []
    try:
        for future in as_completed(futures):
            part = future.result()
            baked, skipped = baked + part.baked, skipped + part.skipped
            failed += part.failed
            errors += [text for text in part.errors if text not in errors]
            progress(baked + skipped + len(failed), stop - start)
    finally:
        client.cancel(futures)
        if os.path.isdir(folder):
            index(folder)
    return Summary(folder, baked, skipped, sorted(failed), errors)
