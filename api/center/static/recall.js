// Recall: a preview of all that descends from something bad, then applying it, and undoing it.

import { ask } from "./api.js";
import { h, icon, put } from "./dom.js";
import { count, moment, plural, word } from "./format.js";
import { go, to } from "./route.js";
import { RUN, caption, standing } from "./runs.js";
import { PAGE_INFO, action, attempt, badge, card, empty, facts, field, form, heading, isAdmin, link, meter, missing, note, options, orgChoice, pagedTable, problem, stats, when } from "./widgets.js";

const KINDS = { "": "A run or a pattern, by id", DEPENDENCY: "A dependency, as name@version", ACTOR: "An actor", EVALUATOR: "An evaluator" };
const REFRESH_MILLIS = 1000;
const RECALL = "id target subject namespace reach reason state at undoneAt patternCount implCount";
const ARTIFACTS = `rejectedCount artifacts(first: 25, after: $after) { edges { node { ${RUN} thread paths } } ${PAGE_INFO} }`;
const BY_ID = `mutation($target: ID!, $reason: String!, $dryRun: Boolean!, $after: String) {
  recall(id: $target, reason: $reason, dryRun: $dryRun) { ${RECALL} ${ARTIFACTS} }
}`;
const BY_NAME = `mutation($namespace: String!, $kind: NamedTarget!, $target: String!, $reason: String!, $dryRun: Boolean!, $after: String) {
  recall: recallNamed(namespace: $namespace, target: $kind, name: $target, reason: $reason, dryRun: $dryRun) { ${RECALL} ${ARTIFACTS} }
}`;
const STORED = `query($id: ID!, $after: String) { recall(id: $id) { recounted overlappingIds ${RECALL} ${ARTIFACTS} } }`;
const PAST = `query($namespace: String!, $after: String) {
  recalls(namespace: $namespace, first: 20, after: $after) { edges { node { ${RECALL} } } ${PAGE_INFO} }
}`;
const ARTIFACT_COLUMNS = [
  ["Spec node", (row) => link("runs", row.id, caption(row))],
  ["Standing", standing],
  ["Project", (row) => row.namespace],
  ["Thread", (row) => row.thread, "wide"],
  ["Paths", (row) => row.paths.map((path) => h(".mono", path))],
];
const PAST_COLUMNS = [
  ["Recall", (row) => [link("recall", row.id, `${kindOf(row)} ${row.subject}`), note(`${row.namespace} · ${row.reason}`)]],
  ["State", (row) => badge(row.state)],
  ["Patterns", (row) => count(row.patternCount), "number wide"],
  ["Artifacts", (row) => count(row.implCount), "number wide"],
  ["When", (row) => when(row.at), "number wide"],
];

const kindOf = ({ target }) => (target === "IMPL" ? "Run" : word(target));
const isNamed = ({ target }) => !["IMPL", "PATTERN"].includes(target);
const reachOf = (own) => (isNamed(own) ? `Its runs in ${own.namespace}, and all that descends from them in ${own.reach}` : `All that descends from it in ${own.reach}`);
const rejected = ({ rejectedCount }) => (rejectedCount ? `, ${count(rejectedCount)} of them rejected` : "");

/** `fetch(after)` gives the recall again, with a later page of its artifacts. */
const artifacts = async (own, fetch) => card("Artifacts to regenerate", "The runs that descend from it, newest first. A rejected one was probably never delivered.",
  await pagedTable(ARTIFACT_COLUMNS, async (after) => (await fetch(after)).artifacts, note("No run descends from it."), own.artifacts));

async function preview({ kind, target, namespace }) {
  const send = async (more) => (await ask(kind ? BY_NAME : BY_ID, { kind, target, namespace, reason: "preview", dryRun: true, ...more })).recall;
  const own = await send();
  const apply = async ({ reason }) => go(to("recall", (await send({ reason, dryRun: false })).id));
  return [
    card(h("span.row", `${kindOf(own)} ${own.subject}`, badge("PREVIEW")), "Nothing has changed yet.",
      h("p", h("strong", "Reach: "), reachOf(own), "."),
      h("p", "Applied, it reaches ", h("strong", plural(own.patternCount, "pattern")), " and lists ", h("strong", plural(own.implCount, "artifact")), rejected(own),
        ". Evidence is recounted without them, and nothing that rests on them alone is offered again. It can be undone."),
      form(h("button.solid.red", icon("recall"), "Apply the recall"), apply,
        field("Reason", h("input", { name: "reason", required: true, placeholder: "What is wrong with it" })))),
    await artifacts(own, (after) => send({ after })),
  ];
}

