// The list of runs, and one run.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { clipped, count, json, moment } from "./format.js";
import { browserLink } from "./lineage.js";
import { to } from "./route.js";
import { outcome } from "./signature.js";
import { PAGE_INFO, action, badge, card, facts, heading, link, missing, note, nothingYet, orgChoice, pagedTable, when } from "./widgets.js";

export const RUN = "id key text nodeType namespace actor standing zone attempts at";
export const caption = (row) => clipped(row.key || row.text || row.nodeType, 70);

const COLUMNS = [
  ["Run", (row) => [link("runs", row.id, caption(row)), note(`${row.nodeType} · ${row.namespace}`)]],
  ["Standing", (row) => badge(row.standing)],
  ["Zone", (row) => badge(row.zone ?? "UNASKED"), "wide"],
  ["Actor", (row) => row.actor, "wide"],
  ["Attempts", (row) => count(row.attempts), "number wide"],
  ["When", (row) => when(row.at), "number"],
];
const LIST = `query($namespace: String!, $after: String) {
  impls(namespace: $namespace, first: 30, after: $after) { edges { node { ${RUN} } } ${PAGE_INFO} }
}`;
const ONE = `query($id: ID!) { impl(id: $id) {
  ${RUN} thread pipelineRun dependencies input steps { op primitive args result } output files { path content }
  notes { path reason } verdicts { evaluator accepted reason } pattern { id name } seededBy { id name }
} }`;

export const runTable = (fetch, none) => pagedTable(COLUMNS, fetch, none);

export async function runs(situation) {
  const { namespace } = situation;
  const top = heading("Runs", "What pipelines have recorded, newest first");
  if (!namespace) return [top, orgChoice(situation)];
  const fetch = async (after) => (await ask(LIST, { namespace, after })).impls;
  const first = await fetch(null);
  return [top, first.edges.length ? h(".card", await pagedTable(COLUMNS, fetch, null, first)) : nothingYet()];
}

export async function run({ id }) {
  const { impl: own } = await ask(ONE, { id });
  if (!own) return missing("run", "runs");
  const browser = await browserLink(id);
  const patternLink = (pattern) => pattern && link("patterns", pattern.id, pattern.name);
  const verdicts = own.verdicts.map(({ evaluator, accepted, reason }) =>
    h("div", h(".row", h("h3", evaluator), badge(accepted ? "ACCEPTED" : "REJECTED")), note(reason)));
  return [
    heading([caption(own), badge(own.standing)], h("code", own.id),
      action("playground", "Match again", to("playground", id)), action("lineage", "Lineage", to("lineage", id)),
      action("recall", "Recall…", to("recall", null, { target: id })), browser),
    h(".columns.lead",
      h(".stack",
        card("Work", null, own.text && h("pre", own.text), own.input != null && h("pre", json(own.input)), !own.text && own.input == null && note("It has no text or input.")),
        card("Outcome", null, outcome(own), own.notes.map(({ path, reason }) => note(`${path} gave no signature: ${reason}`)))),
      h(".stack",
        card("About", null, facts({
          Namespace: own.namespace,
          "Node type": own.nodeType,
          Actor: own.actor,
          Zone: own.zone && badge(own.zone),
          Attempts: count(own.attempts),
          "Seeded by": patternLink(own.seededBy),
          "Evidence for": patternLink(own.pattern),
          Thread: own.thread,
          "Pipeline run": own.pipelineRun,
          Dependencies: own.dependencies.join(", "),
          Recorded: moment(own.at),
        })),
        card("Verdicts", null, verdicts.length ? verdicts : note("None yet. A run is evidence only once an evaluator accepts it.")))),
  ];
}
