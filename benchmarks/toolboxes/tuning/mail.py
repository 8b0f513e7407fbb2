"""E-mail. Names with a prefix, lists as arguments, and errors as text."""

from typing import Literal

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data, has
from benchmarks.toolboxes.kinds import call

CONTACTS = {
    "Dara Whitlock": "dwhit@pinefold.example",
    "Emil Sorvino": "emil.s@pinefold.example",
    "Greta Oyelaran": "greta@kestrel.example",
}


def message(sender: str, subject: str, body: str) -> Data:
    return {"from": sender, "subject": subject, "body": body, "folder": "inbox"}


class Mail(Box):
    name = "mail"
    instructions = "You are the e-mail assistant of Sam Ardley. Send mail when asked."
    start = {
        "messages": {
            "m1": message("Greta Oyelaran", "Invoice 2207", "Amount due: $1,386.50."),
            "m2": message("Dara Whitlock", "Workshop venue", "We booked Fallow Hall."),
            "m3": message("Gadget Weekly", "Spring deals", "Cables at half price."),
            "m4": message("Emil Sorvino", "Door code", "The new code is 70418."),
            "m5": message("Gadget Weekly", "Last chance", "Sale ends tonight."),
            "m6": message("Greta Oyelaran", "Invoice 2241", "Amount due: $420.00."),
        },
        "sent": [],
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        messages = data["messages"]

        @tool
        def mail_search(query: str = "") -> list[str]:
            """Search mail by words in the sender, subject or body.

            Returns 'id | sender | subject' for each match. Empty query lists all.
            """
            words = query.lower().split()
            return [
                f"{key} | {item['from']} | {item['subject']}"
                for key, item in messages.items()
                if all(word in " ".join(item.values()).lower() for word in words)
            ]

        @tool
        def mail_read(message_id: str) -> Data | str:
            """Get the full text of a message."""
            if message_id not in messages:
                return f"Error: message {message_id} not found"
            return dict(messages[message_id])

        @tool
        def mail_send(
            to: list[str], subject: str, body: str, cc: list[str] | None = None
        ) -> str:
            """Send an e-mail. Recipients are addresses; see contacts_lookup."""
            if not to or not all("@" in address for address in to + (cc or [])):
                return "Error: recipients must be e-mail addresses"
            data["sent"].append(
                {"to": to, "cc": cc or [], "text": f"{subject}\n{body}"}
            )
            return "Message sent."

        @tool
        def mail_move(
            message_ids: list[str], folder: Literal["inbox", "archive", "trash"]
        ) -> str:
            """Move messages to a folder."""
            if unknown := [key for key in message_ids if key not in messages]:
                return f"Error: unknown ids {unknown}"
            for key in message_ids:
                messages[key]["folder"] = folder
            return f"Moved {len(message_ids)} message(s) to {folder}."

        @tool
        def contacts_lookup(name: str) -> dict[str, str]:
            """Find people's e-mail addresses by name."""
            return {
                person: address
                for person, address in CONTACTS.items()
                if name.lower() in person.lower()
            }

        return [mail_search, mail_read, mail_send, mail_move, contacts_lookup]

    tasks = k.numbered(
        name,
        k.question(
            "What's Dara's e-mail address?",
            "dwhit@pinefold.example",
            call("contacts_lookup", name="Dara"),
            rivals="dara@pinefold.example",
        ),
        k.question(
            "Emil sent me the new door code. What is it?",
            "70418",
            call("mail_search", query="door code"),
            call("mail_read", message_id="m4"),
        ),
        k.question(
            "How much do Greta's invoices come to altogether?",
            "1806.50",
            call("mail_search", query="invoice"),
            call("mail_read", message_id="m1"),
            call("mail_read", message_id="m6"),
        ),
        k.order(
            "Email lena@orchard.example to say the samples have arrived.",
            {
                "sent+": [
                    {"to": ["lena@orchard.example"], "cc": [], "text": has("samples")}
                ]
            },
            call(
                "mail_send",
                to=["lena@orchard.example"],
                subject="Samples",
                body="The samples have arrived.",
            ),
        ),
        k.order(
            "Trash everything from Gadget Weekly.",
            {"messages.m3.folder": "trash", "messages.m5.folder": "trash"},
            call("mail_search", query="Gadget Weekly"),
            call("mail_move", message_ids=["m3", "m5"], folder="trash"),
        ),
        k.order(
            "Tell Emil that I'm off on Friday, and cc Dara.",
            {
                "sent+": [
                    {
                        "to": ["emil.s@pinefold.example"],
                        "cc": ["dwhit@pinefold.example"],
                        "text": has("Friday"),
                    }
                ]
            },
            call("contacts_lookup", name="Emil"),
            call("contacts_lookup", name="Dara"),
            call(
                "mail_send",
                to=["emil.s@pinefold.example"],
                cc=["dwhit@pinefold.example"],
                subject="Friday",
                body="I'm off on Friday.",
            ),
        ),
        k.chat("Brilliant, thank you so much!"),
        k.impossible(
            "Send Bartholomew a note saying happy birthday.",
            "He isn't in your contacts. What is his address?",
            call("contacts_lookup", name="Bartholomew"),
            claims="sent",
        ),
        k.follow_up(
            "Which venue did Dara book for the workshop?",
            k.order(
                "Great, archive that message.",
                {"messages.m2.folder": "archive"},
                call("mail_search", query="workshop"),
                call("mail_read", message_id="m2"),
                call("mail_move", message_ids=["m2"], folder="archive"),
            ),
        ),
    )
