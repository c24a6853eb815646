"""What each design asks. The command's help reads this, so it imports no NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    choices: tuple[str, ...]
    """An answer is a choice's number, from 1."""


@dataclass(frozen=True, kw_only=True)
class Design:
    instructions: tuple[str, ...]
    questions: tuple[Question, ...]
    pause_ms: int
    size_px: int
    """The default side of one texture."""


OVERALL, PROPERTIES = "overall", "properties"
REFERENCE = "reference"
"""The condition that shows an original as its own result."""
CHANCE = 0.25

_REGULAR = "irregular", "in between", "regular"

DESIGNS = {
    "regularity": Design(
        instructions=(
            "You will see textures, one at a time. A texture's primitive is the thing that repeats "
            "in it, such as a brick or a pebble.",
            "Answer six questions on each with the keys 1, 2 and 3, and then press Enter. "
            "Backspace goes back one question. There are no wrong answers.",
        ),
        questions=(
            Question(
                "locating", "How easy is it to find the primitive?", ("hard", "in between", "easy")
            ),
            Question("placement", "How are the primitives placed?", _REGULAR),
            Question(
                "likeness",
                "Are they alike in size, shape and colour?",
                ("unlike", "in between", "alike"),
            ),
            Question("direction", "How are they directed?", _REGULAR),
            Question("size", "How large are they?", ("small", "medium", "large")),
            Question(OVERALL, "Overall, how does the texture look?", _REGULAR),
        ),
        pause_ms=300,
        size_px=512,
    ),
    "fidelity": Design(
        instructions=(
            "You will see an original texture on the left, and a version of it on the right.",
            "Judge how the version differs from the original as a material. Its details need not "
            "be in the same places.",
            "Answer with a key from 1 (very annoying) to 5 (imperceptible).",
        ),
        questions=(
            Question(
                "fidelity",
                "The difference from the original, on the left, is",
                (
                    "very annoying",
                    "annoying",
                    "slightly annoying",
                    "perceptible, not annoying",
                    "imperceptible",
                ),
            ),
        ),
        pause_ms=300,
        size_px=512,
    ),
    "oddity": Design(
        instructions=(
            "You will see four pictures. The surface of one differs from the others, perhaps very "
            "slightly. Find it, and guess if you cannot.",
            "Press Q for top left, W for top right, A for bottom left or S for bottom right. "
            "On another layout than QWERTY, use the keys in those places. 1 to 4 do the same.",
        ),
        questions=(
            Question(
                "odd",
                "Which one differs?",
                ("top-left", "top-right", "bottom-left", "bottom-right"),
            ),
        ),
        pause_ms=1000,
        size_px=400,
    ),
}

PRACTICE = 3
OBSERVERS = 15
BREAK_EVERY = 50

TABLES = {
    "conditions": "Conditions",
    "observers": "Observers",
    "metrics": "Metrics against the answers",
    "gaze": "Gaze against the answers",
    "cells": "Each source under each condition",
    "stimuli": "Stimuli",
}
"""Those of the results, with their titles."""
