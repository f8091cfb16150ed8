// The parts that pages are made of.

import { h, icon, put } from "./dom.js";
import { ago, moment, percent, sentence, word } from "./format.js";
import { here, to } from "./route.js";

const TONES = {
  green: ["REPLAY", "CRYSTALLIZED", "PROMOTED", "ACCEPTED", "PASSED", "MATCHED"],
  blue: ["ADAPT", "VALIDATED"],
  amber: ["EXPLORE", "CANDIDATE", "LEARNING", "PREVIEW"],
  violet: ["CREATE"],
  red: ["DEPRECATED", "RETIRED", "REJECTED", "RECALLED", "FAILED", "APPLIED"],
};

export const toneOf = (state) => Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? "grey";
export const badge = (state) => h(`span.badge.${toneOf(state)}`, word(state));
export const link = (page, id, text) => h("a", { href: to(page, id) }, text);
export const note = (...text) => h("p.soft.small", text);
export const when = (at) => h("time.soft.small", { datetime: at, title: moment(at) }, ago(at));
export const field = (label, control) => h("label.field", h("span", label), control);
export const action = (name, text, href) => h("a.button", { href }, icon(name), text);
export const problem = (error) => h("p.problem", { role: "alert" }, error?.message);

export const heading = (title, about, ...actions) =>
  h("header.heading", h("div", h("h1.row", { tabindex: -1 }, title), h("p.soft", about)), h(".row", actions));

export const card = (title, about, ...body) =>
  h("section.card", h("header", h("h2", title), about && h("p", about)), body);

export const empty = (name, title, advice, ...more) => h(".empty", icon(name), h("h2", title), h("p", advice), more);

export const missing = (noun, page, back = `All ${page}`) => [
  heading("Not found"),
  h(".card", empty(page, `No such ${noun}`, "It may have been erased, or lie outside what this key sees.", action(page, back, to(page)))),
];

/** Each is [name, value, remark]. */
export const stats = (...figures) =>
  h("dl.stats", figures.map(([name, value, remark]) => h(".card.stat", h("dt", name), h("dd.value", value), h("dd.soft.small", remark))));

export const facts = (values) =>
  h("dl.facts", Object.entries(values).map(([name, value]) => (value ? [h("dt", name), h("dd", value)] : null)));

export const meter = (share, tone = "green") =>
  h(`.meter.${tone}`, { "aria-hidden": "true" }, h("span", { style: { width: `${Math.min(1, share ?? 0) * 100}%` } }));

export const rated = (share, tone) => h(".rated", meter(share, tone), percent(share));

/** A column is [title, cell of a row, classes]: `number` sets it to the right, and `wide` hides it on a phone. */
export function table(columns, rows) {
  const cell = (tag, classes, content) => h(tag, { class: classes }, content ?? "");
  return h(".scroll", h("table",
    h("thead", h("tr", columns.map(([title, , classes]) => cell("th", classes, title)))),
    h("tbody", rows.map((row) => h("tr", columns.map(([, of, classes]) => cell("td", classes, of(row)))))),
  ));
}

/** A table over a GraphQL connection. `fetch(after)` gives a page; `none` is shown in place of no rows. */
export async function pagedTable(columns, fetch, none, first) {
  const holder = h(".stack");
  const rows = [];
  function add({ edges, pageInfo }) {
    rows.push(...edges.map((edge) => edge.node));
    const more = h("button", { onclick: () => attempt(more, trouble, async () => {
      const shown = rows.length;
      add(await fetch(pageInfo.endCursor));
      holder.querySelectorAll("tbody tr")[shown]?.querySelector("a")?.focus();
    }) }, "Show more");
    const trouble = problem();
    put(holder, rows.length ? table(columns, rows) : none, trouble, pageInfo.hasNextPage && more);
  }
  add(first ?? (await fetch(null)));
  return holder;
}

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

/** Runs what a button starts, once at a time, and shows its failure in `trouble`. */
export async function attempt(button, trouble, work) {
  const focused = document.activeElement === button;
  button.disabled = true;
  put(trouble);
  try {
    await work();
  } catch (error) {
    put(trouble, error.message);
  } finally {
    button.disabled = false;
    if (focused && document.activeElement === document.body) button.focus();
  }
}

/** A form whose `submit` is given its values by name. */
export function form(button, submit, ...fields) {
  const trouble = problem();
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(button, trouble, () => submit(Object.fromEntries(new FormData(event.target))));
  };
  return h("form.stack", { onsubmit }, fields, trouble, h(".row", button));
}

export const options = (choices, chosen) =>
  Object.entries(choices).map(([value, text]) => h("option", { value, selected: value === chosen }, text));

/** Links that set one parameter of the page. `choices` holds [value, text]. */
export const segments = (label, parameter, choices, chosen) =>
  h("nav.segments", { "aria-label": label }, choices.map(([value, text]) =>
    h("a", { href: here({ [parameter]: value }), "aria-current": value === chosen && "true", id: `${parameter}-${value}` }, text)));

export const timeline = (events) =>
  h("ol.timeline", events.map((event) => h(`li.${toneOf(event.state)}`,
    h(".row.apart",
      h(".row", event.name ? link("patterns", event.patternId, event.name) : h("h3", event.templateId ? "A template" : "The pattern"), badge(event.state)),
      when(event.at)),
    note(sentence(event.reason), event.templateId ? ` · ${event.namespace}` : ""),
  )));

/** Lists are by org, so with the whole instance chosen a page first asks for one. */
export function orgChoice({ orgs }) {
  if (!orgs.length) return nothingYet();
  const buttons = orgs.map(({ namespace }) => h("a.button", { href: here({ ns: namespace }) }, namespace));
  return h(".card", empty("patterns", "Choose an org", "Each org has patterns and runs of its own.", h(".row", buttons)));
}

export const nothingYet = () =>
  h(".card", empty("wheel", "Nothing has been recorded yet",
    "The flywheel starts with the first accepted run. Record one from your pipeline, or load the logs that you have.",
    h("pre", "wellworn import runs.jsonl --namespace acme/shop\nwellworn demo   # a worked example, on a server of its own"),
    action("playground", "Try a match", to("playground"))));
