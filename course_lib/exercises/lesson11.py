"""Exercises of lesson 11: agents that change things."""

import sqlite3
from contextlib import closing
from random import Random
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import END, START, MessagesState, StateGraph

from course_lib.exercises import case, exercise, require, scenario
from course_lib.exercises.cases import Case, Function, Mistake
from course_lib.tasks.support_desk import Order


def visits(wire: Function, names: list[str], says_yes: bool) -> list[str]:
    """The nodes that run, when `decide` calls these tools at once and then answers."""
    visited: list[str] = []
    calls = [{"name": name, "args": {}, "id": name} for name in names]

    def results(text: str) -> Any:
        return {"messages": [ToolMessage(text, tool_call_id=name) for name in names]}

    def decide(state: Any) -> Any:
        reply = AIMessage("Done.") if visited else AIMessage("", tool_calls=calls)
        visited.append("decide")
        return {"messages": [reply]}

    def approve(state: Any) -> Any:
        visited.append("approve")
        return {"messages": []} if says_yes else results("Declined.")

    def tools(state: Any) -> Any:
        visited.append("tools")
        return results("OK")

    saver = InMemorySaver()
    graph = wire(decide, approve, tools, saver)
    require(
        hasattr(graph, "invoke"),
        f"returned a {type(graph).__name__}; expected the result of .compile().",
    )
    require(
        graph.checkpointer is saver,
        "returned a graph that cannot wait; expected it compiled with the saver.",
    )
    config = {"configurable": {"thread_id": "1"}, "recursion_limit": 10}
    try:
        graph.invoke({"messages": [HumanMessage("Refund my lamp.")]}, config)
    except GraphRecursionError:
        raise Mistake(
            f"went through {visited} and on; expected it to go to END after an answer."
        ) from None
    return visited


def gate_case(names: list[str], between: list[str], why: str) -> Case:
    """The person says yes if `tools` is among the nodes expected."""
    says_yes = "tools" in between
    expected = ["decide", *between, "decide"] if names else ["decide"]
    label = f"calls {' and '.join(names)}" if names else "answers at once"
    if "approve" in between:
        label += f", and the person says {'yes' if says_yes else 'no'}"

    def play(wire: Function) -> None:
        visited = visits(wire, names, says_yes)
        require(visited == expected, f"went through {visited}; expected {expected}.")

    return scenario(f"When decide {label}, {{name}}", play, why=why)


@exercise(
    hint="There are two choices, and each looks at the last message of the state.\n"
    "After decide, look at every one of its tool_calls. After approve, its type is "
    '"tool" only if the person said no.',
    cases=[
        gate_case([], [], "An answer calls nothing, so the run ends."),
        gate_case(
            ["find_orders"],
            ["tools"],
            "A person who is asked about every look-up soon stops reading.",
        ),
        gate_case(
            ["refund"], ["approve", "tools"], "A refund runs only after approve."
        ),
        gate_case(
            ["refund"],
            ["approve"],
            "After a no, the call must not run, and the model must hear of it.",
        ),
        gate_case(
            ["find_orders", "refund"],
            ["approve", "tools"],
            "One reply can hold several calls, so look at every call.",
        ),
        gate_case(
            ["refund", "find_orders"],
            ["approve", "tools"],
            "The risky call may stand anywhere, so look at every call.",
        ),
        gate_case(
            ["close_account"],
            ["approve", "tools"],
            "Name the tools that are safe. Then a tool that is added later waits too.",
        ),
    ],
)
def wire_gate(decide: Any, approve: Any, tools: Any, saver: Any) -> Any:
    def after_decide(state: Any) -> str:
        last = state["messages"][-1]
        names = {call["name"] for call in last.tool_calls}
        if not names:
            return END
        return "tools" if names == {"find_orders"} else "approve"

    def after_approve(state: Any) -> str:
        declined = state["messages"][-1].type == "tool"
        return "decide" if declined else "tools"

    graph = StateGraph(MessagesState)
    graph.add_node("decide", decide)
    graph.add_node("approve", approve)
    graph.add_node("tools", tools)
    graph.add_edge(START, "decide")
    graph.add_conditional_edges("decide", after_decide)
    graph.add_conditional_edges("approve", after_approve)
    graph.add_edge("tools", "decide")
    return graph.compile(saver)


LAMP = Order("A-1", "lamp", 40, "March")
VASE = Order("A-2", "vase", 30, "May", refunded=25)


