// Savings and measured error, as the overview and the node type pages show them.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { count, money, percent, plural } from "./format.js";
import { link, note, rated, shortened, table } from "./widgets.js";

const MOST_MEASURED = 50;

export const SAVINGS = "namespace nodeType layer examples maxError unlistedTools curve { maxError saved savedIfListed } measuredError { audits failed rate low high }";

export const savingsOf = async (namespace) =>
  (await ask(`query($namespace: String) { savings(namespace: $namespace, first: ${MOST_MEASURED}) { ${SAVINGS} } }`, { namespace })).savings;

export const isOverBudget = ({ maxError, measuredError }) => maxError != null && measuredError?.low > maxError;

export function savedFigures({ callsAvoided, modelCalls, savedShare, saved, spent }) {
  const tokens = (usage) => usage.inputTokens + usage.outputTokens;
  const usage = (name, format, part, rest) =>
    (part + rest ? [name, format(part), `${format(rest)} spent`] : [name, format(null), "no run reports this in its usage"]);
  return [
    ["Calls saved", count(callsAvoided), `${percent(savedShare)} of ${plural(callsAvoided + modelCalls, "call")}`],
    usage("Tokens saved", count, tokens(saved), tokens(spent)),
    usage("Money saved", money, saved.cost, spent.cost),
  ];
}

const budgetText = ({ maxError }) => (maxError == null ? "no budget in the policy" : `budget ${percent(maxError)}`);

export function errorFigure(row, name = "Measured error") {
  if (!row?.measuredError) return [name, percent(null), "no budgeted replay has been audited"];
  const { audits, failed, rate, low, high } = row.measuredError;
  return [name, [percent(rate), h("span.soft.small", ` ${budgetText(row)}`)], `${count(failed)} of ${plural(audits, "audit")} failed; 95% interval ${percent(low)} to ${percent(high)}`];
}

/** Errors under different budgets do not add up, so the overview shows the one that is largest for its budget. */
export function worstErrorFigure(savings) {
  const excess = (row) => row.measuredError.rate / (row.maxError || 1);
  const audited = savings.filter((row) => row.measuredError).sort((a, b) => excess(b) - excess(a));
  return errorFigure(audited[0], audited.length ? `${audited.length > 1 ? "Worst measured" : "Measured"} error: ${audited[0].nodeType}` : undefined);
}

export function nodeTypeTable(coverage, savings, most) {
  const byType = Map.groupBy(savings, (row) => row.nodeType);
  const busiest = (of) => (row) => (byType.has(row.nodeType) ? of(byType.get(row.nodeType)[0]) : percent(null));
  const where = ([first, ...others] = []) => first && note(first.namespace, others.length > 0 && " and others");
  const columns = [
    ["Node type", (row) => [link("types", row.nodeType, row.nodeType), where(byType.get(row.nodeType))]],
    ["Runs", (row) => count(row.runs), "number wide"],
    ["Matched", (row) => percent(row.matchRate), "number wide"],
    ["Calls saved", (row) => rated(row.savedShare)],
    ["Budget", busiest((row) => percent(row.maxError)), "number"],
    ["Measured error", busiest((row) => h("span", { class: isOverBudget(row) && "red toned" }, percent(row.measuredError?.rate))), "number wide"],
    ["5% would save", busiest((row) => percent(row.curve.find(({ maxError }) => maxError === 0.05).saved)), "number wide"],
  ];
  return [
    shortened("node types", coverage, most, (rows) => table(columns, rows)),
    savings.length > byType.size && note("Budget, error and estimate are those of the namespace named, the node type's busiest."),
    savings.length === MOST_MEASURED && note(`Only the ${MOST_MEASURED} busiest measurements are read here. Each node type's page has its own.`),
  ];
}
