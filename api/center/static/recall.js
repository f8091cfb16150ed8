// Recall: a preview of all that descends from something bad, then applying it, and undoing it.

import { ask } from "./api.js";
import { h, icon, put } from "./dom.js";
import { count, moment, plural, word } from "./format.js";
import { go, to } from "./route.js";
import { caption } from "./runs.js";
import { PAGE_INFO, action, attempt, badge, card, empty, facts, field, form, heading, link, missing, note, options, orgChoice, pagedTable, problem, stats, when } from "./widgets.js";

const KINDS = { "": "A run or a pattern, by id", DEPENDENCY: "A dependency, as name@version", ACTOR: "An actor", EVALUATOR: "An evaluator" };
const RECALL = "id target subject namespace reason state at undoneAt patternCount implCount";
const ARTIFACTS = `artifacts(first: 25, after: $after) { edges { node { id key text nodeType namespace thread files { path } } } ${PAGE_INFO} }`;
const BY_ID = `mutation($target: ID!, $reason: String!, $dryRun: Boolean!, $after: String) {
  recall(id: $target, reason: $reason, dryRun: $dryRun) { ${RECALL} ${ARTIFACTS} }
}`;
const BY_NAME = `mutation($namespace: String!, $kind: NamedTarget!, $target: String!, $reason: String!, $dryRun: Boolean!, $after: String) {
  recall: recallNamed(namespace: $namespace, target: $kind, name: $target, reason: $reason, dryRun: $dryRun) { ${RECALL} ${ARTIFACTS} }
}`;
const STORED = `query($id: ID!, $after: String) { recall(id: $id) { ${RECALL} ${ARTIFACTS} } }`;
const PAST = `query($namespace: String!, $after: String) {
  recalls(namespace: $namespace, first: 20, after: $after) { edges { node { ${RECALL} } } ${PAGE_INFO} }
}`;
const ARTIFACT_COLUMNS = [
  ["Spec node", (row) => link("runs", row.id, caption(row))],
  ["Project", (row) => row.namespace],
  ["Thread", (row) => row.thread, "wide"],
  ["Paths", (row) => row.files.map(({ path }) => h(".mono", path))],
];
const PAST_COLUMNS = [
  ["Recall", (row) => [link("recall", row.id, `${kindOf(row)} ${row.subject}`), note(row.reason)]],
  ["State", (row) => badge(row.state)],
  ["Patterns", (row) => count(row.patternCount), "number wide"],
  ["Artifacts", (row) => count(row.implCount), "number wide"],
  ["When", (row) => when(row.at), "number wide"],
];

const kindOf = ({ target }) => (target === "IMPL" ? "Run" : word(target));
const isAdmin = ({ key }) => key.roles.includes("ADMIN");

/** `fetch(after)` gives the recall again, with a later page of its artifacts. */
const artifacts = async (own, fetch) => card("Artifacts to regenerate", "Delivered runs that descend from it, newest first",
  await pagedTable(ARTIFACT_COLUMNS, async (after) => (await fetch(after)).artifacts, note("No delivered run descends from it."), own.artifacts));

async function preview({ kind, target, namespace }) {
  const send = async (more) => (await ask(kind ? BY_NAME : BY_ID, { kind, target, namespace, reason: "preview", dryRun: true, ...more })).recall;
  const own = await send();
  const apply = async ({ reason }) => go(to("recall", (await send({ reason, dryRun: false })).id));
  return [
    card(h("span.row", `${kindOf(own)} ${own.subject}`, badge("PREVIEW")), "Nothing has changed yet.",
      h("p", "Applied, it reaches ", h("strong", plural(own.patternCount, "pattern")), " and lists ", h("strong", plural(own.implCount, "artifact")),
        ". Evidence is recounted without them, and nothing that rests on them alone is offered again. It can be undone."),
      form(h("button.solid.red", icon("recall"), "Apply the recall"), apply,
        field("Reason", h("input", { name: "reason", required: true, placeholder: "What is wrong with it" })))),
    await artifacts(own, (after) => send({ after })),
  ];
}

async function stored(situation) {
  const { id } = situation;
  const fetch = async (after) => (await ask(STORED, { id, after })).recall;
  const own = await fetch(null);
  if (!own) return missing("recall", "recall", "All recalls");
  const trouble = problem();
  const undo = h("button", { onclick: () => attempt(undo, trouble, async () => {
    await ask("mutation($id: ID!) { undoRecall(id: $id) { id } }", { id });
    go(location.hash);
  }) }, icon("recall"), "Undo");
  const isNode = ["IMPL", "PATTERN"].includes(own.target);
  return [
    heading(["Recall", badge(own.state)], h("code", id), isNode && action("lineage", "Lineage", to("lineage", own.subject)), !own.undoneAt && isAdmin(situation) && undo),
    trouble,
    stats(["Patterns", count(own.patternCount), "reached"], ["Artifacts", count(own.implCount), "to regenerate"]),
    card("About", null, facts({
      [kindOf(own)]: own.subject,
      Reason: own.reason,
      Namespace: own.namespace,
      Applied: moment(own.at),
      Undone: own.undoneAt && moment(own.undoneAt),
    })),
    await artifacts(own, fetch),
  ];
}

export async function recall(situation) {
  const { id, namespace, parameters: { kind = "", target } } = situation;
  if (id) return stored(situation);
  const top = heading("Recall", "Find all that descends from something bad, and stop it being offered");
  if (!namespace && !target) return [top, orgChoice(situation)];
  const choose = (values) => go(to("recall", null, { ...values, target: values.target.trim() }));
  const chooser = isAdmin(situation)
    ? card("What to recall", null, form(h("button", { id: "preview" }, "Preview"), choose, h(".fields",
      field("Kind", h("select", { name: "kind" }, options(KINDS, kind))),
      field("Id or name", h("input", { name: "target", value: target, required: true })))))
    : h(".card", empty("recall", "This key cannot recall", "A recall and its preview need the admin role. Sign in with a key that has it."));
  const none = empty("recall", "Nothing has been recalled", "Start from a run or a pattern, with the Recall button on its page, or name something above.");
  const [previewed, past] = await Promise.all([
    target && isAdmin(situation) ? preview({ kind, target, namespace }).catch(problem) : null,
    namespace ? pagedTable(PAST_COLUMNS, async (after) => (await ask(PAST, { namespace, after })).recalls, none) : null,
  ]);
  return [top, chooser, previewed, past && card("Past recalls", null, past)];
}
