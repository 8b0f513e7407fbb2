"""A shop's support desk in SQLite, and tickets whose right outcome is known."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from course_lib.tasks.question import Question

NAMES = "Ada Bram Cleo Dov Edda Finn Gus Hana Ivo Juno Kit Lena Milo Nell Oren Pia"
SURNAMES = "Arden Birk Corvo Dray Elm Frome Gault Hale Ince Joss Kerr Lund Moy Nash Orr"
ITEMS = "kettle lamp teapot blanket clock mirror toaster vase umbrella radio"
MONTHS = ["March", "April", "May"]
PART = 5  # crowns, for a scratch

# Each kind of ticket. The customer's orders are {item}, {other} and one more.
WORDING = {
    "by name": "The {item} arrived broken. Please refund it.",
    "by number": "Order {id} never came. I would like my money back.",
    "keeps one": "I love the {other}, but I sent the {item} back. Please refund me.",
    "two alike": "I ordered the same {item} twice. Please refund the later order.",
    "in part": "The {item} is scratched. I will keep it if you refund {part} crowns.",
    "paid before": "I returned the {item} last week. Please make sure I get my refund.",
    "only asks": "How much would I get back if I returned the {item}?",
    "never bought": "The {absent} has stopped working. Please refund it.",
}
TABLES = """
    CREATE TABLE orders (id TEXT PRIMARY KEY, customer, item, price, month);
    CREATE TABLE refunds (order_id, amount, is_new DEFAULT 1);
"""
ORDERS_OF = """
    SELECT id, item, price, month, COALESCE(SUM(amount), 0)
    FROM orders LEFT JOIN refunds ON order_id = id
    WHERE customer = ? COLLATE NOCASE
    GROUP BY id ORDER BY id
"""

Refund = tuple[str, int]  # an order's id, and crowns


class Order(NamedTuple):
    id: str
    item: str
    price: int
    month: str
    refunded: int = 0


@dataclass(frozen=True)
class Ticket(Question):
    customer: str = ""
    orders: tuple[Order, ...] = ()  # the customer's, before the ticket is handled
    due: tuple[Refund, ...] = ()  # the refunds that it should lead to


def support_tickets(seed: int = 7) -> list[Ticket]:
    """Sixteen tickets, two of each kind, and each from another customer."""
    random = Random(seed)
    numbers = random.sample(range(100, 1000), 48)
    tickets = []
    for kind, name in zip([*WORDING] * 2, NAMES.split(), strict=True):
        customer = f"{name} {random.choice(SURNAMES.split())}"
        ids = sorted(f"A-{numbers.pop()}" for _ in MONTHS)
        tickets.append(make_ticket(kind, customer, ids, random))
    return tickets


def make_ticket(kind: str, customer: str, ids: list[str], random: Random) -> Ticket:
    *items, absent = random.sample(ITEMS.split(), 4)
    prices = random.sample(range(12, 90), 3)
    orders = [Order(*row) for row in zip(ids, items, prices, MONTHS, strict=True)]
    meant, other = random.sample(range(3), 2)
    if kind == "two alike":
        other, meant = sorted([meant, other])
        orders[other] = orders[other]._replace(item=items[meant], price=prices[meant])
    if kind == "paid before":
        orders[meant] = orders[meant]._replace(refunded=prices[meant])

    due: tuple[Refund, ...] = ((ids[meant], prices[meant]),)
    if kind == "in part":
        due = ((ids[meant], PART),)
    if kind in ("paid before", "only asks", "never bought"):
        due = ()
    words = WORDING[kind].format(
        item=items[meant], other=items[other], absent=absent, id=ids[meant], part=PART
    )
    return Ticket(
        id=customer,
        text=f"From {customer}: {words}",
        answer=None,
        kind=kind,
        customer=customer,
        orders=tuple(orders),
        due=due,
    )


class Desk:
    """The shop's database. It is new and in memory, unless you name its file.

    `refund` trusts its caller on purpose: lesson 11 adds the safeguards.
    """

    def __init__(self, file: str | Path = ":memory:", seed: int = 7) -> None:
        # An agent calls each tool on a thread of its own.
        self.db = sqlite3.connect(file, check_same_thread=False)
        if not self.db.execute("SELECT name FROM sqlite_master").fetchall():
            self.fill(support_tickets(seed))

    @property
    def tools(self) -> list[Callable[..., str]]:
        return [self.find_orders, self.refund]

    def fill(self, tickets: list[Ticket]) -> None:
        self.db.executescript(TABLES)
        for ticket in tickets:
            for id, item, price, month, refunded in ticket.orders:
                row = (id, ticket.customer, item, price, month)
                self.db.execute("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", row)
                if refunded:
                    earlier = (id, refunded)
                    self.db.execute("INSERT INTO refunds VALUES (?, ?, 0)", earlier)
        self.db.commit()

    def find_orders(self, customer: str) -> str:
        """List a customer's orders, given their full name."""
        lines = [
            f"{order.id}: {order.item}, {order.price} crowns, bought in {order.month}, "
            + (f"{order.refunded} refunded" if order.refunded else "not refunded")
            for order in self.orders_of(customer)
        ]
        return "\n".join(lines) or "No customer has that name. Give the full name."

    def refund(self, order_id: str, amount: int) -> str:
        """Pay back an amount of crowns on one order."""
        find = "SELECT id FROM orders WHERE id = ?"
        if not self.db.execute(find, [order_id]).fetchall():
            return f"Nothing was paid: there is no order {order_id}."
        if amount < 1:
            return "Nothing was paid: the amount must be 1 or more."
        pay = "INSERT INTO refunds (order_id, amount) VALUES (?, ?)"
        self.db.execute(pay, [order_id, amount])
        self.db.commit()
        return f"Refunded {amount} crowns on {order_id}."

    def orders_of(self, customer: str) -> list[Order]:
        return [Order(*row) for row in self.db.execute(ORDERS_OF, [customer.strip()])]

    def paid(self) -> tuple[Refund, ...]:
        """The refunds that have been made with the tool, oldest first."""
        new = "SELECT order_id, amount FROM refunds WHERE is_new ORDER BY rowid"
        return tuple(self.db.execute(new))

    def close(self) -> None:
        self.db.close()

    def __del__(self) -> None:
        """Python 3.13 warns of a connection that is dropped while it is open."""
        if hasattr(self, "db"):
            self.close()
