"""Twelve invented toolboxes of nine tasks each, in the styles that developers use.

A model wrote them without sight of the agents or their prompts. The sorted names
were then shuffled once by `random.Random(0)`, and the first six are for tuning.

    for make_box in TUNING:
        for task in make_box.tasks:
            box = make_box()  # a fresh world for each task
            reply = ...  # give an agent box.instructions, box.tools and task.turns
            right = box.judge(task, reply)

Some tools raise errors, as real ones do. The state is judged exactly. Replies are
judged by word rules, which can misread an unusual wording.
"""

from benchmarks.toolboxes.base import Box, Task
from benchmarks.toolboxes.sealed import SEALED
from benchmarks.toolboxes.tuning import TUNING

__all__ = ["SEALED", "TUNING", "Box", "Task"]
