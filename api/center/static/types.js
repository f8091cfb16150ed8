// Node types: what each saves, and whether to give it an error budget.

import { ask, flywheel } from "./api.js";
import { lineChart } from "./charts.js";
import { diffCard } from "./diff.js";
import { h } from "./dom.js";
import { clipped, count, json, percent, plural } from "./format.js";
import { go, here, to } from "./route.js";
import { RUN, caption } from "./runs.js";
import { SAVINGS, errorFigure, isOverBudget, nodeTypeTable, savedFigures, savingsOf } from "./savings.js";
import { outcome } from "./signature.js";
import { action, badge, banner, card, field, form, heading, isAdmin, link, missing, note, nothingYet, prose, rated, stats, table, when } from "./widgets.js";

const DISAGREEMENTS = 6;
const MEASUREMENTS = `query($namespace: String, $nodeType: String) { savings(namespace: $namespace, nodeType: $nodeType, first: 50) { ${SAVINGS} } }`;
const DETAILS = `query($namespace: String!, $nodeType: String!, $layer: String!) {
  advice: nodeTypeAdvice(namespace: $namespace, nodeType: $nodeType, layer: $layer) { cause change }
  disagreements(namespace: $namespace, nodeType: $nodeType, layer: $layer, first: ${DISAGREEMENTS}) {
    position audit confidence budget answer predicted hasHoles earlier impl { ${RUN} input }
  }
  accepted: impls(namespace: $namespace, nodeType: $nodeType, standing: ACCEPTED, first: 1) { edges { node { ${RUN} paths } } }
}`;
const SET_POLICY = "mutation($namespace: String!, $policy: JSON) { setPolicy(namespace: $namespace, policy: $policy) { namespace } }";

export async function types({ namespace }) {
  const [report, savings] = await Promise.all([flywheel({ namespace }), savingsOf(namespace)]);
  const top = heading("Node types", "What each kind of work saves, and what an error budget would save");
  return [top, report.coverage.length ? h(".card", nodeTypeTable(report.coverage, savings, 50)) : nothingYet()];
}

function recommendation(own, advice) {
  if (isOverBudget(own)) return banner("red", "Its audits show more error than its budget allows", "Lower the budget, or read the disagreements below for a change in the model.");
  if (advice) {
    const title = own.curve.some(({ saved }) => saved) ? ["blue", "A budget would save calls here"] : ["amber", "A budget would save nothing yet"];
    return banner(...title, prose(advice.cause), h("p", h("strong", "What would help: "), prose(advice.change)));
  }
  const saved = own.curve.find(({ maxError }) => maxError === own.maxError)?.saved;
  return banner("green", "Its budget is saving calls", own.maxError
    ? `A budget of ${percent(own.maxError)} saves about ${percent(saved)} of calls like the recent ones.`
    : "The pipeline's code sets the budget. The policy sets none.");
}

function curveCard({ curve, examples, maxError }) {
  const title = "Calls saved against budget";
  const points = curve.map((point) => ({ ...point, label: percent(point.maxError), remark: "after audits" }));
  const series = [{ name: "Share of calls saved", tone: "green", of: (point) => point.saved }];
  return card(title, `An estimate from ${plural(examples, "model call")}`, lineChart({ title, points, series, top: 1, format: percent }));
}

