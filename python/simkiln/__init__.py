"""Bakes randomized physics scenes to animated glTF, USD and NumPy arrays."""

from ._native import SceneError, __version__, index
from .dataset import Dataset
from .scene import Clip, Scene, SceneWarning, Summary
from .simulation import BodyState, Contact, Simulation

__all__ = [
    "BodyState",
    "Clip",
    "Contact",
    "Dataset",
    "Scene",
    "SceneError",
    "SceneWarning",
    "Simulation",
    "Summary",
    "__version__",
    "index",
]
