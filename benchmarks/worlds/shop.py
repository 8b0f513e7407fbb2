"""A shop's back office, on which the `RECORDS` examples were tuned."""

from random import Random
from typing import Any

from langchain_core.tools import BaseTool, tool

from benchmarks.worlds import CITIES, people, record
from course_lib import Question
from course_lib.tools.calculator import calculator

GOODS = [
    "kettle",
    "lamp",
    "chair",
    "blender",
    "rug",
    "mirror",
    "heater",
    "shelf",
    "toaster",
    "clock",
    "fan",
    "stool",
]


class Shop:
    def __init__(self) -> None:
        rng = Random("shop 1")
        names = iter(people(rng))

        def ids(prefix: str, count: int) -> list[str]:
            return [
                f"{prefix}{number}" for number in rng.sample(range(100, 1000), count)
            ]

        self.warehouses = {
            key: {"city": rng.choice(CITIES), "manager": next(names)}
            for key in ids("WH-", 8)
        }
        self.suppliers: dict[str, dict[str, Any]] = {
            key: {
                "contact": next(names),
                "lead_days": rng.randint(3, 60),
                "warehouse": rng.choice([*self.warehouses]),
            }
            for key in ids("S-", 12)
        }
        self.products: dict[str, dict[str, Any]] = {
            key: {
                "name": name,
                "price": rng.randint(12, 240),
                "supplier_id": rng.choice([*self.suppliers]),
            }
            for key, name in zip(ids("SKU-", len(GOODS)), GOODS, strict=True)
        }
        self.customers: dict[str, dict[str, Any]] = {
            key: {
                "name": next(names),
                "city": rng.choice(CITIES),
                "points": rng.randint(100, 9000),
            }
            for key in ids("C-", 30)
        }
        self.orders: dict[str, dict[str, Any]] = {
            key: {
                "customer_id": rng.choice([*self.customers]),
                "sku": rng.choice([*self.products]),
                "quantity": rng.randint(2, 19),
                "warehouse": rng.choice([*self.warehouses]),
            }
            for key in ids("A-", 60)
        }
        self.stock = {
            f"{sku} {code}": rng.randint(20, 900)
            for sku in self.products
            for code in self.warehouses
        }

    @property
    def tools(self) -> list[BaseTool]:
        @tool
        def get_order(order_id: str) -> str:
            """Get an order by its id."""
            return record(self.orders, order_id)

        @tool
        def get_customer(customer_id: str) -> str:
            """Get a customer by their id."""
            return record(self.customers, customer_id)

        @tool
        def get_product(sku: str) -> str:
            """Get a product by its SKU."""
            return record(self.products, sku)

        @tool
        def get_supplier(supplier_id: str) -> str:
            """Get a supplier by its id."""
            return record(self.suppliers, supplier_id)

        @tool
        def get_warehouse(code: str) -> str:
            """Get a warehouse by its code."""
            return record(self.warehouses, code)

        @tool
        def count_stock(sku: str, warehouse: str) -> str:
            """Count the units of a product that a warehouse holds."""
            return record(self.stock, f"{sku} {warehouse}")

        return [
            get_order,
            get_customer,
            get_product,
            get_supplier,
            get_warehouse,
            count_stock,
            calculator,
        ]

    def questions(self) -> list[Question]:
        """Twelve questions, each about another order. `hops` counts the tool calls that it needs."""
        questions = []
        for number, (key, order) in enumerate(list(self.orders.items())[:12]):
            customer, product = (
                self.customers[order["customer_id"]],
                self.products[order["sku"]],
            )
            supplier, sku, code = (
                self.suppliers[product["supplier_id"]],
                order["sku"],
                order["warehouse"],
            )
            depot, stock = (
                self.warehouses[supplier["warehouse"]],
                self.stock[f"{sku} {code}"],
            )
            text, answer, hops = [
                (f"How many units were bought in order {key}?", order["quantity"], 1),
                (
                    f"In which city does the customer of order {key} live?",
                    customer["city"],
                    2,
                ),
                (
                    f"Who is our contact at the supplier of the product in order {key}?",
                    supplier["contact"],
                    3,
                ),
                (
                    f"What is the total price of order {key}?",
                    order["quantity"] * product["price"],
                    3,
                ),
                (f"How many units of {sku} are in stock at {code}?", stock, 1),
                (
                    f"Who manages the warehouse that ships order {key}?",
                    self.warehouses[code]["manager"],
                    2,
                ),
                (
                    f"In which city is the warehouse of the supplier of {sku}?",
                    depot["city"],
                    3,
                ),
                (
                    f"Who manages the warehouse of the supplier of the product in order {key}?",
                    depot["manager"],
                    4,
                ),
                (
                    f"What is the phone number of the customer who placed order {key}?",
                    None,
                    2,
                ),
                (
                    f"How much stock of the product in order {key} does the order's warehouse hold?",
                    stock,
                    2,
                ),
                (
                    f"How many lead days does the supplier of the product in order {key} need?",
                    supplier["lead_days"],
                    3,
                ),
                (
                    f"What is the name of the customer who placed order {key}?",
                    customer["name"],
                    2,
                ),
            ][number]
            questions.append(
                Question(f"shop-{number}", text, answer and str(answer), hops)
            )
        return questions
