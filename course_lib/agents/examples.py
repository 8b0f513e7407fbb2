"""Worked examples, sent as earlier turns. Their facts are made up, and in no task."""

from typing import Any, NamedTuple


class Step(NamedTuple):
    thought: str
    input: str | dict[str, Any]  # the tool's one argument, or all of them by name
    observation: str
    tool: str = "search"
    optional: bool = False  # left out if the agent has no tool of this name


class Example(NamedTuple):
    question: str
    steps: list[Step]
    closing: str  # the last Thought
    answer: str
    tools: tuple[str, ...] = ()  # if it begins a job that has tools of its own
    instructions: str = ""  # that job's


EXAMPLES = [
    Example(
        "How long is the lake beside the school of the author of Salt Lanterns?",
        [
            Step(
                "Steps: Salt Lanterns, its author, their school, its lake, its length.",
                "Salt Lanterns",
                "Salt Lanterns is a novel set at Marsh School. Ida Merrow wrote it.",
            ),
            Step(
                "Its author is Ida Merrow. Next: their school.",
                "Ida Merrow",
                "Ida Merrow lives by Lake Senn. She studied at Quill Academy.",
            ),
            Step(
                "Their school is Quill Academy. Next: its lake.",
                "Quill Academy",
                "Quill Academy is 200 metres long. It stands beside Lake Ombry.",
            ),
            Step(
                "Its lake is Lake Ombry. Next: its length.",
                "Lake Ombry",
                "Lake Ombry is 40 metres deep and 12 miles long. "
                "It feeds the River Ash.",
            ),
        ],
        "Its length is 12 miles. No steps left.",
        "12 miles",
    ),
    Example(
        "Who taught Tom Askew?",
        [
            Step(
                "Steps: Tom Askew, his teacher.",
                "Tom Askew",
                "Tom Askew is a painter. He is married to Una Pell.",
            )
        ],
        "His teacher is not named.",
        "unknown",
    ),
    Example(
        "How much heavier is the Petrel than the ship that Captain Roe commands?",
        [
            Step(
                "Steps: Captain Roe, his ship, its weight, the Petrel, its weight, "
                "the difference.",
                "Captain Roe",
                "Captain Roe lives in Hythe and commands the Osprey.",
            ),
            Step(
                "His ship is the Osprey. Next: its weight.",
                "Osprey",
                "The Osprey has 3 masts and weighs 640 tons.",
            ),
            Step(
                "Its weight is 640 tons. Next: the Petrel.",
                "Petrel",
                "The Petrel weighs 815 tons and has a crew of 20.",
            ),
            Step(
                "Its weight is 815 tons. Next: the difference.",
                "815 - 640",
                "175",
                "calculator",
                optional=True,
            ),
        ],
        "The difference is 175 tons. No steps left.",
        "175 tons",
    ),
    Example(
        "How many rooms does Wren Hall have?",
        [
            Step(
                "Steps: Wren Hall, its rooms.",
                "Wren Hall",
                "Wren Hall has 64 rooms. Its architect was Leo Strand.",
            )
        ],
        "Its rooms are 64. No steps left.",
        "64",
    ),
    Example(
        "When was the home of the owner of Blue Orchard built?",
        [
            Step(
                "Steps: Blue Orchard, its owner, their home, its building year.",
                "Blue Orchard",
                "Blue Orchard was painted in 1921. Max Dunn owns it. "
                "It hangs in Tarn House.",
            ),
            Step(
                "Its owner is Max Dunn. Next: their home.",
                "Max Dunn",
                "Max Dunn has been a collector since 1988. He lives at Rook Farm.",
            ),
            Step(
                "Their home is Rook Farm. Next: its building year.",
                "Rook Farm",
                "Rook Farm was built in 1874. It has 90 acres.",
            ),
        ],
        "Its building year is 1874. No steps left.",
        "1874",
    ),
]
