"""Finds the simkiln program and runs one bake in it, without blocking Blender."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import bpy

from .messages import Message, Refusal

# On Windows a console would open for it otherwise.
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def find(context: bpy.types.Context) -> str:
    advice = "Choose it under Preferences > Add-ons > simkiln."
    if chosen := context.preferences.addons[__package__].preferences.program:
        if found := shutil.which(os.path.expanduser(bpy.path.abspath(chosen))):
            return str(found)
        raise Refusal(Message(f'"{chosen}" is not a program. {advice}'))
    # Blender lacks the shell's PATH when a desktop starts it, so look where cargo and pip install too.
    folders = [*os.get_exec_path(), *(str(Path.home() / each / "bin") for each in (".cargo", ".local"))]
    if found := shutil.which("simkiln", path=os.pathsep.join(folders)):
        return found
    raise Refusal(Message(f"The simkiln program was not found. {advice}"))


class Run:
    def __init__(self, program: str, scene: Path, out: Path) -> None:
        self.progress = 0.0
        self.diagnostics: list[dict[str, Any]] = []
        self.other_lines: list[str] = []
        self.scene, self.log, self.read_to = scene, scene.with_name("log.jsonl"), 0
        command = [program, "bake", str(scene), "-o", str(out), "--format", "npz", "--json", "--progress"]
        try:
            # A file, since a pipe that nobody reads would fill and stall the program.
            with self.log.open("wb") as log:
                self.process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    creationflags=NO_WINDOW,
                )
        except OSError as error:
            raise Refusal(Message(f"The simkiln program cannot be started: {error}")) from error

    def has_ended(self) -> bool:
        """Also takes in what the program has said since the last call."""
        has_ended = self.process.poll() is not None
        try:
            with self.log.open("rb") as log:
                log.seek(self.read_to)
                said = log.read()
        except OSError as error:
            said = b""
            self.other_lines = [str(error)]
        if not has_ended:
            said = said[: said.rfind(b"\n") + 1]
        self.read_to += len(said)
        for line in said.splitlines():
            self.take(line.decode(errors="replace"))
        return has_ended

    def take(self, line: str) -> None:
        try:
            fields = json.loads(line) if line.startswith("{") else {}
        except ValueError:
            fields = {}
        if "progress" in fields:
            self.progress = fields["progress"]
        elif "severity" in fields:
            self.diagnostics.append(fields)
        elif line.strip():
            self.other_lines.append(line.strip())

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def messages(self, owners: dict[int | str, str]) -> list[Message]:
        """Each names the object whose line of the scene it points at, or else the first that it quotes."""
        found = []
        for each in (each for each in self.diagnostics if each["severity"] != "note"):
            line = each["line"] if Path(each.get("file") or "").name == self.scene.name else None
            clues = [line, *each["message"].split("`")[1::2]]
            owner = next((owners[clue] for clue in clues if clue in owners), "")
            text = " ".join(f"{part[:1].upper()}{part[1:]}." for part in [each["message"], *each["hints"]])
            if each.get("variant") is not None and each["severity"] == "error":
                text = f"Variant {each['variant']}: {text}"
            found.append(Message(text, each["severity"] == "error", owner))
        if self.process.returncode and not any(message.is_error for message in found):
            said = " ".join(self.other_lines[:3])
            found.append(Message(f"simkiln stopped with status {self.process.returncode}. {said}".strip()))
        return found
