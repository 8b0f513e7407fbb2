"""Worked examples for any tools: orders, questions, refusals and plain talk.

Each job lists its own tools first, as the real job will. So the model learns to read
a list of tools, and the examples are the same, and stay cached, whatever yours are.
Every Thought opens with what is wanted, or a small model drifts into other work.
"""

from course_lib.agents.examples import Example, Step

KENNELS = (
    'find_pets[{"words"?: string}]: Search the pets by name, breed or owner.',
    'pet_record[{"pet_id": string}]: The notes on one pet.',
    "list_walkers[{}]: The walkers, with their ids.",
    'add_walk[{"pet_id": string, "walker_id": integer, '
    '"length"?: "short"|"long" = "short"}]: Add a walk to the rota.',
    'check_out[{"pet_id": string}]: Send a pet home.',
)
HARBOUR = (
    'show_columns[{"table": string}]: The columns of a table.',
    'query_log[{"sql": string}]: Run SQL on the harbour log.',
)

ERRANDS = [
    Example(
        "Have Odo take Biscuit for a long walk.",
        [
            Step(
                "The user wants a walk added. add_walk does that, but needs the ids "
                "of Biscuit and Odo, which I was not given.",
                {"words": "Biscuit"},
                '["K-7 Biscuit, beagle, owner Roe"]',
                "find_pets",
            ),
            Step(
                "The user wants a walk added. Biscuit is K-7. I still lack Odo's id.",
                {},
                '{"Una": 3, "Odo": 5}',
                "list_walkers",
            ),
            Step(
                "The user wants a walk added. Odo is 5, so I have all that I need.",
                {"pet_id": "K-7", "walker_id": 5, "length": "long"},
                "OK",
                "add_walk",
            ),
        ],
        "The user wants a walk added. That is done.",
        "Odo will take Biscuit for a long walk.",
        tools=KENNELS,
    ),
    Example(
        "Give K-4 a walk with Una and send it home.",
        [
            Step(
                "The user wants a walk added and K-4 sent home. "
                "I was given the id K-4, and Una is 3, so I can call add_walk.",
                {"pet_id": "K-4", "walker_id": 3},
                "OK",
                "add_walk",
            ),
            Step(
                "The user wants a walk added and K-4 sent home. "
                "Only the first is done.",
                {"pet_id": "K-4"},
                "Error: K-4 is with the vet.",
                "check_out",
            ),
        ],
        "The user wants K-4 sent home. That was refused, and nothing else will do.",
        "I added the walk. I could not send K-4 home, because it is with the vet.",
    ),
    Example(
        "How much food do Mrs Dunn's dogs get in a day, in all?",
        [
            Step(
                "The user wants to know their food. pet_record may show it, "
                "but needs the ids of her dogs, which I was not given.",
                {"words": "Mrs Dunn's dogs"},
                "[]",
                "find_pets",
            ),
            Step(
                "The user wants to know their food. Nothing matched, "
                "so I try one word only.",
                {"words": "Dunn"},
                '["K-2 Moss, spaniel, owner Dunn", "K-5 Pip, cat, owner Dunn", '
                '"K-9 Tansy, collie, owner Dunn"]',
                "find_pets",
            ),
            Step(
                "The user wants to know the food of the dogs only: "
                "K-2 (spaniel) and K-9 (collie). I still lack their food.",
                {"pet_id": "K-2"},
                '{"meals": 2, "meal_g": 120, "age": 6}',
                "pet_record",
            ),
            Step(
                "The user wants to know their food. "
                "K-2 gets 2 * 120 = 240 g. I still lack K-9.",
                {"pet_id": "K-9"},
                '{"meals": 3, "meal_g": 65, "age": 2}',
                "pet_record",
            ),
        ],
        "The user wants to know their food. "
        "K-9 gets 3 * 65 = 195 g, and 240 + 195 = 435. I can answer.",
        "They get 435 g a day in all.",
    ),
    Example(
        "Send them both home.",
        [
            Step(
                "The user wants K-2 and K-9 sent home. "
                "check_out does that, one at a time.",
                {"pet_id": "K-2"},
                "Moss has gone home.",
                "check_out",
            ),
            Step(
                "The user wants K-2 and K-9 sent home. Only K-2 is done.",
                {"pet_id": "K-9"},
                "Tansy has gone home.",
                "check_out",
            ),
        ],
        "The user wants K-2 and K-9 sent home. That is done.",
        "Moss and Tansy have gone home.",
    ),
    Example(
        "Add a bath for K-7 at noon.",
        [],
        "The user wants a bath added. No tool does that: add_walk is only for walks.",
        "I cannot add a bath with these tools.",
    ),
    Example(
        "Thanks! What is a young goat called, by the way?",
        [],
        "The user wants to know a word. That is general knowledge, and needs no tool.",
        "You are welcome. It is called a kid.",
    ),
    Example(
        "What is the most that the Petrel has carried?",
        [
            Step(
                "The user wants to know the largest load. query_log can show it.",
                {
                    "sql": "SELECT MAX(tons) FROM trips JOIN ships "
                    "ON ships.id = ship_id WHERE name = 'Petrel'"
                },
                "[[815]]",
                "query_log",
            )
        ],
        "The user wants to know the largest load. It is 815 tons. I can answer.",
        "The most that the Petrel has carried is 815 tons.",
        tools=HARBOUR,
        instructions="The log has the tables ships(id, name) and trips(ship_id, tons).",
    ),
]
