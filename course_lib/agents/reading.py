"""Worked examples for a keyword search that returns passages. The facts are made up."""

from course_lib.agents.examples import Example, Step

READING = [
    Example(
        "Which key silences the alarm of the pump?",
        [
            Step(
                "I need the key that silences the alarm.",
                "key silences alarm pump",
                "[pump.pdf, page 2] The alarm sounds at 6 bar. F1 tests it.\n\n"
                "[pump.pdf, page 7] F3 opens the valve. F4 silences the alarm.",
            )
        ],
        'A passage says "F4 silences the alarm".',
        "F4",
    ),
    Example(
        "How old is the captain of the ship that carries the mail?",
        [
            Step(
                "First I need the ship that carries the mail.",
                "ship carries mail",
                "[fleet.md, Petrel] The Petrel carries coal.\n\n[fleet.md, "
                "Osprey] The Osprey carries the mail.",
            ),
            Step(
                "The ship is the Osprey. Next I need the age of its captain.",
                "Osprey captain age",
                "[crew.txt] Tom Askew, 61, is captain of the Petrel. Ida Roe, 52, "
                "is captain of the Osprey.",
            ),
        ],
        'A passage says "Ida Roe, 52, is captain of the Osprey".',
        "52",
    ),
    Example(
        "Who designed Wren Hall?",
        [
            Step(
                "I need the designer.",
                "Wren Hall designed",
                "[halls.html, Wren Hall] Wren Hall has 64 rooms.",
            )
        ],
        "No passage names the designer.",
        "unknown",
    ),
]
