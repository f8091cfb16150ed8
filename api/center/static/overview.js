// What Wellworn saves, and whether reuse is growing.

import { flywheel } from "./api.js";
import { barChart, lineChart } from "./charts.js";
import { h } from "./dom.js";
import { compact, count, decimal, percent, plural, time as clock, word } from "./format.js";
import { here, to } from "./route.js";
import { nodeTypeTable, savedFigures, savingsOf, worstErrorFigure } from "./savings.js";
import { byPipelineRun, overTime, verdict } from "./trend.js";
import { action, badge, banner, card, empty, heading, link, meter, note, nothingYet, prose, rated, segments, shortened, stats, table, timeline, toneOf } from "./widgets.js";

const RANGES = [["7", "7 days"], ["30", "30 days"], ["90", "90 days"], ["", "All time"]];
const ZONES = ["replay", "adapt", "explore", "create", "unasked"];
const REFRESH_MILLIS = 15_000;
const ROWS = 8;

export async function overview({ namespace, parameters }) {
  const [days] = RANGES.find(([value]) => value === parameters.days) ?? [""];
  const since = days ? { since: new Date(Date.now() - (days - 1) * 86_400_000).toISOString() } : {};
  const [report, savings] = await Promise.all([flywheel({ namespace, ...since }), savingsOf(namespace)]);
  const about = h("span", { "data-refresh": REFRESH_MILLIS }, `What is saved in ${namespace || "all orgs"}, as of ${clock(Date.now())}`);
  const top = heading("Overview", about, segments("Time range", "days", RANGES, days));
  if (!report.totals.runs) {
    const longer = action("overview", "Show all time", here({ days: "" }));
    return [top, days ? h(".card", empty("overview", "No runs in this range", "Try a longer one.", longer)) : nothingYet()];
  }
  const time = overTime(report);
  const { tone, title, detail } = verdict(report, time.points);
  return [
    top,
    stats(...savedFigures(report.totals), worstErrorFigure(savings)),
    h(".columns.lead",
      card("By node type", "Open one to choose its error budget. Budgets and errors are as of now, whatever the range.", nodeTypeTable(report.coverage, savings, ROWS)),
      avoided(time)),
    banner(tone, title, prose(detail)),
    reuse(report.totals),
    h(".columns", matchRate(report, time), zones(time)),
    h(".columns", attempts(time), library(report)),
    h(".columns", h(".stack", patterns(report), bounds(report)), changes(report)),
  ];
}

const reuse = (totals) => stats(
  ["Match rate", percent(totals.matchRate), `${count(totals.matched)} of ${plural(totals.runs, "run")}`],
  ["First-attempt success", percent(totals.firstAttemptRate), `of ${plural(totals.judged, "judged run")}`],
  ["Average attempts", decimal(totals.averageAttempts), "per run"],
  totals.audits
    ? ["Wrong-replay bound", `≤ ${percent(totals.wrongReplayBound)}`, `${count(totals.failedAudits)} of ${plural(totals.audits, "audit")} failed, of all replays`]
    : ["Wrong-replay bound", percent(null), "no audits yet"],
);

const chartCard = (draw, title, about, options) => card(title, about, draw({ title, ...options }));

function matchRate(report, time) {
  const { unit, points } = byPipelineRun(report) ?? time;
  const series = [
    { name: "Matched", tone: "green", of: (point) => point.matchRate },
    { name: "Accepted at the first attempt", tone: "blue", of: (point) => point.firstAttemptRate },
  ];
  return chartCard(lineChart, "Match rate", `Runs that used a replay, a draft, a scaffold or a seed, per ${unit}`, { points, series, top: 1, format: percent });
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
  return chartCard(barChart, "Calls saved", `Per ${unit}`, { points, series, least: 4, format: compact });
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

const patterns = (report) => card("First-attempt success by pattern", "The most used patterns, up to 20", report.patterns.length
  ? shortened("patterns", report.patterns, ROWS, (rows) => table([
    ["Pattern", (row) => link("patterns", row.patternId, row.name)],
    ["State", (row) => badge(row.state), "wide"],
    ["Uses", (row) => count(row.uses), "number"],
    ["Success", (row) => rated(row.firstAttemptRate, "blue")],
  ], rows))
  : empty("patterns", "No pattern has been used", "A pattern is used when a second judged run is seeded by it or joins it."));

const bounds = (report) => card("Wrong-replay bounds", "Up to 20 crystallized templates, each with the 95% upper bound from its audits", report.templates.length
  ? shortened("templates", report.templates, ROWS, (rows) => table([
    ["Template", (row) => [link("patterns", row.patternId, row.name), note(row.namespace)]],
    ["Observations", (row) => count(row.observations), "number wide"],
    ["Failed audits", (row) => `${count(row.failedAudits)} of ${count(row.audits)}`, "number"],
    ["Bound", (row) => (row.audits ? `≤ ${percent(row.wrongReplayBound)}` : "none yet"), "number"],
  ], rows))
  : empty("wheel", "No strict replay yet", "A template crystallizes once C1 to C4 hold. Each pattern's page shows how far its templates are."));

const changes = (report) => card("State changes", "The latest promotions and crystallizations, up to 50", report.events.length
  ? shortened("changes", report.events, ROWS, timeline)
  : empty("runs", "No state has changed", "A pattern is validated once enough projects have accepted it. With a single project, use the policy preset solo."));