function budgetCard(own, situation) {
  async function submit({ budget }) {
    const policy = { maxErrorByNodeType: { [own.nodeType]: budget === "" ? null : Number(`${Number(budget).toFixed(6)}e-2`) } };
    await ask(SET_POLICY, { namespace: own.namespace, policy });
    go(location.hash);
  }
  const value = own.maxError == null ? "" : Number((own.maxError * 100).toFixed(6));
  return card("Error budget", "The largest share of replays that may differ from the model's answer",
    table([
      ["Budget", (point) => [percent(point.maxError), " ", point.maxError === own.maxError && badge("IN_FORCE")]],
      ["Would save", (point) => rated(point.saved)],
      ...(own.unlistedTools.length ? [["With more tools", (point) => rated(point.savedIfListed)]] : []),
    ], own.curve),
    own.unlistedTools.length > 0 && note(`More tools: if the policy's replayOperations also listed ${own.unlistedTools.join(", ")}.`),
    isAdmin(situation)
      ? form(h("button.solid", { id: "set-budget" }, "Set the budget"), submit,
        field("Budget, in percent", h("input", { name: "budget", type: "number", min: 0, max: 20, step: "any", value, placeholder: "None" })),
        note(`It holds in ${own.namespace} and below. Empty removes this node type's own; a budget for the whole namespace still applies.`))
      : note("Setting a budget needs the admin role."));
}

function disagreement({ impl, position, audit, confidence, budget, answer, predicted, hasHoles, earlier }) {
  const side = (title, ...body) => h(".stack.tight", h("h3.soft", title), body);
  const replayed = budget ? `a budget of ${percent(budget)} or more would replay one this confident` : "no budget up to 5% would replay it";
  return h("li.stack.tight.disagreement",
    h(".row.apart", h(".row", link("runs", impl.id, caption(impl)), audit && badge("AUDIT")), when(impl.at)),
    !impl.text && impl.input != null && h("code.soft", clipped(json(impl.input), 200)),
    h(".columns",
      side("The model", answer ? outcome(answer) : note("A verdict rejected the predicted answer.")),
      side("Wellworn", predicted ? outcome(predicted, { holes: hasHoles }) : note("Its answer is not stored: it was composed for this request, or its source is gone."),
        earlier && [note("For another request, this template gave:"), outcome(earlier)])),
    note(position > 0 && `After ${plural(position, "step")}. `, `Confidence ${percent(confidence)}: ${replayed}.`, hasHoles && " The values that it put in the holes are not stored."));
}

const disagreementCard = (found) => card("Recent disagreements with the model",
  found.length === DISAGREEMENTS ? `The latest ${DISAGREEMENTS}` : "Newest first",
  found.length ? h("ul.stack", found.map(disagreement)) : note("None among the predictions that a budget could replay."));

export async function type(situation) {
  const { id: nodeType, namespace, parameters } = situation;
  const { savings } = await ask(MEASUREMENTS, { namespace, nodeType });
  const nameOf = (row) => (row.layer === "default" ? row.namespace : `${row.namespace} · ${row.layer}`);
  const own = savings.find((row) => nameOf(row) === parameters.in) ?? savings[0];
  if (!own) return missing("node type", "types", "All node types", `No model call of it is held in ${namespace || "any org"}. A key for one job sees none.`);
  const [{ advice, disagreements, accepted }, report] = await Promise.all([
    ask(DETAILS, { namespace: own.namespace, nodeType, layer: own.layer }),
    flywheel({ namespace: own.namespace }),
  ]);
  const figures = report.coverage.find((row) => row.nodeType === nodeType);
  const newest = accepted.edges[0]?.node;
  const choice = h("select", { id: "measured-in", "aria-label": "Measured in", onchange: ({ target }) => go(here({ in: target.value })) },
    savings.map((row) => h("option", { value: nameOf(row), selected: row === own }, `${nameOf(row)} (${count(row.examples)})`)));
  return [
    heading(nodeType, `Measured in ${nameOf(own)}`, savings.length > 1 && choice,
      action("runs", "Runs", to("runs", null, { ns: own.namespace, nodeType })), action("patterns", "Patterns", to("patterns", null, { ns: own.namespace, nodeType }))),
    recommendation(own, advice),
    figures && stats(...savedFigures(figures), errorFigure(own)),
    newest?.paths.length > 0 && await diffCard(newest),
    h(".columns.lead", curveCard(own), budgetCard(own, situation)),
    disagreementCard(disagreements),
  ];
}
