import sqlite3

from langgraph.graph import END, START, MessagesState, StateGraph

from . import right, wrong


def wired(is_risky, decide, approve, tools, saver, obeys=True):
    def after_decide(state):
        calls = state["messages"][-1].tool_calls
        if not calls:
            return END
        return "approve" if is_risky([call["name"] for call in calls]) else "tools"

    def after_approve(state):
        return "decide" if obeys and state["messages"][-1].type == "tool" else "tools"

    graph = StateGraph(MessagesState)
    for node in (decide, approve, tools):
        graph.add_node(node)
    graph.add_edge(START, "decide")
    graph.add_conditional_edges("decide", after_decide, ["approve", "tools", END])
    graph.add_conditional_edges("approve", after_approve, ["decide", "tools"])
    graph.add_edge("tools", "decide")
    return graph.compile(checkpointer=saver)


def any_unsafe(names):
    return any(name != "find_orders" for name in names)


@right("wire_gate")
def as_stated(decide, approve, tools, saver):
    return wired(any_unsafe, decide, approve, tools, saver)


@right("wire_gate")
def one_router_with_other_names(decide, approve, tools, saver):
    def waits(state):
        names = {call["name"] for call in state["messages"][-1].tool_calls}
        return "ask" if names - {"find_orders"} else "run" if names else END

    def goes_on(state):
        return bool(getattr(state["messages"][-1], "tool_calls", None))

    graph = StateGraph(MessagesState)
    graph.add_node("model", decide).add_node("ask", approve).add_node("run", tools)
    graph.set_entry_point("model")
    graph.add_conditional_edges("model", waits)
    graph.add_conditional_edges("ask", goes_on, {True: "run", False: "model"})
    graph.add_edge("run", "model")
    return graph.compile(saver)


@wrong("wire_gate", told="every call")
def first_call_only(decide, approve, tools, saver):
    return wired(lambda names: any_unsafe(names[:1]), decide, approve, tools, saver)


@wrong("wire_gate", told="added later")
def lists_the_risky(decide, approve, tools, saver):
    return wired(lambda names: "refund" in names, decide, approve, tools, saver)


@wrong("wire_gate", told="must not run")
def asks_and_ignores(decide, approve, tools, saver):
    return wired(any_unsafe, decide, approve, tools, saver, obeys=False)


@wrong("wire_gate", told="every look-up")
def asks_always(decide, approve, tools, saver):
    return wired(bool, decide, approve, tools, saver)


@wrong("wire_gate", told="saver")
def no_checkpointer(decide, approve, tools, saver):
    return wired(any_unsafe, decide, approve, tools, None)


@right("within_rules")
def in_a_loop(orders, order_id, amount):
    for order in orders:
        if order.id == order_id:
            return amount > 0 and order.refunded + amount <= order.price
    return False


@right("within_rules")
def with_any(orders, order_id, amount):
    return amount >= 1 and any(
        order.id == order_id and amount <= order.price - order.refunded
        for order in orders
    )


@wrong("within_rules", told="Earlier refunds")
def price_only(orders, order_id, amount):
    return any(one.id == order_id and 0 < amount <= one.price for one in orders)


@wrong("within_rules", told="the rest still may")
def once_for_each_order(orders, order_id, amount):
    return price_only([one for one in orders if not one.refunded], order_id, amount)


@wrong("within_rules", told="1 crown")
def no_lower_limit(orders, order_id, amount):
    return in_a_loop(orders, order_id, max(amount, 1))


ADD = "INSERT INTO payments (key, order_id, amount) VALUES (?, ?, ?)"
FIND = "SELECT receipt, order_id, amount FROM payments WHERE key = ?"


@right("pay_once")
def looks_first(db, key, order_id, amount):
    if row := db.execute(FIND, (key,)).fetchone():
        if row[1:] != (order_id, amount):
            raise ValueError("That key was used for another payment.")
        return row[0]
    with db:
        return db.execute(ADD, (key, order_id, amount)).lastrowid


@right("pay_once")
def tries_first(db, key, order_id, amount):
    try:
        with db:
            return db.execute(ADD, (key, order_id, amount)).lastrowid
    except sqlite3.IntegrityError:
        return looks_first(db, key, order_id, amount)


@wrong("pay_once", told="Commit")
def never_commits(db, key, order_id, amount):
    if db.execute(FIND, (key,)).fetchone():
        return looks_first(db, key, order_id, amount)
    return db.execute(ADD, (key, order_id, amount)).lastrowid


@wrong("pay_once", told="another amount")
def trusts_the_key(db, key, order_id, amount):
    row = db.execute(FIND, (key,)).fetchone()
    return row[0] if row else looks_first(db, key, order_id, amount)


@wrong("pay_once", told="new payment")
def by_order_and_amount(db, key, order_id, amount):
    same = "SELECT receipt FROM payments WHERE order_id = ? AND amount = ?"
    row = db.execute(same, (order_id, amount)).fetchone()
    return row[0] if row else looks_first(db, key, order_id, amount)
