// Signatures, outcomes and constraints as people read them, with placeholders and holes marked.

import { h } from "./dom.js";
import { clipped, json } from "./format.js";
import { badge, note, table } from "./widgets.js";

const HOLE = /(⟦[^⟦⟧]*⟧)/;
const PLACEHOLDER = /(\$\{[^{}]*\})/;

const marked = (text, pattern) => text.split(pattern).map((part, n) => (n % 2 ? h("mark", part) : part));
const isCode = (signature) => Array.isArray(signature?.files);
const typed = ({ name = "", generics = "", type }) => [name + generics, type].filter(Boolean).join(": ");
const line = (indent, keyword, text) => [indent, h("span.keyword", keyword), " ", marked(text, PLACEHOLDER), "\n"];

function declaration(own, indent) {
  const { decorators = [], modifiers = [], kind, bases, parameters, returns, each, members = [] } = own;
  const text = [
    typed(own),
    bases && `(${bases.join(", ")})`,
    (parameters || returns) && `(${(parameters ?? []).map(typed).join(", ")})`,
    returns && ` → ${returns}`,
    each && `, one for each of ${each}`,
  ];
  return [
    decorators.map((name) => [indent, h("span.soft", `@${name}`), "\n"]),
    line(indent, [...modifiers, kind].join(" "), text.filter(Boolean).join("")),
    members.map((member) => declaration(member, `${indent}  `)),
  ];
}

const file = (name, content) => h(".stack.tight", h("h3.mono", name), h("pre", { tabindex: 0 }, content));

export function outline(signature) {
  if (!isCode(signature)) return h("pre", { tabindex: 0 }, json(signature));
  return signature.files.map(({ name, imports, exports = [], localTypes = [], routes = [] }) =>
    file(marked(name, PLACEHOLDER), [
      imports && line("", "imports", imports.join(", ")),
      [...exports, ...localTypes].map((own) => declaration(own, "")),
      routes.map((route) => line("", "route", route)),
    ]));
}

/** One line that tells a pattern from its neighbours in a list. */
export function summary(signature) {
  const names = ({ exports = [], routes = [] }) => [...routes, ...exports.flatMap((own) => [own, ...(own.members ?? [])].map(({ name }) => name))];
  return clipped(isCode(signature) ? signature.files.flatMap(names).join(", ") : JSON.stringify(signature?.shape ?? ""), 90);
}

/** Steps, output and files: of a run, of a draft or, with `holes`, of a template. */
export function outcome({ steps = [], output, files = [] }, { holes = false } = {}) {
  const shown = (text) => (holes ? marked(text, HOLE) : text);
  const parts = [
    steps.length > 0 && file("Steps", shown(json(steps))),
    output != null && file("Output", shown(typeof output === "string" ? output : json(output))),
    files.map(({ path, content }) => file(shown(path), shown(content))),
  ].flat().filter(Boolean);
  return parts.length ? parts : note("It has no steps, output or files.");
}

const TESTS = { EXISTS: "exists", EQUALS: "=", CONTAINS: "contains", NUMERIC_GTE: "≥", NUMERIC_LTE: "≤" };

export function constraints(rows) {
  if (!rows.length) return note("None: any work of this node type and layer fits.");
  const value = ({ type, value }) => type !== "EXISTS" && (value == null ? h("span.soft", " (hidden, or null)") : ` ${JSON.stringify(value)}`);
  return table([
    ["Path", (row) => h("code", row.path)],
    ["Test", (row) => h("code", TESTS[row.type], value(row))],
    ["", (row) => [row.required && badge("REQUIRED"), " ", "passed" in row && badge(row.passed ? "PASSED" : "FAILED")], "number"],
  ], rows);
}
