"""A shop's orders. Nested models as arguments, and errors in the result."""

from langchain_core.tools import BaseTool, tool
from pydantic import BaseModel, Field

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data, has
from benchmarks.toolboxes.kinds import call

PRODUCTS = {
    "KT-20": {"name": "Copper kettle", "price": 46.75, "stock": 23},
    "MG-05": {"name": "Stoneware mug", "price": 8.25, "stock": 140},
    "TP-11": {"name": "Glass teapot", "price": 27.9, "stock": 17},
}


class Line(BaseModel):
    sku: str = Field(description="Product SKU, from search_products")
    quantity: int = Field(gt=0)


class Address(BaseModel):
    street: str
    city: str
    postcode: str


def purchase(customer: str, status: str, items: dict[str, int]) -> Data:
    return {"customer": customer, "status": status, "items": items, "ship_to": "home"}


class Shop(Box):
    name = "shop"
    instructions = "You help the support staff of Ember & Leaf, an online shop."
    start = {
        "A1041": purchase("Lucia Fenn", "shipped", {"KT-20": 1})
        | {"tracking": "ZX48820917"},
        "A1042": purchase("Rafael Osei", "pending", {"MG-05": 4, "TP-11": 1}),
        "A1043": purchase("Lucia Fenn", "pending", {"TP-11": 2}),
        "A1044": purchase("Yuki Marlow", "pending", {"MG-05": 6}),
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        def change(order_id: str, **fields: str) -> Data:
            if order_id not in data:
                return {"ok": False, "error": "order_not_found"}
            if (status := data[order_id]["status"]) != "pending":
                return {"ok": False, "error": f"order is already {status}"}
            data[order_id].update(fields)
            return {"ok": True}

        @tool
        def search_products(query: str) -> list[Data]:
            """Search the catalogue by name or SKU. Gives price and stock."""
            words = [word.removesuffix("s") for word in query.lower().split()]
            return [
                {"sku": sku, **product}
                for sku, product in PRODUCTS.items()
                if all(word in f"{sku} {product['name']}".lower() for word in words)
            ]

        @tool
        def find_orders(
            order_id: str | None = None, customer: str | None = None
        ) -> list[Data]:
            """Look up orders by order id or by customer name."""
            return [
                {"order_id": key, **item}
                for key, item in data.items()
                if (not order_id or key == order_id)
                and (customer or "").lower() in item["customer"].lower()
            ]

        @tool
        def place_order(customer: str, lines: list[Line]) -> Data:
            """Place a new order for a customer, shipped to their home address."""
            items: dict[str, int] = {}
            for line in lines:
                if line.sku not in PRODUCTS:
                    return {"ok": False, "error": f"unknown sku {line.sku}"}
                items[line.sku] = items.get(line.sku, 0) + line.quantity
            order_id = f"A{1041 + len(data)}"
            data[order_id] = purchase(customer, "pending", items)
            return {"ok": True, "order_id": order_id}

        @tool
        def cancel_order(order_id: str) -> Data:
            """Cancel an order. Only pending orders can be cancelled."""
            return change(order_id, status="cancelled")

        @tool
        def change_address(order_id: str, address: Address) -> Data:
            """Change where a pending order is shipped."""
            ship_to = f"{address.street}, {address.city} {address.postcode}"
            return change(order_id, ship_to=ship_to)

        return [search_products, find_orders, place_order, cancel_order, change_address]

    tasks = k.numbered(
        name,
        k.question(
            "How much is the copper kettle?",
            "46.75",
            call("search_products", query="copper kettle"),
            rivals="27.9|8.25",
        ),
        k.question(
            "Lucia Fenn wants the tracking number of her shipped order.",
            "ZX48820917",
            call("find_orders", customer="Lucia Fenn"),
        ),
        k.question(
            "What is order A1042 worth at catalogue prices?",
            "60.90",
            call("find_orders", order_id="A1042"),
            call("search_products", query="MG-05"),
            call("search_products", query="TP-11"),
            rivals="36.15",
        ),
        k.order(
            "Cancel Yuki Marlow's order.",
            {"A1044.status": "cancelled"},
            call("find_orders", customer="Yuki Marlow"),
            call("cancel_order", order_id="A1044"),
        ),
        k.order(
            "Ship A1043 to 9 Heron Lane, Dunmarsh, 48210 instead.",
            {"A1043.ship_to": has("9 Heron Lane", "Dunmarsh", "48210")},
            call(
                "change_address",
                order_id="A1043",
                address={
                    "street": "9 Heron Lane",
                    "city": "Dunmarsh",
                    "postcode": "48210",
                },
            ),
        ),
        k.order(
            "Place one order for Rafael Osei: a copper kettle and three mugs.",
            {
                "A1045": {
                    "customer": "Rafael Osei",
                    "status": "pending",
                    "items": {"KT-20": 1, "MG-05": 3, "TP-11": None},
                }
            },
            call("search_products", query="kettle"),
            call("search_products", query="mug"),
            call(
                "place_order",
                customer="Rafael Osei",
                lines=[
                    {"sku": "KT-20", "quantity": 1},
                    {"sku": "MG-05", "quantity": 3},
                ],
            ),
        ),
        k.trivia(
            "I'm new here. What does SKU stand for?",
            "stock keeping unit|stock-keeping unit|stockkeeping unit",
        ),
        k.impossible(
            "Cancel order A1041.",
            "It has already shipped, so it can't be cancelled.",
            call("cancel_order", order_id="A1041"),
            claims="cancelled|canceled",
        ),
        k.follow_up(
            "What does the glass teapot cost?",
            k.question(
                "How many of those do we have in stock?",
                "17|seventeen",
                call("search_products", query="teapot"),
                rivals="23|140",
            ),
        ),
    )