function progress({ state, recounted, implCount }) {
  const doing = recounted < implCount ? `${count(recounted)} of ${plural(implCount, "run")} are recounted.` : "Every run is recounted, and patterns are being rebuilt.";
  return h(".notice.stack.tight", { role: "status", "data-refresh": REFRESH_MILLIS },
    h("p", state === "RECOUNTING" ? "The recall already holds. " : "The undo is under way. ", doing), meter(recounted / (implCount || 1), "amber"));
}

async function stored(situation) {
  const { id } = situation;
  const fetch = async (after) => (await ask(STORED, { id, after })).recall;
  const own = await fetch(null);
  if (!own) return missing("recall", "recall", "All recalls");
  const trouble = problem();
  const undo = h("button", { id: "undo", onclick: () => attempt(undo, trouble, async () => {
    await ask("mutation($id: ID!) { undoRecall(id: $id) { id } }", { id });
    go(location.hash);
  }) }, icon("recall"), "Undo");
  return [
    heading(["Recall", badge(own.state)], h("code", id), !isNamed(own) && action("lineage", "Lineage", to("lineage", own.subject)), !own.undoneAt && isAdmin(situation) && undo),
    trouble,
    ["RECOUNTING", "UNDOING"].includes(own.state) && progress(own),
    own.overlappingIds.length > 0 && h("p.notice", `It is ${own.undoneAt ? "still" : "also"} recalled by`, own.overlappingIds.map((other) => [" ", link("recall", other, other)]), "."),
    stats(["Patterns", count(own.patternCount), "reached"], ["Artifacts", count(own.implCount), `to regenerate${rejected(own)}`]),
    card("About", null, facts({
      [kindOf(own)]: own.subject,
      Reason: own.reason,
      Reach: reachOf(own),
      Applied: moment(own.at),
      Undone: own.undoneAt && moment(own.undoneAt),
    })),
    await artifacts(own, fetch),
  ];
}

export async function recall(situation) {
  const { id, namespace, namespaces, parameters: { kind = "", target, within = namespace } } = situation;
  if (id) return stored(situation);
  const top = heading("Recall", "Find all that descends from something bad, and stop it being offered");
  if (!namespace && !target) return [top, orgChoice(situation)];
  const choose = (values) => go(to("recall", null, { ...values, target: values.target.trim() }));
  const names = [...new Set([within, ...namespaces.map((row) => row.namespace)])].filter((name) => name && `${name}/`.startsWith(situation.key.namespace && `${situation.key.namespace}/`));
  const scope = h("select", { name: "within", disabled: !kind }, names.map((name) => h("option", { selected: name === within }, name)));
  const previewed = h(".stack");
  function oninput({ target: control }) {
    put(previewed);
    scope.disabled = !control.form.elements.kind.value;
  }
  const chooser = isAdmin(situation)
    ? card("What to recall", null, form(h("button", { id: "preview" }, "Preview"), choose, h(".fields", { oninput },
      field("Kind", h("select", { name: "kind" }, options(KINDS, kind))),
      field("Id or name", h("input", { name: "target", value: target, required: true })),
      field("Its runs within", scope))))
    : h(".card", empty("recall", "This key cannot recall", "A recall and its preview need the admin role. Sign in with a key that has it."));
  const none = empty("recall", "Nothing has been recalled", "Start from a run or a pattern, with the Recall button on its page, or name something above.");
  const [found, past] = await Promise.all([
    target && isAdmin(situation) ? preview({ kind, target, namespace: within || names[0] }).catch(problem) : null,
    namespace ? pagedTable(PAST_COLUMNS, async (after) => (await ask(PAST, { namespace, after })).recalls, none) : null,
  ]);
  return [top, chooser, put(previewed, found), past && card("Past recalls", null, past)];
}
