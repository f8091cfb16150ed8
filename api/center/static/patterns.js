// The searchable list of patterns.

import { ask, nodeTypeNames } from "./api.js";
import { h } from "./dom.js";
import { clipped, count, percent, plural } from "./format.js";
import { summary } from "./signature.js";
import { PAGE_INFO, badge, empty, filtered, heading, link, nodeTypeChoice, note, orgChoice, pagedTable, rated, searchBox, stateChoice, when } from "./widgets.js";

const STATES = ["CANDIDATE", "VALIDATED", "PROMOTED", "DEPRECATED"];
const QUERY = `query($namespace: String!, $search: String, $state: PromotionState, $nodeType: String, $after: String) {
  patterns(namespace: $namespace, search: $search, state: $state, nodeType: $nodeType, first: 30, after: $after) {
    edges { node { id name layer state signature observations projectCount uses successRate foundedAt derivedFrom { text } } } ${PAGE_INFO}
  }
}`;
const MOST_USED = "query($namespace: String) { flywheel(namespace: $namespace) { patterns { patternId name state uses firstAttemptRate } } }";
// Without code a signature says little, so the request that founded the pattern stands for it.
const about = ({ signature, derivedFrom }) => (signature?.shape && derivedFrom?.text ? `“${clipped(derivedFrom.text, 80)}”` : summary(signature));
const COLUMNS = [
  ["Pattern", (row) => [link("patterns", row.id, row.name), note(about(row))]],
  ["State", (row) => badge(row.state)],
  ["Layer", (row) => row.layer, "wide"],
  ["Evidence", (row) => count(row.observations), "number"],
  ["Projects", (row) => count(row.projectCount), "number wide"],
  ["First-attempt success", (row) => (row.uses ? rated(row.successRate, "blue") : note("not used yet")), "wide"],
  ["Founded", (row) => when(row.foundedAt), "number wide"],
];

function list(namespace, filters) {
  const none = Object.values(filters).some(Boolean)
    ? empty("patterns", "No pattern fits", "Search looks in names, ids, signatures and founding requests. Try fewer letters, or clear a filter.")
    : empty("patterns", "No patterns yet", "A pattern is founded when a run is accepted. Record one with a verdict from an evaluator other than its actor.");
  return pagedTable(COLUMNS, async (after) => (await ask(QUERY, { namespace, ...filters, after })).patterns, none);
}

/** The list is by age, so the patterns that matter most would lie at its end. */
async function mostUsed(namespace) {
  const { flywheel } = await ask(MOST_USED, { namespace });
  return flywheel.patterns.length > 0 && h("section.stack.tight", h("h2", "Most used"), h(".stats", flywheel.patterns.slice(0, 4).map((row) =>
    h(".card.stat", h(".row.apart", link("patterns", row.patternId, row.name), badge(row.state)),
      note(`${plural(row.uses, "use")}, ${percent(row.firstAttemptRate)} at the first attempt`)))));
}

export async function patterns(situation) {
  const { namespace, parameters } = situation;
  const top = heading("Patterns", "The structure that accepted runs share, newest first");
  if (!namespace) return [top, orgChoice(situation)];
  const [names, leaders] = await Promise.all([nodeTypeNames(namespace), mostUsed(namespace)]);
  const [controls, results] = await filtered((filters) => list(namespace, filters),
    searchBox("Search names, ids, signatures and requests", parameters.search),
    nodeTypeChoice(names, parameters.nodeType),
    stateChoice("state", STATES, parameters.state));
  return [top, leaders, controls, h(".card", results)];
}
