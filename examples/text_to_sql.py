"""Text to SQL under an error budget, with a check on SQLite. It needs a running server: `wellworn serve`."""

import re
import sqlite3
from contextlib import closing

import wellworn

SCHEMA = "CREATE TABLE orders (id INTEGER PRIMARY KEY, country TEXT, total REAL)"
ROWS = [(1, "France", 120.5), (2, "Japan", 380.0), (3, "France", 242.5), (4, "Brazil", 15.25)]


def stand_in_model(prompt: str) -> str:
    """Knows two kinds of question, and gets the table's name wrong until it is told."""
    least = re.findall(r"over (\d+)", prompt)[0]
    measure = "COUNT(*)" if "How many" in prompt else "SUM(total)"
    table = "orders" if "no such table" in prompt else "order_list"
    return f"SELECT {measure} FROM {table} WHERE total > {least}"


def rows_of(sql: str) -> list[tuple]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(SCHEMA)
        database.executemany("INSERT INTO orders VALUES (?, ?, ?)", ROWS)
        database.execute("PRAGMA query_only = ON")
        return database.execute(sql).fetchall()


def runs_on_sqlite(sql: str) -> bool:
    """An error from SQLite becomes the complaint. A query that runs may still be wrong, so this is not conclusive."""
    rows_of(sql)
    return True


@wellworn.reuse("examples/sql", verify=runs_on_sqlite, max_error=0.05)
def to_sql(question: str) -> str:
    attempt = wellworn.attempt()
    prompt = f"{SCHEMA}\nWrite one SQLite query for: {question}"
    if attempt.complaint:
        prompt += f"\nThis failed: {attempt.previous}\n{attempt.complaint}"
    return stand_in_model(prompt)  # Your model goes here.


if __name__ == "__main__":
    for least in range(100, 220):
        question = ("How many orders are over {}?", "What is the revenue from orders over {}?")[least % 2]
        sql, call = to_sql(question.format(least)), wellworn.last()
        if least in (100, 101, 218, 219):
            print(
                f"{question.format(least)} {rows_of(sql)[0][0]} ({call.source}, {call.attempts} model calls)"
            )
