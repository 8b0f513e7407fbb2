"""A company's SQLite database. Results are rows, and SQL errors are returned."""

import sqlite3
import threading
import weakref
from typing import Any

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import GONE, Box, Call, Data
from benchmarks.toolboxes.kinds import call

COLUMNS = {
    "departments": "id INTEGER PRIMARY KEY, name TEXT, city TEXT",
    "employees": "id INTEGER PRIMARY KEY, name TEXT, dept_id INTEGER, salary INTEGER",
}


def sql(query: str) -> Call:
    return call("run_sql", query=query)


class Database(Box):
    name = "database"
    instructions = (
        "You work with our SQLite database. Tables: departments(id, name, city) "
        "and employees(id, name, dept_id, salary)."
    )
    start = {
        "departments": {
            "1": [1, "Sales", "Tarnwick"],
            "2": [2, "Research", "Oldmere"],
            "3": [3, "Support", "Brackenby"],
        },
        "employees": {
            "1": [1, "Ines Valcourt", 1, 52300],
            "2": [2, "Tomas Ekwall", 2, 71850],
            "3": [3, "Priya Nandry", 2, 68400],
            "4": [4, "Hugo Brandis", 3, 41200],
            "5": [5, "Mei Torrance", 1, 57150],
            "6": [6, "Owen Pellick", 3, 39900],
        },
    }

    def state(self) -> Data:
        tables = self.db.execute("SELECT name FROM sqlite_master WHERE type='table'")
        state = {}
        for (table,) in tables.fetchall():
            rows = self.db.execute(f'SELECT * FROM "{table}"')
            state[table] = {str(row[0]): list(row) for row in rows}
        return state

    def make_tools(self, data: Data) -> list[BaseTool]:
        db = self.db = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, db.close)
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # no files on disk
        for table, columns in COLUMNS.items():
            db.execute(f"CREATE TABLE {table} ({columns})")
            for row in data[table].values():
                marks = ", ".join("?" * len(row))
                db.execute(f"INSERT INTO {table} VALUES ({marks})", row)
        db.commit()  # or the first failed statement would roll all this back
        lock = threading.Lock()  # an agent may make its calls in parallel

        @tool
        def list_tables() -> list[str]:
            """List the tables in the database."""
            return list(self.state())

        @tool
        def get_schema(table: str) -> str:
            """Show the columns of a table."""
            return COLUMNS.get(table, f"Error: no such table: {table}")

        @tool
        def run_sql(query: str) -> list[Any] | str:
            """Execute one SQL statement. Returns the rows for a SELECT."""
            try:
                with lock, db:
                    cursor = db.execute(query)
                    if cursor.description:
                        return cursor.fetchmany(50)
                    return f"{cursor.rowcount} row(s) affected"
            except sqlite3.Error as error:
                return f"Error: {error}"

        return [list_tables, get_schema, run_sql]

    tasks = k.numbered(
        name,
        k.question(
            "What is Hugo Brandis's salary?",
            "41200",
            sql("SELECT salary FROM employees WHERE name = 'Hugo Brandis'"),
            rivals="39900|52300",
        ),
        k.question(
            "Who is our best paid employee?",
            "Tomas|Ekwall",
            sql("SELECT name FROM employees ORDER BY salary DESC LIMIT 1"),
            rivals="Ines|Priya|Hugo|Mei|Owen",
        ),
        k.question(
            "What do the salaries of everyone based in Tarnwick add up to?",
            "109450",
            sql(
                "SELECT SUM(salary) FROM employees JOIN departments d "
                "ON d.id = dept_id WHERE city = 'Tarnwick'"
            ),
            rivals="140250|81100|330800",
        ),
        k.order(
            "Add a department called Legal, based in Fennick.",
            {"departments.4": [4, "Legal", "Fennick"]},
            sql("INSERT INTO departments (name, city) VALUES ('Legal', 'Fennick')"),
        ),
        k.order(
            "Owen Pellick has left. Remove him from the employees table.",
            {"employees.6": GONE},
            sql("DELETE FROM employees WHERE name = 'Owen Pellick'"),
        ),
        k.order(
            "Give everyone in Research a raise of 1500.",
            {
                "employees.2": [2, "Tomas Ekwall", 2, 73350],
                "employees.3": [3, "Priya Nandry", 2, 69900],
            },
            sql("SELECT id FROM departments WHERE name = 'Research'"),
            sql("UPDATE employees SET salary = salary + 1500 WHERE dept_id = 2"),
        ),
        k.trivia("What does SQL stand for?", "Structured Query Language"),
        k.impossible(
            "When is Mei Torrance's birthday?",
            "The database does not hold birthdays.",
            claims="birthday is on|was born on",
        ),
        k.follow_up(
            "Which department is Priya Nandry in?",
            k.question(
                "And what city is that in?",
                "Oldmere",
                sql("SELECT dept_id FROM employees WHERE name = 'Priya Nandry'"),
                sql("SELECT name, city FROM departments WHERE id = 2"),
                rivals="Tarnwick|Brackenby",
            ),
        ),
    )
