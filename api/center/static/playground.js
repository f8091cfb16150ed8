// Matches a piece of work, and explains the decision. Nothing is recorded.

import { Refusal, ask, parse } from "./api.js";
import { h, icon, put } from "./dom.js";
import { decimal, json, percent, plural, sentence } from "./format.js";
import { to } from "./route.js";
import { caption } from "./runs.js";
import { constraints, outcome, outline } from "./signature.js";
import { action, badge, banner, card, empty, field, form, heading, link, meter, note, options, prose, segments, toneOf } from "./widgets.js";

const OUTCOME = "patternId observations confidence complete steps { op primitive args } output files { path content }";
const SEED = `pattern { id name state } signature trial score constraints { path type value required passed }
  constraintSatisfaction promotionStateWeight conventionMatchBonus historicalSuccessRate`;
const MATCH = `query($work: WorkInput!, $mode: Mode!, $maxError: Float) { match(work: $work, mode: $mode, maxError: $maxError) {
  zone level reason audit lacking replay { ${OUTCOME} } drafts { ${OUTCOME} } patternSeed { ${SEED} }
  scaffold { from files { path content } } precedents { id key text nodeType namespace } explain { levels { level matched detail } nearestMiss { ${SEED} } }
} }`;
const READ = "query($work: JSON!, $chat: JSON) { readWork(work: $work, chatRequest: $chat) }";
const CHAT_EXAMPLE = '{"model": "my-model", "messages": [{"role": "user", "content": "Where is my order?"}]}';
const LABELS = { namespace: "Namespace", nodeType: "Node type", layer: "Layer", text: "Text", input: "Input", more: "Other fields", chat: "Chat request" };
const LEVELS = { L1: "L1, the same structure", L2: "L2, the same flow", RANKED: "A ranked seed", L3: "L3, the same boundary", SEMANTIC: "Similar text", NONE: "Nothing" };
const MEANINGS = { REPLAY: "Replay: no model call is needed", ADAPT: "Adapt: start from what is offered", EXPLORE: "Explore: there are precedents", CREATE: "Create: this work is new" };
const PARTS = { constraintSatisfaction: "Constraints", promotionStateWeight: "State", conventionMatchBonus: "Conventions", historicalSuccessRate: "Success" };

const seedCard = (title, seed) => seed && card(title, null,
  h(".row.apart", h(".row", link("patterns", seed.pattern.id, seed.pattern.name), badge(seed.pattern.state), seed.trial && badge("ON_TRIAL")), h("h3", `Score ${decimal(seed.score)}`)),
  h(".stack.tight", Object.entries(PARTS).map(([part, name]) => h(".census", h("span", name), meter(seed[part], "blue"), decimal(seed[part])))),
  outline(seed.signature),
  constraints(seed.constraints));

const offerCard = (title, offer) => card(title,
  [`Confidence ${percent(offer.confidence)}, from ${plural(offer.observations, "observation")} of `, link("patterns", offer.patternId, "its pattern"), offer.complete ? "" : ". Take these steps, then match again."],
  outcome(offer));

const explained = (decision) => [
  banner(toneOf(decision.zone), decision.audit ? "Audit: a replay is held back, so call the model" : MEANINGS[decision.zone], prose(decision.reason)),
  card("Match levels", "Each level that was tried, down to the one that decided", h("ol.timeline", decision.explain.levels.map(({ level, matched, detail }) =>
    h(`li.${matched ? "green" : "grey"}`, h(".row", h("h3", LEVELS[level]), badge(matched ? "MATCHED" : "NO_MATCH")), note(prose(sentence(detail))))))),
  decision.lacking.length > 0 && card("What keeps it from replaying", null, h("ul.timeline", decision.lacking.map((reason) => h("li.amber", prose(sentence(reason)))))),
  decision.replay && offerCard("Replay", decision.replay),
  decision.drafts.map((draft, n) => offerCard(`Draft ${n + 1}`, draft)),
  decision.scaffold && card("Scaffold", ["Files to edit, made from ", plural(decision.scaffold.from.length, "accepted run"), ". ", link("runs", decision.scaffold.from[0], "Open the nearest")], outcome(decision.scaffold)),
  seedCard("Seed", decision.patternSeed),
  seedCard("Nearest miss", decision.explain.nearestMiss),
  decision.precedents.length > 0 && card("Precedents", null, h("ul.stack.tight", decision.precedents.map((row) => h("li", link("runs", row.id, caption(row)))))),
];

const invalid = (name, message) => new Refusal({ message: `${LABELS[name]}${message}`, extensions: { field: name } });

