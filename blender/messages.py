"""Mistakes and warnings, on their way to the panel."""

from dataclasses import dataclass, field

import bpy


@dataclass(frozen=True)
class Message:
    text: str
    is_error: bool = True
    object_name: str = ""


class Refusal(Exception):
    """Ends a step that cannot go on. Its messages say why."""

    def __init__(self, *messages: Message) -> None:
        super().__init__(*(message.text for message in messages))
        self.messages = list(messages)


@dataclass
class Findings:
    """Collects messages, so that one run reports every mistake."""

    messages: list[Message] = field(default_factory=list)

    def error(self, obj: bpy.types.Object, text: str) -> None:
        self.messages.append(Message(text, True, obj.name if obj else ""))

    def warn(self, obj: bpy.types.Object, text: str) -> None:
        self.messages.append(Message(text, False, obj.name if obj else ""))

    def refuse_errors(self) -> None:
        if any(message.is_error for message in self.messages):
            raise Refusal(*self.messages)


def post(scene: bpy.types.Scene, messages: list[Message]) -> None:
    """Replaces what the panel lists, with errors first and no repeats."""
    scene.simkiln.messages.clear()
    for message in sorted(dict.fromkeys(messages), key=lambda message: not message.is_error):
        line = scene.simkiln.messages.add()
        line.text, line.is_error, line.object_name = message.text, message.is_error, message.object_name
