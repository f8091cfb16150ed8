"""How to read a log, and defaults for what it leaves out."""

from dataclasses import dataclass
from typing import Literal

Format = Literal["wellworn", "csv", "pairs", "messages", "otel"]
DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    namespace: str | None = None
    """Where runs go that name no namespace, as org/project[/env[/job]]."""
    node_type: str = "request"
    """The node type of runs that name none."""
    actor: str = "unknown"
    """Who did the runs that name no actor or model."""
    evaluator: str = "log"
    """Who gave the verdicts that name no evaluator."""
    format: Format | None = None
    """The log's format; told from its content when absent."""
    encoding: str = "utf-8-sig"
    """The file's encoding, such as cp1252 or utf-16."""
    date_order: DateOrder | None = None
    """How to read a date such as 01/02/2024."""
    pass_mark: float | None = None
    """The lowest score that counts as accepted, where verdicts are scores."""
    request_column: str | None = None
    """The column or key that holds the request's text."""
    input_column: str | None = None
    """The column or key that holds the request's JSON input; "" for none."""
    outcome_column: str | None = None
    """The column or key that holds the outcome."""
    verdict_column: str | None = None
    """The column or key that holds the verdict; "" for none."""
    actor_column: str | None = None
    """The column or key that holds the actor; "" for none."""
    time_column: str | None = None
    """The column or key that holds the time; "" for none."""
    id_column: str | None = None
    """The column or key that tells equal runs apart; "" for none."""
    namespace_column: str | None = None
    """The column or key that holds the namespace; "" for none."""
    user_column: str | None = None
    """The column or key that holds the end user; "" for none."""
    ignore_field: tuple[str, ...] = ()
    """A field of a record or its request that has no bearing on the answer. May be repeated."""
