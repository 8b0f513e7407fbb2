"""Seeded word problems of one to five steps, each a change to a running total."""

from random import Random

from course_lib.tasks.question import Question

PLACES = [
    ("bakery", "rolls"),
    ("library", "books"),
    ("warehouse", "boxes"),
    ("nursery", "plants"),
    ("depot", "tyres"),
]


def next_step(rng: Random, total: int, things: str, easy: bool) -> tuple[str, int]:
    """A sentence, and the total after it.

    An easy step is one addition or subtraction.
    """
    many, few, size = rng.randint(113, 889), rng.randint(12, 49), rng.randint(13, 78)
    part = next(
        (
            name
            for name in [(7, "sevenths"), (5, "fifths"), (3, "thirds")]
            if total % name[0] == 0
        ),
        None,
    )
    steps = [
        (f"it receives {many} more", total + many),
        (f"it gives away {many}", total - many),
        (f"it receives {few} crates of {size} {things} each", total + few * size),
        (f"it sends {size} {things} to each of {few} customers", total - few * size),
        ("it triples its stock", total * 3),
        *(
            [(f"it loses two {part[1]} of its stock", total - total // part[0] * 2)]
            if part
            else []
        ),
    ]
    return rng.choice([step for step in (steps[:2] if easy else steps) if step[1] > 0])


def word_problems(n: int = 30, seed: int = 7) -> list[Question]:
    """Problems that cycle through one to five steps.

    A longer list starts with the shorter one.
    """
    rng, problems = Random(f"word problems {seed}"), []
    for i in range(n):
        place, things = rng.choice(PLACES)
        total = rng.randint(200, 800) * 5
        steps = i % 5 + 1
        story = [f"A {place} has {total} {things}."]
        for day in ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"][:steps]:
            sentence, total = next_step(rng, total, things, easy=day == "Monday")
            story.append(f"On {day} {sentence}.")
        text = f"{' '.join(story)} How many {things} does it have now?"
        problems.append(
            Question(
                f"words-{seed}-{i}",
                text,
                str(total),
                steps,
                kind="word problem",
                metric="number",
            )
        )
    return problems