def any_refund(random: Random) -> Case:
    orders = [
        Order(id, "lamp", random.choice([3, 5]), "May", random.choice([0, 2, 3]))
        for id in random.sample(["A-1", "A-2", "A-12"], random.randint(0, 2))
    ]
    return case(orders, random.choice(["A-1", "A-2"]), random.randint(-1, 6))


@exercise(
    hint="Find the order with that id first. If there is none, you have your answer.\n"
    "What is left to refund is its price, less what has been refunded.",
    cases=[
        case([LAMP], "A-1", 40, expect=True, why="The whole price may be refunded."),
        case([LAMP], "A-1", 41, expect=False, why="That is more than the price."),
        case(
            [LAMP],
            "A-9",
            10,
            expect=False,
            why="That order is not this customer's.",
        ),
        case(
            [LAMP, VASE],
            "A-2",
            5,
            expect=True,
            why="A part was refunded before, and the rest still may be.",
        ),
        case(
            [LAMP, VASE],
            "A-2",
            6,
            expect=False,
            why="Earlier refunds count: only 5 crowns are left on this order.",
        ),
        case([LAMP], "A-1", 0, expect=False, why="A refund is of 1 crown or more."),
    ],
    generate=any_refund,
)
def within_rules(orders: list[Order], order_id: str, amount: int) -> bool:
    left = {order.id: order.price - order.refunded for order in orders}
    return order_id in left and 1 <= amount <= left[order_id]


PAYMENTS = """
    CREATE TABLE payments (
        receipt INTEGER PRIMARY KEY, key TEXT UNIQUE, order_id TEXT, amount INTEGER
    )
"""
Payment = tuple[str, str, int]
FIRST = ("k1", "A-1", 5)


def payments_case(
    stored: list[Payment], calls: list[Payment], gives: list[Any], why: str
) -> Case:
    """`stored` is in the table already. Each call gives a receipt, or a ValueError."""
    rows = list({row[0]: row for row in reversed(stored + calls)}.values())

    def play(pay: Function) -> None:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute(PAYMENTS)
            db.executemany("INSERT INTO payments VALUES (NULL, ?, ?, ?)", stored)
            db.commit()
            got = [receipt_or_refusal(pay, db, call) for call in calls]
            require(got == gives, f"gave {got}; expected {gives}.")
            db.rollback()
            kept = db.execute("SELECT key, order_id, amount FROM payments").fetchall()
            require(
                sorted(kept) == sorted(rows),
                f"left {kept} committed in the table; expected {sorted(rows)}.",
            )

    before = f"With {stored} in the table, " if stored else ""
    label = f"{before}{{name}}, called with {' and then '.join(map(str, calls))},"
    return scenario(label, play, why=why)


def receipt_or_refusal(pay: Function, db: sqlite3.Connection, call: Payment) -> Any:
    try:
        return pay(db, *call)
    except ValueError:
        return "ValueError"


@exercise(
    hint="Let the table decide: INSERT OR IGNORE adds no row if the key is there.\n"
    "Commit, read the row with that key back, and compare it with your arguments.",
    cases=[
        payments_case(
            [], [FIRST], [1], "A new key pays. Commit the row, or a crash loses it."
        ),
        payments_case(
            [],
            [FIRST, FIRST],
            [1, 1],
            "A retry has the same key. It gets the first receipt, and pays nothing.",
        ),
        payments_case(
            [],
            [FIRST, ("k2", "A-1", 5), FIRST],
            [1, 2, 1],
            "A new key is a new payment, even for the same order and amount.",
        ),
        payments_case(
            [("k7", "A-3", 8), FIRST],
            [("k7", "A-3", 8)],
            [1],
            "This key was paid before a restart, so only the table remembers it.",
        ),
        payments_case(
            [FIRST],
            [("k1", "A-1", 9)],
            ["ValueError"],
            "An old key with another amount is a bug in the caller, so refuse it.",
        ),
        payments_case(
            [FIRST],
            [("k1", "A-2", 5)],
            ["ValueError"],
            "An old key with another order is a bug in the caller, so refuse it.",
        ),
    ],
)
def pay_once(db: Any, key: str, order_id: str, amount: int) -> int:
    add = "INSERT OR IGNORE INTO payments VALUES (NULL, ?, ?, ?)"
    db.execute(add, [key, order_id, amount])
    db.commit()
    find = "SELECT receipt, order_id, amount FROM payments WHERE key = ?"
    receipt, *first = db.execute(find, [key]).fetchone()
    if first != [order_id, amount]:
        raise ValueError(key)
    return receipt
