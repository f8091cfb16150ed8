// The list of runs, and one run.

import { ask, nodeTypeNames } from "./api.js";
import { diffCard } from "./diff.js";
import { h } from "./dom.js";
import { clipped, count, json, moment, plural } from "./format.js";
import { browserLink } from "./lineage.js";
import { to } from "./route.js";
import { outcome } from "./signature.js";
import { PAGE_INFO, action, badge, card, empty, facts, filtered, heading, link, missing, nodeTypeChoice, note, nothingYet, orgChoice, pagedTable, searchBox, stateChoice, when } from "./widgets.js";

export const RUN = "id key text nodeType namespace actor standing recalled pruned zone attempts at";
export const caption = (row) => clipped(row.key || row.text || row.nodeType, 70);

/** A recall leaves a run unjudged, unless it was rejected. */
export const standing = (row) => h(".row",
  row.recalled && badge("RECALLED"), !(row.recalled && row.standing === "UNJUDGED") && badge(row.standing), row.pruned && badge("PRUNED"));

const STANDINGS = ["ACCEPTED", "REJECTED", "UNJUDGED", "RECALLED"];
const COLUMNS = [
  ["Run", (row) => [link("runs", row.id, caption(row)), note(`${row.nodeType} · ${row.namespace}`)]],
  ["Standing", standing],
  ["Zone", (row) => badge(row.zone ?? "UNASKED"), "wide"],
  ["Actor", (row) => row.actor, "wide"],
  ["Attempts", (row) => count(row.attempts), "number wide"],
  ["When", (row) => when(row.at), "number"],
];
const LIST = `query($namespace: String!, $search: String, $nodeType: String, $standing: Standing, $recalled: Boolean, $after: String) {
  impls(namespace: $namespace, search: $search, nodeType: $nodeType, standing: $standing, recalled: $recalled, first: 30, after: $after) {
    edges { node { ${RUN} } } ${PAGE_INFO}
  }
}`;
const ONE = `query($id: ID!) { impl(id: $id) {
  ${RUN} thread pipelineRun dependencies work steps { op primitive args result } output files { path content } copiedCalls evidence
  recallIds selfJudged notes { path reason } verdicts { evaluator accepted conclusive reason } pattern { id name } seededBy { id name }
} }`;

export const runTable = (fetch, none) => pagedTable(COLUMNS, fetch, none);

function list(namespace, { search, nodeType, standing: wanted }) {
  const byStanding = { RECALLED: { recalled: true }, UNJUDGED: { standing: wanted, recalled: false } }[wanted] ?? { standing: wanted };
  const none = search || nodeType || wanted ? empty("runs", "No run fits", "Search looks in ids and in all that a run holds. Try fewer letters, or clear a filter.") : nothingYet();
  return runTable(async (after) => (await ask(LIST, { namespace, search, nodeType, ...byStanding, after })).impls, none);
}

export async function runs(situation) {
  const { namespace, parameters } = situation;
  const top = heading("Runs", "What pipelines have recorded, newest first");
  if (!namespace) return [top, orgChoice(situation)];
  const [controls, results] = await filtered((filters) => list(namespace, filters),
    searchBox("Search text, answers, actors and ids", parameters.search),
    nodeTypeChoice(await nodeTypeNames(namespace), parameters.nodeType),
    stateChoice("standing", STANDINGS, parameters.standing));
  return [top, controls, h(".card", results)];
}

function remarks(own) {
  const recalls = own.recallIds.map((id) => [" ", link("recall", id, "See the recall"), "."]);
  const lines = [
    own.recalled && ["It is recalled, so it is evidence for nothing.", recalls],
    !own.recalled && recalls.length > 0 && ["An evaluator that judged it is recalled, so that verdict does not count.", recalls],
    own.pruned && "Its text, input, steps, output and file contents were dropped, by pruning or by the erasure of a run that it copied.",
    own.selfJudged && "Only its own actor has judged it, and that does not count. It needs a verdict from another evaluator.",
    own.standing === "ACCEPTED" && !own.evidence && "It only copied an offer, so it is not evidence without a conclusive verdict.",
  ].filter(Boolean);
  return lines.length > 0 && h("ul.notice", lines.map((line) => h("li", line)));
}

function workCard({ work: { text, input, steps }, pruned }) {
  const parts = [
    text && h("pre", text),
    input != null && h("pre", json(input)),
    steps.length > 0 && h(".stack.tight", h("h3", plural(steps.length, "earlier step")), h("pre", { tabindex: 0 }, json(steps))),
  ].filter(Boolean);
  return card("Work", null, parts.length ? parts : note(pruned ? "Dropped." : "It has no text or input."));
}

const verdict = ({ evaluator, accepted, conclusive, reason }, n, all) => h("div",
  h(".row", h("h3", evaluator), badge(accepted ? "ACCEPTED" : "REJECTED"), conclusive && badge("CONCLUSIVE"),
    all.slice(n + 1).some((later) => later.evaluator === evaluator) && badge("REPLACED")),
  note(reason));

export async function run({ id }) {
  const { impl: own } = await ask(ONE, { id });
  if (!own) return missing("run", "runs");
  const [browser, diff] = await Promise.all([browserLink(id), own.files.length > 0 && !own.pruned && diffCard(own)]);
  const patternLink = (pattern) => pattern && link("patterns", pattern.id, pattern.name);
  return [
    heading([caption(own), standing(own)], h("code", own.id),
      !own.pruned && action("playground", "Match again", to("playground", id)), action("lineage", "Lineage", to("lineage", id)),
      action("recall", "Recall…", to("recall", null, { target: id })), browser),
    remarks(own),
    h(".columns.lead",
      h(".stack",
        workCard(own),
        card("Outcome", null, own.pruned ? note("Dropped.", own.files.map(({ path }) => [" ", h("code", path)])) : outcome(own),
          own.notes.map(({ path, reason }) => note(`${path} gave no signature: ${reason}`)))),
      h(".stack",
        card("About", null, facts({
          Namespace: own.namespace,
          "Node type": link("types", own.nodeType, own.nodeType),
          Actor: own.actor,
          "End user": own.work.user,
          Zone: own.zone && badge(own.zone),
          Attempts: count(own.attempts),
          "Calls copied": own.copiedCalls && count(own.copiedCalls),
          "Seeded by": patternLink(own.seededBy),
          "Evidence for": patternLink(own.pattern),
          Thread: own.thread,
          "Pipeline run": own.pipelineRun,
          Dependencies: own.dependencies.join(", "),
          Recorded: moment(own.at),
        })),
        card("Verdicts", null, own.verdicts.length ? own.verdicts.map(verdict) : note("None yet. Until an evaluator accepts it, a run teaches only replay under an error budget.")))),
    diff,
  ];
}