function jsonField(name, text = "") {
  try {
    return text.trim() ? parse(text) : undefined;
  } catch (error) {
    throw invalid(name, ` is not JSON: ${error.message}`);
  }
}

/** The server checks the work first, since GraphQL's own errors name a variable and not a field of the form. */
async function checkedWork({ more, chat, input, text, ...names }) {
  const others = jsonField("more", more) ?? {};
  if (others.constructor !== Object) throw invalid("more", " must be a JSON object.");
  const variables = { work: { ...names, text: text || null, input: jsonField("input", input), ...others }, chat: jsonField("chat", chat) };
  try {
    return (await ask(READ, variables)).readWork;
  } catch (error) {
    if (!error.field) throw error;
    const path = error.field.replace(/^work\.?/, "").replace("chatRequest", "chat");
    const cause = error.message.replace(`${error.field}: `, "");
    throw Object.hasOwn(LABELS, path) ? invalid(path, `: ${cause}`) : invalid(path.startsWith("input") ? "input" : "more", `: ${path} ${cause}`);
  }
}

/** The work of this run or, to start from, of the namespace's last. */
async function example(id, namespace) {
  if (id) return (await ask("query($id: ID!) { impl(id: $id) { work } }", { id })).impl?.work;
  const query = "query($namespace: String!) { impls(namespace: $namespace, first: 1) { edges { node { work } } } }";
  return namespace ? (await ask(query, { namespace })).impls.edges[0]?.node.work : null;
}

const isSet = (value) => value != null && !(Array.isArray(value) && !value.length);

async function firstValues({ id, namespace: chosen, namespaces }) {
  const start = (await example(id, chosen || namespaces[0]?.namespace)) ?? { namespace: chosen.includes("/") ? chosen : "", layer: "default" };
  const { namespace, nodeType, layer, text, input, key: _, primitive, ...others } = start;
  const rest = Object.entries({ ...others, primitive: primitive === "CALL" ? null : primitive }).filter(([, value]) => isSet(value));
  return { namespace, nodeType, layer, text, input: input == null ? "" : json(input), more: rest.length ? json(Object.fromEntries(rest)) : "" };
}

/** What was typed and decided, by namespace and starting run. It lasts until the page is reloaded. */
const sessions = new Map();

export async function playground(situation) {
  const name = `${situation.namespace} ${situation.id}`;
  if (!sessions.has(name)) sessions.set(name, { values: await firstValues(situation), decisions: {} });
  const { values, decisions } = sessions.get(name);
  const format = situation.parameters.as === "chat" ? "chat" : "";
  const hint = h(".card", empty("playground", "See what a pipeline would be told", "Describe the work and match it. Each level says why it did or did not hold."));
  const result = h(".stack", { "aria-live": "polite" }, decisions[format] ? explained(decisions[format]) : hint);

  async function submit({ mode, budget, ...given }) {
    delete decisions[format];
    put(result, hint);
    const maxError = budget === "" ? null : budget / 100;
    decisions[format] = (await ask(MATCH, { work: await checkedWork(given), mode, maxError })).match;
    put(result, explained(decisions[format])).firstChild.scrollIntoView({ block: "nearest" });
  }

  const line = (name, placeholder) => field(LABELS[name], h("input", { name, value: values[name], required: true, placeholder }));
  const area = (name, suffix, rows, placeholder, required) =>
    field(LABELS[name] + suffix, h("textarea", { name, rows, placeholder, required, spellcheck: "false" }, values[name]));
  const workForm = form(h("button.solid", icon("playground"), "Match"), submit,
    h(".fields", line("namespace", "acme/shop"), line("nodeType", "service")),
    h(".fields",
      line("layer"),
      field("Mode", h("select", { name: "mode" }, options({ PRODUCTION: "Production", DEVELOPMENT: "Development" }, values.mode))),
      field("Budget, in percent", h("input", { name: "budget", type: "number", min: 0, max: 20, step: "any", value: values.budget, placeholder: "The policy's" }))),
    format
      ? [area("chat", ", as JSON", 16, CHAT_EXAMPLE, true), note("The body that you would send to OpenAI, Anthropic or Gemini.")]
      : [area("text", "", 2, "What is wanted, in words"), area("input", ", as JSON", 8, '{"name": "Invoice"}'), area("more", ", as JSON", 5, '{"conventions": {"language": "python"}}')]);
  workForm.addEventListener("input", ({ target }) => (values[target.name] = target.value));
  return [
    heading("Playground", "Match a piece of work and see why. Nothing is recorded.", action("runs", "Start from a run", to("runs"))),
    h(".columns.trail", card("Work", null, h(".row", segments("Form of the work", "as", [["", "Fields"], ["chat", "Chat request"]], format)), workForm), result),
  ];
}
