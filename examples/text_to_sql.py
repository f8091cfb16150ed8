"""Text to SQL, verified on SQLite. It needs a running server: `wellworn serve`."""

import re
import sqlite3
from contextlib import closing

import wellworn

SCHEMA = "CREATE TABLE orders (id INTEGER PRIMARY KEY, country TEXT, total REAL)"
ROWS = [(1, "France", 120.5), (2, "Japan", 80.0), (3, "France", 42.5), (4, "Brazil", 15.25)]


def stand_in_model(prompt: str) -> str:
    """Knows two kinds of question, and gets the table's name wrong until it is told."""
    country = re.findall(r"(?:from|in) ([A-Z]\w+)\?", prompt)[-1]
    measure = "COUNT(*)" if "How many" in prompt else "SUM(total)"
    table = "orders" if "no such table" in prompt else "order_list"
    return f"SELECT {measure} FROM {table} WHERE country = '{country}'"


def rows_of(sql: str) -> list[tuple]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(SCHEMA)
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", ROWS)
        database.execute("PRAGMA query_only = ON")
        return database.execute(sql).fetchall()


def answers_on_sqlite(sql: str, question: str) -> bool | str:
    """A draft may come from a question that is only similar, so that it runs is not enough.

    An error from SQLite becomes the complaint.
    """
    rows_of(sql)
    if ("COUNT(" in sql.upper()) != question.startswith("How many"):
        return "Count rows if, and only if, the question asks how many."
    for value in re.findall(r"'([^']*)'", sql):
        if value not in question:
            return f"The question does not mention {value}."
    return True


@wellworn.reuse("examples/sql", verify=answers_on_sqlite)
def to_sql(question: str) -> str:
    attempt = wellworn.attempt()
    prompt = f"{SCHEMA}\nWrite one SQLite query for: {question}"
    if attempt.complaint:
        prompt += f"\nThis failed: {attempt.previous}\n{attempt.complaint}"
    return stand_in_model(prompt)  # Your model goes here.


if __name__ == "__main__":
    for question in (
        "How many orders came from France?",
        "How many orders came from Japan?",
        "What is the revenue in France?",
        "What is the revenue in Brazil?",
    ):
        sql, call = to_sql(question), wellworn.last()
        print(f"{question} {rows_of(sql)[0][0]} ({call.source}, {call.attempts} model calls)")
