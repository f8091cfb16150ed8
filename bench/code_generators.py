"""Small code generators in different styles, each with random spec nodes. Their files follow exactly from the spec."""

import random
from collections.abc import Callable, Iterator

from wellworn.core.canonical import Json
from wellworn.core.naming import FORMS

_NOUNS = [
    "account",
    "address",
    "batch",
    "booking",
    "campaign",
    "category",
    "claim",
    "contract",
    "coupon",
    "customer",
    "delivery",
    "device",
    "invoice",
    "ledger",
    "license",
    "member",
    "order",
    "parcel",
    "payment",
    "policy",
    "product",
    "refund",
    "review",
    "route",
    "shipment",
    "ticket",
    "user",
    "vendor",
]
_QUALIFIERS = [
    "annual",
    "archived",
    "bulk",
    "draft",
    "external",
    "gift",
    "internal",
    "partner",
    "primary",
    "recurring",
    "sales",
    "tax",
]
_FIELDS = [
    "amount",
    "balance",
    "city",
    "code",
    "color",
    "comment",
    "count",
    "currency",
    "date",
    "due_date",
    "email",
    "end_time",
    "label",
    "language",
    "level",
    "name",
    "notes",
    "owner_id",
    "phone",
    "position",
    "price",
    "priority",
    "quantity",
    "rating",
    "reason",
    "score",
    "slug",
    "start_time",
    "status",
    "summary",
    "title",
    "total",
    "unit_price",
    "url",
    "version",
    "weight",
    "zip_code",
]

snake, pascal, camel, kebab = (FORMS[form] for form in ("snake", "pascal", "camel", "kebab"))
Files = dict[str, str]


def _entity(rng: random.Random) -> str:
    return pascal(
        " ".join(rng.sample(_QUALIFIERS, rng.randint(0, 1)) + rng.sample(_NOUNS, rng.randint(1, 2)))
    )


def _fields(rng: random.Random, types: list[str], **chances: float) -> list[Json]:
    weights = [1 / (rank + 2) for rank in range(len(types))]
    return [
        {"name": name, "type": rng.choices(types, weights)[0]}
        | {flag: rng.random() < chance for flag, chance in chances.items()}
        for name in rng.sample(_FIELDS, rng.randint(1, 7))
    ]


def _text(lines: list[Json]) -> str:
    return "\n".join(line for line in lines if isinstance(line, str)) + "\n"


def pydantic_models(rng: random.Random) -> tuple[Json, Files]:
    """Three classes over one list, with imports that depend on its types."""
    types = {"string": "str", "integer": "int", "boolean": "bool", "date": "date", "datetime": "datetime"}
    types |= {"decimal": "Decimal", "uuid": "UUID", "email": "EmailStr"}
    entity, fields = _entity(rng), _fields(rng, list(types), required=0.6)
    timestamps, frozen = rng.random() < 0.5, rng.random() < 0.3
    used = {types[field["type"]] for field in fields} | ({"datetime"} if timestamps else set())
    dates = sorted(used & {"date", "datetime"})
    names = sorted({"BaseModel"} | used & {"EmailStr"} | ({"ConfigDict"} if frozen else set()))
    lines = [
        bool(dates) and f"from datetime import {', '.join(dates)}",
        "Decimal" in used and "from decimal import Decimal",
        "UUID" in used and "from uuid import UUID",
        f"from pydantic import {', '.join(names)}\n\n\nclass {entity}Create(BaseModel):",
        frozen and "    model_config = ConfigDict(frozen=True)\n",
        *(f"    {f['name']}: {types[f['type']]}{'' if f['required'] else ' | None = None'}" for f in fields),
        f"\n\nclass {entity}Update(BaseModel):",
        *(f"    {f['name']}: {types[f['type']]} | None = None" for f in fields),
        f"\n\nclass {entity}({entity}Create):\n    id: int",
        timestamps and "    created_at: datetime\n    updated_at: datetime",
    ]
    spec = {"entity": entity, "fields": fields, "timestamps": timestamps, "frozen": frozen}
    return spec, {f"schemas/{snake(entity)}.py": _text(lines)}


