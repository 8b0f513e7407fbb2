"""Worked examples for tools that take ids and return records. The facts are made up."""

from course_lib.agents.examples import Example, Step

RECORDS = [
    Example(
        "Who is the director of the owner of the boat on voyage V-204?",
        [
            Step(
                "Steps: voyage V-204, its boat, its owner, their director.",
                {"voyage_id": "V-204"},
                '{"captain_id": "P-12", "boat_id": "BOAT-77", "days": 9, '
                '"port": "PORT-3"}',
                "voyage",
            ),
            Step(
                "Its boat is BOAT-77. Next: get that boat, for its owner.",
                {"boat_id": "BOAT-77"},
                '{"name": "Osprey", "daily_cost": 380, "owner_id": "O-5"}',
                "boat",
            ),
            Step(
                "Its owner is O-5. Next: get that owner, for their director.",
                {"owner_id": "O-5"},
                '{"director": "Ida Merrow", "port": "PORT-9"}',
                "owner",
            ),
        ],
        "Their director is Ida Merrow. No steps left.",
        "Ida Merrow",
    ),
    Example(
        "What fee does BOAT-31 pay at PORT-8?",
        [
            Step(
                "Steps: the fee for BOAT-31 at PORT-8.",
                {"boat_id": "BOAT-31", "port": "PORT-8"},
                "64",
                "fee",
            )
        ],
        "The fee is 64. No steps left.",
        "64",
    ),
    Example(
        "How old is the captain of voyage V-310?",
        [
            Step(
                "Steps: voyage V-310, its captain, their age.",
                {"voyage_id": "V-310"},
                '{"captain_id": "P-48", "boat_id": "BOAT-20", "days": 4, '
                '"port": "PORT-6"}',
                "voyage",
            ),
            Step(
                "Its captain is P-48. Next: get that captain, for their age.",
                {"captain_id": "P-48"},
                '{"name": "Tom Askew", "trips": 52}',
                "captain",
            ),
        ],
        "Their age is not recorded.",
        "unknown",
    ),
    Example(
        "What is the full cost of voyage V-118?",
        [
            Step(
                "Steps: voyage V-118, its boat, its cost, the total.",
                {"voyage_id": "V-118"},
                '{"captain_id": "P-7", "boat_id": "BOAT-59", "days": 6, '
                '"port": "PORT-3"}',
                "voyage",
            ),
            Step(
                "It takes 6 days, and its boat is BOAT-59. Next: get that boat, "
                "for its cost.",
                {"boat_id": "BOAT-59"},
                '{"name": "Petrel", "daily_cost": 450, "owner_id": "O-2"}',
                "boat",
            ),
            Step(
                "Its cost is 450 a day. Next: the total.",
                "6 * 450",
                "2700",
                "calculator",
                optional=True,
            ),
        ],
        "The total is 2700. No steps left.",
        "2700",
    ),
]
