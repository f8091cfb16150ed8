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

const block = (title, content) => h(".stack.tight", title, h("pre", { tabindex: 0 }, content));
const file = (name, content) => block(h("h3.mono", name), content);

export function outline(signature) {
  if (signature?.shape) return outcome(signature.shape, { holes: true });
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
  const { steps = [], output } = signature?.shape ?? {};
  const fields = output?.constructor === Object ? `{ ${Object.keys(output).join(", ")} }` : output;
  const text = isCode(signature) ? signature.files.flatMap(names).join(", ") : [...steps.map(({ op }) => op), fields].filter(Boolean).join(" → ");
  return clipped(text.replace(/\$\{[^{}]*\}/g, "*"), 90);
}

/** Steps, output and files: of a run, of a draft or, with `holes`, of a template. */
export function outcome({ steps = [], output, files = [] }, { holes = false } = {}) {
  const shown = (value) => {
    const text = typeof value === "string" ? value : json(value);
    return holes ? marked(text, HOLE) : text;
  };
  const parts = [
    steps.length > 0 && block(h("h3", "Steps"), shown(steps)),
    output != null && block(h("h3", "Output"), shown(output)),
    files.map(({ path, content }) => file(shown(path), shown(content))),
  ].flat().filter(Boolean);
  return parts.length ? parts : note("It has no steps, output or files.");
}

const TESTS = { EXISTS: "exists", EQUALS: "=", CONTAINS: "contains", NUMERIC_GTE: "≥", NUMERIC_LTE: "≤" };

export function constraints(rows) {
  if (!rows.length) return note("No constraints: any work of this node type and layer fits.");
  const value = ({ type, value }) => type !== "EXISTS" && (value == null ? h("span.soft", " (hidden, or null)") : ` ${JSON.stringify(value)}`);
  return table([
    ["Path", (row) => h("code", row.path)],
    ["Test", (row) => h("code", TESTS[row.type], value(row))],
    ["", (row) => [row.required && badge("REQUIRED"), " ", "passed" in row && badge(row.passed ? "PASSED" : "FAILED")], "number"],
  ], rows);
}