def sql_and_orm(rng: random.Random) -> tuple[Json, Files]:
    """Two files, with commas between lines, a sorted import, a list within a line and a filtered repeat."""
    types = {"string": ("String", "VARCHAR(255)"), "int": ("Integer", "INTEGER"), "text": ("Text", "TEXT")}
    types |= {"bool": ("Boolean", "BOOLEAN"), "money": ("Numeric", "NUMERIC(12, 2)"), "day": ("Date", "DATE")}
    entity, soft = _entity(rng), rng.random() < 0.4
    columns, table = (
        _fields(rng, list(types), nullable=0.4, unique=0.2, indexed=0.3),
        FORMS["plural_snake"](entity),
    )
    names = {"Column", "Integer", *(types[c["type"]][0] for c in columns), *(["DateTime"] if soft else [])}
    model = [
        f"from sqlalchemy import {', '.join(sorted(names))}\n\nfrom app.db import Base\n\n",
        f'class {entity}(Base):\n    __tablename__ = "{table}"\n\n    id = Column(Integer, primary_key=True)',
        *(
            f"    {c['name']} = Column({types[c['type']][0]}"
            f"{'' if c['nullable'] else ', nullable=False'}{', unique=True' if c['unique'] else ''})"
            for c in columns
        ),
        soft and "    deleted_at = Column(DateTime)",
        "\n    FIELDS = [" + ", ".join(f'"{c["name"]}"' for c in columns) + "]",
    ]
    definitions = [
        "id SERIAL PRIMARY KEY",
        *(f"{c['name']} {types[c['type']][1]}{'' if c['nullable'] else ' NOT NULL'}" for c in columns),
        *(["deleted_at TIMESTAMP"] if soft else []),
    ]
    sql = [
        f"CREATE TABLE {table} (\n  " + ",\n  ".join(definitions) + "\n);",
        *(f"CREATE INDEX ix_{table}_{c['name']} ON {table} ({c['name']});" for c in columns if c["indexed"]),
    ]
    spec = {"entity": entity, "columns": columns, "options": {"softDelete": soft}}
    return spec, {f"models/{snake(entity)}.py": _text(model), f"sql/{table}.sql": _text(sql)}


def express_router(rng: random.Random) -> tuple[Json, Files]:
    """Whole blocks that depend on a list of operations and on flags, and a zod schema."""
    types = {"string": "z.string()", "integer": "z.number().int()", "number": "z.number()"}
    types |= {"boolean": "z.boolean()", "date": "z.coerce.date()", "tags": "z.array(z.string())"}
    entity, fields = _entity(rng), _fields(rng, list(types), optional=0.4)
    operations = [name for name in ("list", "get", "create", "delete") if rng.random() < 0.65] or ["get"]
    auth, paged, one = rng.random() < 0.5, rng.random() < 0.5, camel(entity)
    guard, url = "requireUser, " if auth else "", FORMS["plural_kebab"](entity)
    bodies = {
        "list": (
            "get",
            "",
            "const page = Number(req.query.page ?? 1);\n  " * paged
            + f"res.json(await db.{one}.findMany({'{ skip: (page - 1) * 20, take: 20 }' * paged}));",
        ),
        "get": ("get", "/:id", f"res.json(await db.{one}.findUnique({{ where: {{ id: req.params.id }} }}));"),
        "create": (
            "post",
            "",
            f"const data = {one}Schema.parse(req.body);\n  res.status(201).json(await db.{one}.create({{ data }}));",
        ),
        "delete": (
            "delete",
            "/:id",
            f"await db.{one}.delete({{ where: {{ id: req.params.id }} }});\n  res.sendStatus(204);",
        ),
    }
    lines = [
        'import { Router } from "express";\nimport { z } from "zod";',
        auth and 'import { requireUser } from "../auth";',
        f'import {{ db }} from "../db";\n\nexport const {one}Schema = z.object({{',
        *(f"  {camel(f['name'])}: {types[f['type']]}{'.optional()' * f['optional']}," for f in fields),
        "});\n\nexport const router = Router();",
        *(
            f'\nrouter.{method}("/{url}{rest}", {guard}async (req, res) => {{\n  {body}\n}});'
            for method, rest, body in map(bodies.__getitem__, operations)
        ),
    ]
    spec = {"entity": entity, "fields": fields, "operations": operations, "auth": auth, "pagination": paged}
    return spec, {f"src/routes/{kebab(entity)}.ts": _text(lines)}


