"""An IT help desk, held out: nothing was tuned on it."""

from random import Random
from typing import Any

from langchain_core.tools import BaseTool, tool

from benchmarks.worlds import CITIES, people, record
from course_lib.tasks.question import Question
from course_lib.tools.calculator import calculator

Table = dict[str, dict[str, Any]]
FAULTS = [
    "Screen flickers",
    "Battery drains",
    "Will not boot",
    "Wi-Fi drops",
    "Keys stick",
    "Fan rattles",
]
MODELS = [
    "Latitude",
    "ThinkPad",
    "EliteBook",
    "MacBook",
    "ZenBook",
    "TravelMate",
    "Toughbook",
    "Lifebook",
]
VENDORS = [
    "Norvik",
    "Altessa",
    "Brightwire",
    "Corvane",
    "Dataforge",
    "Elmstone",
    "Ferrolink",
    "Quillon",
]


class Helpdesk:
    def __init__(self) -> None:
        rng = Random("helpdesk")
        names, pick, draw = people(rng), rng.choice, rng.randrange
        users, assets, repairs = (
            [f"{prefix}-{n}" for n in rng.sample(range(500, 1000), 40)]
            for prefix in "UAR"
        )
        self.users: Table = {
            u: dict(name=names.pop(), office=pick(CITIES), extension=draw(2000, 9000))
            for u in users
        }
        self.vendors: Table = {
            f"V-{n}": dict(
                name=name, account_manager=names.pop(), hourly_rate_eur=draw(61, 140)
            )
            for n, name in enumerate(VENDORS, 11)
        }
        self.assets: Table = {
            a: dict(
                model=pick(MODELS), serial_number=f"SN{draw(10**5, 10**6)}", owner_id=u
            )
            for a, u in zip(
                assets, users[10:], strict=False
            )  # the first ten users are the technicians
        }
        self.repairs: Table = {
            r: dict(
                asset_id=a,
                vendor_id=f"V-{draw(11, 19)}",
                labour_hours=draw(3, 10),
                parts_eur=draw(140, 480),
            )
            for r, a in zip(repairs, self.assets, strict=False)
        }
        self.tickets: Table = {
            f"T-{n}": dict(
                subject=pick(FAULTS),
                requester_id=u,
                assignee_id=pick(users[:10]),
                asset_id=a,
                repair_id=r,
            )
            for n, u, a, r in zip(
                rng.sample(range(1000, 2000), 30),
                users[10:],
                assets,
                repairs,
                strict=False,
            )
        }

    @property
    def tools(self) -> list[BaseTool]:
        @tool
        def get_ticket(ticket_id: str) -> str:
            """Get a ticket's subject, requester, assignee, asset and repair order by ticket id, e.g. T-2345."""
            return record(self.tickets, ticket_id)

        @tool
        def get_user(user_id: str) -> str:
            """Get an employee's name, office and phone extension by user id, e.g. U-234."""
            return record(self.users, user_id)

        @tool
        def get_asset(asset_id: str) -> str:
            """Get a laptop's model, serial number and owner by asset id, e.g. A-345."""
            return record(self.assets, asset_id)

        @tool
        def get_repair(repair_id: str) -> str:
            """Get a repair order's asset, vendor, labour hours and parts cost by repair id, e.g. R-456."""
            return record(self.repairs, repair_id)

        @tool
        def get_vendor(vendor_id: str) -> str:
            """Get a repair vendor's name, account manager and hourly rate by vendor id, e.g. V-56."""
            return record(self.vendors, vendor_id)

        return [get_ticket, get_user, get_asset, get_repair, get_vendor, calculator]

    def questions(self) -> list[Question]:
        asked = []
        for n, (t, ticket) in enumerate(list(self.tickets.items())[:20]):
            u, a, r = ticket["requester_id"], ticket["asset_id"], ticket["repair_id"]
            user, technician, repair = (
                self.users[u],
                self.users[ticket["assignee_id"]],
                self.repairs[r],
            )
            vendor, serial = (
                self.vendors[repair["vendor_id"]],
                self.assets[a]["serial_number"],
            )
            labour = repair["labour_hours"] * vendor["hourly_rate_eur"]
            text, answer, hops = [
                (f"Which office is user {u} based in?", user["office"], 1),
                (
                    f"How much did the parts for repair {r} cost?",
                    repair["parts_eur"],
                    1,
                ),
                (
                    f"What's the name of the technician assigned to ticket {t}?",
                    technician["name"],
                    2,
                ),
                (
                    f"Can you get me the serial number of the laptop in ticket {t}?",
                    serial,
                    2,
                ),
                (
                    f"I need to ring the owner of laptop {a}. What's their extension?",
                    user["extension"],
                    2,
                ),
                (
                    f"What's the name of the company doing the repair for ticket {t}?",
                    vendor["name"],
                    3,
                ),
                (
                    f"The laptop from repair {r} is back. Which office is its owner in?",
                    user["office"],
                    3,
                ),
                (
                    f"Who is our account manager at the vendor repairing ticket {t}?",
                    vendor["account_manager"],
                    3,
                ),
                (
                    f"What will the labour on ticket {t}'s repair cost, in euros, at the vendor's rate?",
                    labour,
                    4,
                ),
                (
                    f"When does the warranty run out on the laptop in ticket {t}?",
                    None,
                    2,
                ),
            ][n % 10]
            asked.append(
                Question(
                    f"helpdesk-{n}", text, None if answer is None else str(answer), hops
                )
            )
        return asked
