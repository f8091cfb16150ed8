// Whether the flywheel is spinning: its later runs against its earlier ones.

import { day, decimal, percent, plural } from "./format.js";

const FEWEST_RUNS = 10;
const NOTABLE_RATE = 0.03;
const NOTABLE_ATTEMPTS = 0.1;
const HIGH_RATE = 0.7;
const MOST_POINTS = 60;

/** The figures of several days or pipeline runs together. */
function merged(points) {
  const sum = (of) => points.reduce((total, point) => total + of(point), 0);
  const [runs, judged] = [sum((point) => point.runs), sum((point) => point.judged)];
  const mean = (of) => sum((point) => of(point) * point.runs) / runs;
  const zones = Object.keys(points[0].zoneShares).map((zone) => [zone, mean((point) => point.zoneShares[zone])]);
  return {
    runs,
    matchRate: mean((point) => point.matchRate),
    averageAttempts: mean((point) => point.averageAttempts),
    firstAttemptRate: judged ? sum((point) => point.firstAttemptRate * point.judged) / judged : null,
    callsAvoided: sum((point) => point.callsAvoided),
    zoneShares: Object.fromEntries(zones),
  };
}

const labelled = (point, label) => ({ ...point, label, remark: plural(point.runs, "run") });

/** A point for each pipeline run. Null unless those hold every run, since the totals would then tell another story. */
export function byPipelineRun({ pipelineRuns, totals }) {
  const complete = pipelineRuns.length > 1 && pipelineRuns.reduce((sum, run) => sum + run.runs, 0) === totals.runs;
  return complete ? { unit: "pipeline run", points: pipelineRuns.map((run) => labelled(run, run.pipelineRun)) } : null;
}

/** A point a day or, over a long range, one for several; by pipeline run while that shows more. */
export function overTime(report) {
  const [{ days }, byRun] = [report, byPipelineRun(report)];
  if (days.length < 3 && byRun?.points.length > days.length) return byRun;
  const size = Math.ceil(days.length / MOST_POINTS);
  const points = Array.from({ length: Math.ceil(days.length / size) }, (_, n) =>
    labelled(merged(days.slice(n * size, (n + 1) * size)), day(days[n * size].day)));
  return { unit: size > 1 ? `${size} days with runs` : "day", points };
}

function changes(earlier, later) {
  const figures = {
    "the match rate": (point) => percent(point.matchRate),
    replays: (point) => percent(point.zoneShares.replay),
    "attempts per run": (point) => decimal(point.averageAttempts),
  };
  const moved = Object.entries(figures).filter(([, of]) => of(earlier) !== of(later));
  const phrases = moved.map(([name, of], n) => `${name} ${n ? "" : "went "}from ${of(earlier)} to ${of(later)}`);
  return new Intl.ListFormat("en").format(phrases) || `the match rate held at ${percent(later.matchRate)}`;
}

export function verdict({ totals }, points) {
  if (totals.zoneShares.unasked === 1) {
    const advice = "Runs are recorded, but none followed a match. Ask before calling the model, and list the decision in the run's `followed`.";
    return { tone: "amber", title: "The flywheel has not started", detail: advice };
  }
  if (points.length < 2 || totals.runs < FEWEST_RUNS) {
    const detail = `${percent(totals.matchRate)} of ${plural(totals.runs, "run")} matched. A trend needs ${FEWEST_RUNS} runs over two days, or all in two or more pipeline runs.`;
    return { tone: "blue", title: "Too early to tell", detail };
  }
  const third = Math.ceil(points.length / 3);
  const [earlier, later] = [merged(points.slice(0, third)), merged(points.slice(-third))];
  const [gain, saved] = [later.matchRate - earlier.matchRate, earlier.averageAttempts - later.averageAttempts];
  const detail = `From the first third of this range to the last, ${changes(earlier, later)}.`;
  if (gain < -NOTABLE_RATE || saved < -NOTABLE_ATTEMPTS) return { tone: "amber", title: "The flywheel is slowing", detail };
  if (gain > NOTABLE_RATE || later.matchRate >= HIGH_RATE) return { tone: "green", title: "The flywheel is spinning", detail };
  return { tone: "blue", title: "The flywheel is not gaining speed", detail };
}