def java_entity(rng: random.Random) -> tuple[Json, Files]:
    """Blocks of several lines for each field, with types before names, and a constructor's parameters."""
    types = {"string": "String", "long": "Long", "boolean": "Boolean", "decimal": "BigDecimal"}
    types |= {"date": "LocalDate", "uuid": "UUID"}
    imports = {"decimal": "java.math.BigDecimal", "date": "java.time.LocalDate", "uuid": "java.util.UUID"}
    entity, mutable = _entity(rng), rng.random() < 0.6
    fields = [f | {"name": camel(f["name"])} for f in _fields(rng, list(types), required=0.5)]
    package = rng.choice(["billing", "catalog", "crm", "shipping"])
    lines = [
        f"package com.example.{package};\n",
        any(f["required"] for f in fields) and "import jakarta.validation.constraints.NotNull;",
        *sorted({f"import {imports[f['type']]};" for f in fields if f["type"] in imports}),
        f"\npublic class {entity} {{",
        *(
            "    @NotNull\n" * f["required"]
            + f"    private {'final ' * (not mutable)}{types[f['type']]} {f['name']};"
            for f in fields
        ),
        f"\n    public {entity}(" + ", ".join(f"{types[f['type']]} {f['name']}" for f in fields) + ") {",
        *(f"        this.{f['name']} = {f['name']};" for f in fields),
        "    }",
    ]
    for field in fields:
        name, kind = field["name"], types[field["type"]]
        verb = "is" if kind == "Boolean" else "get"
        lines += [
            f"\n    public {kind} {verb}{pascal(name)}() {{\n        return {name};\n    }}",
            mutable
            and f"\n    public void set{pascal(name)}({kind} {name}) {{\n        this.{name} = {name};\n    }}",
        ]
    spec = {"name": entity, "package": package, "attributes": fields, "mutable": mutable}
    return spec, {f"{package}/{entity}.java": _text([*lines, "}"])}


def protobuf_message(rng: random.Random) -> tuple[Json, Files]:
    """Numbered fields, given as a map from name to type, and a sorted set of imported names."""
    types = {"text": "string", "int": "int64", "flag": "bool", "time": "google.protobuf.Timestamp"}
    entity, service = _entity(rng), rng.random() < 0.5
    fields = {field["name"]: field["type"] for field in _fields(rng, list(types))}
    links = [{"name": name, "target": _entity(rng)} for name in rng.sample(_QUALIFIERS, rng.randint(0, 3))]
    lines = [
        'syntax = "proto3";\n',
        "time" in fields.values() and 'import "google/protobuf/timestamp.proto";',
        *sorted({f'import "{snake(link["target"])}.proto";' for link in links}),
        f"\nmessage {entity} {{",
        *(f"  {types[kind]} {name} = {number};" for number, (name, kind) in enumerate(fields.items(), 1)),
        *(f"  {link['target']} {link['name']}_link = {number};" for number, link in enumerate(links, 100)),
        "}",
        service and f"\nservice {entity}Service {{\n  rpc Get{entity}(Id) returns ({entity});\n}}",
    ]
    spec = {"message": entity, "fields": fields, "links": links, "service": service}
    return spec, {f"{snake(entity)}.proto": _text(lines)}


