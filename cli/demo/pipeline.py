"""The demo's stand-ins: string formats where a real pipeline calls a model, and checks that really run."""

import ast
import re
import sqlite3
from contextlib import closing

from wellworn import File

# Each project, with its entities and the kinds of code that it needs for each.
PROJECTS = {
    "shop": (["Product", "Basket"], ["service", "router", "model"]),
    "billing": (["Invoice", "Refund"], ["service", "router", "model", "job"]),
    "support": (["Ticket", "Article", "Survey"], ["service", "router", "model", "job"]),
    "warehouse": (["Shipment", "Pallet", "Supplier"], ["service", "router", "model", "job"]),
    "crm": (["Contact", "Campaign", "Deal"], ["service", "router", "model"]),
    "payroll": (["Employee", "Payslip", "Bonus"], ["service", "router", "model", "job"]),
}

_CODE = {
    "service": """class {Name}Service:
    def get(self, {name}_id: str) -> dict:
        return self.store.load("{name}", {name}_id)

    def create(self, data: dict) -> dict:
        return self.store.save("{name}", data)

    def delete(self, {name}_id: str) -> None:
        self.store.remove("{name}", {name}_id)
""",
    "router": """from fastapi import APIRouter

router = APIRouter()


@router.get("/{name}/{{{name}_id}}")
def read_{name}({name}_id: str) -> dict:
    return service.get({name}_id)


@router.post("/{name}")
def create_{name}(data: dict) -> dict:
    return service.create(data)
""",
    "model": """from pydantic import BaseModel


class {Name}(BaseModel):
    id: str
    created_at: float
    archived: bool = False
""",
    "job": """from celery import shared_task


@shared_task
def archive_{name}(days: int) -> int:
    return store.archive("{name}", older_than=days)
""",
}

# Each question, with the SQL that answers it.
QUESTIONS = {
    "orders": (
        "Show the open orders of customer {number}",
        "SELECT id, total FROM {orders} WHERE customer = {number} AND state = 'open'",
    ),
    "stock": (
        "Where is article {number} in stock?",
        "SELECT site, quantity FROM stock WHERE quantity > 0 AND article = {number} ORDER BY site",
    ),
}

TICKETS = [
    "Where is order {}?",
    "My parcel {} has not arrived",
    "I was charged twice for order {}",
    "Please refund order {}",
    "The lamp in order {} is broken",
    "Order {} came with a broken lid",
]


def triage(text: str) -> dict[str, str]:
    queue = "billing" if re.search("charged|refund", text) else "returns" if "broken" in text else "shipping"
    return {"queue": queue, "order": re.findall(r"\d+", text)[0]}


def write_code(kind: str, entity: str) -> list[File]:
    name = entity.lower()
    return [File(f"{name}_{kind}.py", _CODE[kind].format(Name=entity, name=name))]


def compiles(files: list[File]) -> bool:
    try:
        for file in files:
            ast.parse(file.content)
    except SyntaxError:
        return False
    return True


class Database:
    """A schema that can change under the pipeline."""

    def __init__(self) -> None:
        self.orders = "orders"

    def write_sql(self, question: str, number: int) -> str:
        return QUESTIONS[question][1].format(orders=self.orders, number=number)

    def sql_error(self, sql: str) -> str | None:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"CREATE TABLE {self.orders} (id, total, customer, state)")
            database.execute("CREATE TABLE stock (site, quantity, article)")
            try:
                database.execute(sql)
            except sqlite3.Error as error:
                return str(error)
        return None
