// Matches a piece of work, and explains the decision. Nothing is recorded.

import { ask, parse } from "./api.js";
import { h, icon, put } from "./dom.js";
import { decimal, json, plural, sentence } from "./format.js";
import { to } from "./route.js";
import { caption } from "./runs.js";
import { constraints, outcome, outline } from "./signature.js";
import { action, badge, card, empty, field, form, heading, link, meter, note, options, toneOf } from "./widgets.js";

const OUTCOME = "patternId observations complete steps { op primitive args } output files { path content }";
const SEED = `pattern { id name state } signature trial score constraints { path type value required passed }
  constraintSatisfaction promotionStateWeight conventionMatchBonus historicalSuccessRate`;
const MATCH = `query($work: WorkInput!, $mode: Mode!) { match(work: $work, mode: $mode) {
  zone level reason audit lacking replay { ${OUTCOME} } drafts { ${OUTCOME} } patternSeed { ${SEED} }
  precedents { id key text nodeType namespace } explain { levels { level matched detail } nearestMiss { ${SEED} } }
} }`;
const LEVELS = { L1: "L1, the same structure", L2: "L2, the same flow", RANKED: "A ranked seed", L3: "L3, the same boundary", SEMANTIC: "Similar text", NONE: "Nothing" };
const MEANINGS = { REPLAY: "Replay: no model call is needed", ADAPT: "Adapt: start from what is offered", EXPLORE: "Explore: there are precedents", CREATE: "Create: this work is new" };
const PARTS = { constraintSatisfaction: "Constraints", promotionStateWeight: "State", conventionMatchBonus: "Conventions", historicalSuccessRate: "Success" };

const seedCard = (title, seed) => seed && card(title, null,
  h(".row.apart", h(".row", link("patterns", seed.pattern.id, seed.pattern.name), badge(seed.pattern.state), seed.trial && badge("ON_TRIAL")), h("h3", `Score ${decimal(seed.score)}`)),
  h(".stack.tight", Object.entries(PARTS).map(([part, name]) => h(".census", h("span", name), meter(seed[part], "blue"), decimal(seed[part])))),
  outline(seed.signature),
  constraints(seed.constraints));

const offerCard = (title, offer) => card(title,
  [`From ${plural(offer.observations, "observation")} of `, link("patterns", offer.patternId, "its pattern"), offer.complete ? "" : ". Take these steps, then match again."],
  outcome(offer));

const explained = (decision) => [
  h(`section.card.verdict.${toneOf(decision.zone)}`, icon("wheel"), h("div", h("h2", MEANINGS[decision.zone]), h("p.soft", decision.reason))),
  card("The cascade", "Each level that was tried, down to the one that decided", h("ol.timeline", decision.explain.levels.map(({ level, matched, detail }) =>
    h(`li.${matched ? "green" : "grey"}`, h(".row", h("h3", LEVELS[level]), badge(matched ? "MATCHED" : "NO_MATCH")), note(sentence(detail)))))),
  decision.lacking.length > 0 && card("What keeps it from replaying", null, h("ul.timeline", decision.lacking.map((reason) => h("li.amber", sentence(reason))))),
  decision.replay && offerCard("Replay", decision.replay),
  decision.drafts.map((draft, n) => offerCard(decision.audit && !n ? "Draft, drawn for an audit" : `Draft ${n + 1}`, draft)),
  seedCard("Seed", decision.patternSeed),
  seedCard("Nearest miss", decision.explain.nearestMiss),
  decision.precedents.length > 0 && card("Precedents", null, h("ul.stack.tight", decision.precedents.map((row) => h("li", link("runs", row.id, caption(row)))))),
];

function jsonField(label, text) {
  try {
    return text.trim() ? parse(text) : undefined;
  } catch (error) {
    throw new Error(`${label} is not JSON: ${error.message}`);
  }
}

/** The work of this run or, to start from, of the namespace's last. */
async function example(id, namespace) {
  if (id) return (await ask("query($id: ID!) { impl(id: $id) { work } }", { id })).impl?.work;
  const query = "query($namespace: String!) { impls(namespace: $namespace, first: 1) { edges { node { work } } } }";
  return namespace ? (await ask(query, { namespace })).impls.edges[0]?.node.work : null;
}

const isSet = (value) => value != null && !(Array.isArray(value) && !value.length);

export async function playground({ id, namespace: chosen, namespaces }) {
  const start = (await example(id, chosen || namespaces[0]?.namespace)) ?? { namespace: chosen.includes("/") ? chosen : "", layer: "default" };
  const { namespace, nodeType, layer, text, input, key: _, primitive, ...others } = start;
  const rest = Object.entries({ ...others, primitive: primitive === "CALL" ? null : primitive }).filter(([, value]) => isSet(value));
  const result = h(".stack", { "aria-live": "polite" },
    h(".card", empty("playground", "See what a pipeline would be told", "Describe the work and match it. Each level of the cascade says why it did or did not hold.")));

  async function submit({ mode, more, ...values }) {
    const work = { ...values, text: values.text || null, input: jsonField("Input", values.input), ...jsonField("Other fields", more) };
    put(result, explained((await ask(MATCH, { work, mode })).match));
    result.firstChild.scrollIntoView({ block: "nearest" });
  }

  const area = (name, rows, value, placeholder) => h("textarea", { name, rows, placeholder, spellcheck: "false" }, value);
  return [
    heading("Playground", "Match a piece of work and see why. Nothing is recorded.", action("runs", "Start from a run", to("runs"))),
    h(".columns.trail",
      card("Work", nodeType && "Filled in from a recorded run", form(h("button.solid", icon("playground"), "Match"), submit,
        h(".fields",
          field("Namespace", h("input", { name: "namespace", value: namespace, required: true, placeholder: "acme/shop" })),
          field("Node type", h("input", { name: "nodeType", value: nodeType, required: true, placeholder: "service" }))),
        h(".fields",
          field("Layer", h("input", { name: "layer", value: layer, required: true })),
          field("Mode", h("select", { name: "mode" }, options({ PRODUCTION: "Production", DEVELOPMENT: "Development" })))),
        field("Text", area("text", 2, text, "What is wanted, in words")),
        field("Input, as JSON", area("input", 8, input == null ? "" : json(input), '{"name": "Invoice"}')),
        field("Other fields, as JSON", area("more", 5, rest.length ? json(Object.fromEntries(rest)) : "", '{"conventions": {"language": "python"}}')))),
      result),
  ];
}