def go_repository(rng: random.Random) -> tuple[Json, Files]:
    """Pointers and struct tags, grouped imports, numbered placeholders, and a method for each searchable field."""
    types = {"string": "string", "int": "int64", "bool": "bool", "time": "time.Time", "float": "float64"}
    types |= {"json": "json.RawMessage"}
    entity, cached = _entity(rng), rng.random() < 0.3
    fields = _fields(rng, list(types), nullable=0.3, searchable=0.25)
    used, table = {field["type"] for field in fields}, FORMS["plural_snake"](entity)
    columns = ", ".join(field["name"] for field in fields)
    lines = [
        'package store\n\nimport (\n\t"context"\n\t"database/sql"',
        "json" in used and '\t"encoding/json"',
        cached and '\t"sync"',
        "time" in used and '\t"time"',
        f")\n\ntype {entity} struct {{",
        *(
            f"\t{pascal(f['name'])} {'*' * f['nullable']}{types[f['type']]} "
            f'`db:"{f["name"]}" json:"{camel(f["name"])}{",omitempty" * f["nullable"]}"`'
            for f in fields
        ),
        f"}}\n\ntype {entity}Store struct {{\n\tdb *sql.DB",
        cached and "\tcache sync.Map",
        f"}}\n\nfunc (s *{entity}Store) Insert(ctx context.Context, v {entity}) error {{",
        f'\t_, err := s.db.ExecContext(ctx, "INSERT INTO {table} ({columns}) VALUES ('
        + ", ".join(f"${number}" for number in range(1, len(fields) + 1))
        + ')",',
        *(f"\t\tv.{pascal(f['name'])}," for f in fields),
        "\t)",
        cached and "\ts.cache.Clear()",
        "\treturn err\n}",
        *(
            f"\nfunc (s *{entity}Store) By{pascal(f['name'])}(ctx context.Context, value {types[f['type']]}) "
            f'(*sql.Rows, error) {{\n\treturn s.db.QueryContext(ctx, "SELECT * FROM {table} '
            f'WHERE {f["name"]} = $1", value)\n}}'
            for f in fields
            if f["searchable"]
        ),
    ]
    return {"struct": entity, "fields": fields, "cached": cached}, {f"store/{snake(entity)}.go": _text(lines)}


def rust_module(rng: random.Random) -> tuple[Json, Files]:
    """A sorted derive list, wrapped types, an enum with a match, and checks for the fields that have a limit."""
    types = {"text": "String", "count": "u32", "flag": "bool", "id": "Uuid", "moment": "DateTime<Utc>"}
    entity, serde, ordered = _entity(rng), rng.random() < 0.6, rng.random() < 0.3
    fields, states = _fields(rng, list(types), optional=0.35), rng.sample(_QUALIFIERS, rng.randint(2, 5))
    for field in fields:
        if field["type"] == "text" and not field["optional"] and rng.random() < 0.6:
            field["max"] = rng.choice([16, 40, 64, 100, 255, 1000])
    used = {field["type"] for field in fields}
    derives = sorted(["Clone", "Debug", *["Deserialize", "Serialize"] * serde, *["PartialOrd"] * ordered])
    lines = [
        f"//! The {snake(entity)} module.",
        "moment" in used and "use chrono::{DateTime, Utc};",
        serde and "use serde::{Deserialize, Serialize};",
        "id" in used and "use uuid::Uuid;",
        f"\n#[derive({', '.join(derives)})]\npub struct {entity} {{",
    ]
    for field in fields:
        kind = types[field["type"]]
        lines += [
            serde and field["optional"] and '    #[serde(skip_serializing_if = "Option::is_none")]',
            f"    pub {field['name']}: {f'Option<{kind}>' if field['optional'] else kind},",
        ]
    lines += [
        f"}}\n\npub enum {entity}State {{",
        *(f"    {pascal(state)}," for state in states),
        f"}}\n\nimpl {entity}State {{\n    pub fn label(&self) -> &str {{\n        match self {{",
        *(f'            Self::{pascal(state)} => "{state.upper()}",' for state in states),
        f"        }}\n    }}\n}}\n\nimpl {entity} {{\n    pub fn validate(&self) -> Result<(), Error> {{",
        *(
            f"        if self.{f['name']}.len() > {f['max']} {{\n"
            f'            return Err(Error::TooLong("{f["name"]}"));\n        }}'
            for f in fields
            if "max" in f
        ),
        "        Ok(())\n    }\n}",
    ]
    spec = {"name": entity, "fields": fields, "states": states, "serde": serde, "ordered": ordered}
    return spec, {f"src/{snake(entity)}.rs": _text(lines)}


Generator = Callable[[random.Random], tuple[Json, Files]]
TUNED: list[Generator] = [
    pydantic_models,
    sql_and_orm,
    express_router,
    java_entity,
    protobuf_message,
    go_repository,
]
HELD_OUT: list[Generator] = [rust_module]
"""Written after the learner was tuned."""


def nodes(generator: Generator, count: int, seed: int) -> Iterator[tuple[Json, list[dict[str, str]]]]:
    """Inputs, each with its files."""
    rng = random.Random(seed)
    for _ in range(count):
        spec, files = generator(rng)
        yield spec, [{"path": path, "content": content} for path, content in files.items()]
