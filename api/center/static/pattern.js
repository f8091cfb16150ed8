// One pattern: its signature, constraints, templates, progress and history.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { count, percent, plural, sentence } from "./format.js";
import { browserLink } from "./lineage.js";
import { here, to } from "./route.js";
import { RUN, runTable } from "./runs.js";
import { constraints, outcome, outline } from "./signature.js";
import { PAGE_INFO, action, badge, card, empty, facts, heading, link, meter, missing, note, prose, shortened, stats, table, timeline } from "./widgets.js";

const MOST_TEMPLATES = 100;
const MOST_EVENTS = 200;
const PATTERN = `query($id: ID!, $namespace: String) { pattern(id: $id) {
  id name tenant nodeType layer state conventions observations uses successRate projectCount signature
  constraints { path type value required } derivedFrom { id key namespace } origin { name level withdrawn }
  templates { id namespace state observations }
  chosen: templates(namespace: $namespace) { id namespace state observations }
  history(first: ${MOST_EVENTS}) { at patternId templateId namespace state reason }
} }`;
const TEMPLATE = `query($id: ID!) { template(id: $id) {
  id namespace state observations audits failedAudits wrongReplayBound outcome
  obstacles { cause change } suspended holes { name } criteria { code name value threshold atMost met }
} }`;
const INSTANCES = `query($id: ID!, $after: String) {
  pattern(id: $id) { instances(first: 10, after: $after) { edges { node { ${RUN} } } ${PAGE_INFO} } }
}`;

function criterion({ code, name, value, threshold, atMost, met }) {
  const share = met ? 1 : atMost ? threshold / value : value / threshold;
  const shown = !met && count(value) === count(threshold) ? String(value) : count(value);
  return h(".stack.tight",
    h(".row.apart", h("h3", `${code} ${sentence(name)}`), h("span.small", h("strong", shown), h("span.soft", ` needs ${atMost ? "≤" : "≥"} ${count(threshold)}`), met && h("span.toned", { title: "Met" }, " ✓"))),
    meter(share, met ? "green" : "amber"));
}

const status = ({ obstacles, namespace }) => (obstacles.length
  ? h(".notice", h("h3", `It gives no strict replay in ${namespace}`),
    h("ul.stack.tight", obstacles.map(({ cause, change }) => h("li", prose(cause), " ", h("span.soft", prose(change))))))
  : h(".notice.green", h("h3", `It replays in ${namespace}`), "Only the very work that it has had. New work needs an error budget."));

const progress = (template) => card("Strict replay", null,
  status(template),
  template.criteria.map(criterion),
  note(template.audits
    ? `${count(template.failedAudits)} of ${plural(template.audits, "audit")} failed, so at most ${percent(template.wrongReplayBound)} of its replays are wrong, at 95% confidence.`
    : "It has had no audits, so its share of wrong replays has no bound yet."));

function templateCard(template, all, namespace) {
  if (!template) return card("Template", null, empty("code", "No template to show", `It has none in ${namespace || "any org"}. A template serves one project and environment.`));
  const choice = h("select", { id: "template", "aria-label": "Template", onchange: ({ target }) => location.replace(here({ template: target.value })) },
    all.map((row) => h("option", { value: row.id, selected: row.id === template.id }, `${row.namespace} · ${row.state.toLowerCase()} · ${plural(row.observations, "observation")}`)));
  return card(h("span.row", "Template", badge(template.state)), `The literal outcome in ${template.namespace}. Each marked hole is filled from the work.`,
    all.length > 1 && choice,
    all.length >= MOST_TEMPLATES && note("Only those with most evidence are listed. Choose a project or environment for its own."),
    outcome(template.outcome, { holes: true }),
    template.suspended && note("It gives no drafts, after a rejection or a failed audit, until an accepted run agrees with it."),
    template.holes.length > 0 && table([["Hole", (hole) => h("code", hole.name)]], template.holes));
}

export async function pattern({ id, namespace, parameters }) {
  const { pattern: own } = await ask(PATTERN, { id, namespace: namespace || null });
  if (!own) return missing("pattern", "patterns");
  // The server filters by one exact namespace, so those below it come from the whole list.
  const below = own.templates.filter((row) => !namespace || row.namespace.startsWith(`${namespace}/`));
  const templates = [...(namespace ? own.chosen : []), ...below];
  const chosen = templates.find((row) => row.id === parameters.template) ?? templates[0];
  const [{ template }, evidence, browser] = await Promise.all([
    chosen ? ask(TEMPLATE, { id: chosen.id }) : {},
    runTable(async (after) => (await ask(INSTANCES, { id, after })).pattern.instances, note("This key sees none of its runs.")),
    browserLink(id),
  ]);
  const founder = own.derivedFrom;
  return [
    heading([own.name, badge(own.state)], h("code", own.id),
      action("lineage", "Lineage", to("lineage", id)), action("recall", "Recall…", to("recall", null, { target: id })), browser),
    stats(
      ["Evidence", count(own.observations), "accepted runs"],
      ["Projects", count(own.projectCount), `in ${own.tenant}`],
      ["Uses", count(own.uses), "judged, the founder aside"],
      ["First-attempt success", percent(own.uses ? own.successRate : null), "of its uses"]),
    h(".columns.lead",
      h(".stack",
        card("Signature", own.signature?.shape ? "The shape of its outcome, and the values of the work that go in it" : "The structure that its runs share", own.signature ? outline(own.signature) : note("It has none to show.")),
        templateCard(template, templates, namespace),
        card("Constraints", "What work must look like for it to be offered", constraints(own.constraints))),
      h(".stack",
        template && progress(template),
        card("About", null, facts({
          "Node type": link("types", own.nodeType, own.nodeType),
          Layer: own.layer,
          Conventions: Object.entries(own.conventions).map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`).join(", "),
          "Shared by": own.origin && `${own.origin.name}, at ${own.origin.level}`,
          Withdrawn: own.origin?.withdrawn,
          "Derived from": founder && link("runs", founder.id, founder.key ?? `a run in ${founder.namespace}`),
        })),
        card("History", own.history.length === MOST_EVENTS && `The latest ${MOST_EVENTS} changes`, own.history.length ? shortened("changes", own.history, 8, timeline) : note("Its state has not changed since it was founded.")))),
    card("Evidence", "Accepted runs in every project that this key sees, newest first", evidence),
  ];
}
