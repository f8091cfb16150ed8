// Is the flywheel spinning?

import { flywheel } from "./api.js";
import { barChart, lineChart } from "./charts.js";
import { h, icon } from "./dom.js";
import { compact, count, decimal, percent, plural, word } from "./format.js";
import { here, to } from "./route.js";
import { byPipelineRun, overTime, verdict } from "./trend.js";
import { action, badge, card, empty, heading, link, meter, note, nothingYet, rated, segments, stats, table, timeline, toneOf } from "./widgets.js";

const RANGES = [["7", "7 days"], ["30", "30 days"], ["90", "90 days"], ["", "All time"]];
const ZONES = ["replay", "adapt", "explore", "create", "unasked"];

export async function overview({ namespace, parameters }) {
  const [days] = RANGES.find(([value]) => value === parameters.days) ?? [""];
  const since = days ? { since: new Date(Date.now() - (days - 1) * 86_400_000).toISOString() } : {};
  const report = await flywheel({ namespace, ...since });
  const top = heading("Overview", `How much work is reused in ${namespace || "all orgs"}`, segments("Time range", "days", RANGES, days));
  if (!report.totals.runs) {
    const longer = action("overview", "Show all time", here({ days: "" }));
    return [top, days ? h(".card", empty("overview", "No runs in this range", "Try a longer one.", longer)) : nothingYet()];
  }
  const time = overTime(report);
  const { tone, title, detail } = verdict(report, time.points);
  return [
    top,
    h(`section.card.verdict.${tone}${tone === "green" ? ".spinning" : ""}`, icon("wheel"), h("div", h("h2", title), h("p.soft", detail))),
    headline(report.totals),
    h(".columns", matchRate(report, time), zones(time)),
    h(".columns.three", attempts(time), avoided(time), library(report)),
    h(".columns", h(".stack", coverage(report), patterns(report)), h(".stack", bounds(report), changes(report))),
  ];
}

const headline = (totals) => stats(
  ["Match rate", percent(totals.matchRate), `${count(totals.matched)} of ${plural(totals.runs, "run")}`],
  ["Model calls avoided", count(totals.callsAvoided), `${percent(totals.savedShare)} of all calls`],
  ["First-attempt success", percent(totals.firstAttemptRate), `of ${plural(totals.judged, "judged run")}`],
  ["Average attempts", decimal(totals.averageAttempts), "per run"],
  totals.audits
    ? ["Wrong-replay bound", `≤ ${percent(totals.wrongReplayBound)}`, `${count(totals.failedAudits)} of ${plural(totals.audits, "audit")} failed`]
    : ["Wrong-replay bound", percent(null), "no audits yet"],
);

const chartCard = (draw, title, about, options) => card(title, about, draw({ title, ...options }));

function matchRate(report, time) {
  const { unit, points } = report.pipelineRuns.length > 1 ? { unit: "pipeline run", points: byPipelineRun(report) } : time;
  const series = [
    { name: "Matched", tone: "green", of: (point) => point.matchRate },
    { name: "Accepted at the first attempt", tone: "blue", of: (point) => point.firstAttemptRate },
  ];
  return chartCard(lineChart, "Match rate", `Runs with a seed, a draft or a replay, per ${unit}`, { points, series, top: 1, format: percent });
}

function zones({ unit, points }) {
  const series = ZONES
    .map((zone) => ({ name: word(zone), tone: toneOf(zone.toUpperCase()), of: (point) => point.zoneShares[zone] }))
    .filter(({ of }) => points.some(of));
  return chartCard(barChart, "Zones", `What runs were given to start from, per ${unit}`, { points, series, top: 1, format: percent });
}

function attempts({ unit, points }) {
  const series = [{ name: "Attempts per run", tone: "violet", of: (point) => point.averageAttempts }];
  return chartCard(lineChart, "Average attempts", `Per ${unit}; 1 is the best`, { points, series, least: 2, format: (n) => count(Math.round(n * 100) / 100) });
}

function avoided({ unit, points }) {
  const series = [{ name: "Replays, and drafts kept unchanged", tone: "green", of: (point) => point.callsAvoided }];
  return chartCard(barChart, "Model calls avoided", `Per ${unit}`, { points, series, least: 4, format: compact });
}

function library({ patternStates, templateStates }) {
  const rows = (title, states, href) => {
    const all = Object.values(states).reduce((a, b) => a + b);
    return h(".stack.tight", h("h3", plural(all, title)), Object.entries(states).map(([name, n]) =>
      h(".census", h(href ? "a" : "span", { href: href?.(name.toUpperCase()) }, word(name)), meter(n / (all || 1), toneOf(name.toUpperCase())), count(n))));
  };
  return card("Library", "By state, as of now",
    rows("pattern", patternStates, (state) => to("patterns", null, { state })), rows("template", templateStates));
}

const coverage = (report) => card("Coverage by node type", "Where patterns help, and where work still starts from nothing", table([
  ["Node type", (row) => h("a", { href: to("patterns", null, { nodeType: row.nodeType }) }, row.nodeType)],
  ["Runs", (row) => count(row.runs), "number"],
  ["Attempts", (row) => decimal(row.averageAttempts), "number wide"],
  ["Matched", (row) => rated(row.matchRate)],
], report.coverage.slice(0, 20)));

const patterns = (report) => card("First-attempt success by pattern", "The most used patterns", report.patterns.length
  ? table([
    ["Pattern", (row) => link("patterns", row.patternId, row.name)],
    ["State", (row) => badge(row.state), "wide"],
    ["Uses", (row) => count(row.uses), "number"],
    ["Success", (row) => rated(row.firstAttemptRate, "blue")],
  ], report.patterns.slice(0, 8))
  : empty("patterns", "No pattern has been used", "A pattern is used when a second judged run is seeded by it or joins it."));

const bounds = (report) => card("Wrong-replay bounds", "Crystallized templates, each with the 95% upper bound from its audits", report.templates.length
  ? table([
    ["Template", (row) => [link("patterns", row.patternId, row.name), note(row.namespace)]],
    ["Observations", (row) => count(row.observations), "number wide"],
    ["Failed audits", (row) => `${count(row.failedAudits)} of ${count(row.audits)}`, "number"],
    ["Bound", (row) => (row.audits ? `≤ ${percent(row.wrongReplayBound)}` : "none yet"), "number"],
  ], report.templates.slice(0, 8))
  : empty("wheel", "Nothing replays yet", "A template crystallizes once C1 to C4 hold. Each pattern's page shows how far its templates are."));

const changes = (report) => card("State changes", "Promotions and crystallizations, as they happen", report.events.length
  ? timeline(report.events.slice(0, 8))
  : empty("runs", "No state has changed", "A pattern is validated once enough projects have accepted it. With a single project, use the policy preset solo."));
