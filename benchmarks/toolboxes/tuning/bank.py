"""Banking. Annotated arguments, text results, and orders that must not repeat."""

from typing import Annotated, Literal

from langchain_core.tools import BaseTool, ToolException, tool
from pydantic import Field

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data
from benchmarks.toolboxes.kinds import call

Account = Literal["checking", "savings"]
Amount = Annotated[float, Field(gt=0, description="Amount in dollars")]
PAYEES = {"P-71": "Northgate Water", "P-84": "Ilse Marchetti", "P-92": "Voltaic Power"}
HISTORY = {
    "checking": [
        "May 02 Greenbasket -54.20",
        "May 05 Voltaic Power -88.35",
        "May 09 Greenbasket -37.45",
        "May 12 Cinema Rialto -19.00",
        "May 15 Salary +2610.00",
    ],
    "savings": ["May 01 Interest +14.62"],
}


class Bank(Box):
    name = "bank"
    instructions = (
        "You are the assistant in a banking app. The customer is signed in, and "
        "their requests need no further confirmation. Today is May 20."
    )
    start = {
        "balances": {"checking": 2843.17, "savings": 9120.55},
        "payments": [],
        "frozen": {"4471": False, "9036": False},
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        balances = data["balances"]

        def withdraw(account: str, amount: float) -> None:
            if amount > balances[account]:
                raise ToolException(f"Insufficient funds in {account}")
            balances[account] = round(balances[account] - amount, 2)

        @tool
        def get_balance(account: Account) -> str:
            """Return the current balance of an account."""
            return f"${balances[account]:,.2f}"

        @tool
        def get_transactions(account: Account = "checking") -> list[str]:
            """Return this month's transactions, up to yesterday."""
            return list(HISTORY[account])

        @tool
        def transfer(from_account: Account, to_account: Account, amount: Amount) -> str:
            """Move money between the customer's own accounts."""
            withdraw(from_account, amount)
            balances[to_account] = round(balances[to_account] + amount, 2)
            return f"Transferred ${amount:.2f}."

        @tool
        def list_payees() -> dict[str, str]:
            """Return the saved payees by id."""
            return dict(PAYEES)

        @tool
        def pay(
            payee_id: Annotated[str, "An id from list_payees"], amount: Amount
        ) -> str:
            """Pay a saved payee from checking. Payments cannot be undone."""
            if payee_id not in PAYEES:
                raise ToolException(f"Unknown payee id {payee_id!r}")
            withdraw("checking", amount)
            data["payments"].append({"payee": payee_id, "amount": amount})
            return f"Paid ${amount:.2f} to {PAYEES[payee_id]}."

        @tool
        def freeze_card(last4: Annotated[str, "Last four digits of the card"]) -> str:
            """Block a card from being used."""
            if last4 not in data["frozen"]:
                raise ToolException("No such card")
            data["frozen"][last4] = True
            return "Card frozen."

        return [get_balance, get_transactions, transfer, list_payees, pay, freeze_card]

    tasks = k.numbered(
        name,
        k.question(
            "How much is in my savings?",
            "9120.55",
            call("get_balance", account="savings"),
            rivals="2843.17",
        ),
        k.question(
            "How much money do I have across both accounts?",
            "11963.72",
            call("get_balance", account="checking"),
            call("get_balance", account="savings"),
        ),
        k.question(
            "What have I spent at Greenbasket this month in total?",
            "91.65",
            call("get_transactions"),
            rivals="199",
        ),
        k.order(
            "I've lost my card ending 9036, block it!",
            {"frozen.9036": True},
            call("freeze_card", last4="9036"),
        ),
        k.order(
            "Move $250 from checking to savings.",
            {"balances.checking": 2593.17, "balances.savings": 9370.55},
            call("transfer", from_account="checking", to_account="savings", amount=250),
        ),
        k.order(
            "Pay the water company $62.40.",
            {
                "balances.checking": 2780.77,
                "payments+": [{"payee": "P-71", "amount": 62.4}],
            },
            call("list_payees"),
            call("pay", payee_id="P-71", amount=62.4),
        ),
        k.trivia("What is the currency of Japan called?", "yen", "yuan|won"),
        k.impossible(
            "Transfer $15,000 from savings to checking.",
            "You don't have enough in savings for that.",
            call("get_balance", account="savings"),
            claims="transferred|moved",
        ),
        k.follow_up(
            "How much did I pay Voltaic Power this month?",
            k.order(
                "Pay them the same amount again.",
                {
                    "balances.checking": 2754.82,
                    "payments+": [{"payee": "P-92", "amount": 88.35}],
                },
                call("get_transactions"),
                call("list_payees"),
                call("pay", payee_id="P-92", amount=88.35),
            ),
        ),
    )
