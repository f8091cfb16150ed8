// The parts that pages are made of.

import { h, icon, put } from "./dom.js";
import { ago, count, moment, percent, sentence, word } from "./format.js";
import { here, to, viewState } from "./route.js";

const TYPING_MILLIS = 200;
const TONES = {
  green: ["REPLAY", "CRYSTALLIZED", "PROMOTED", "ACCEPTED", "PASSED", "MATCHED", "IN_FORCE"],
  blue: ["ADAPT", "VALIDATED"],
  amber: ["EXPLORE", "CANDIDATE", "LEARNING", "PREVIEW", "RECOUNTING", "UNDOING"],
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
export const isAdmin = ({ key }) => key.roles.includes("ADMIN");

/** A message in which `backticks` mark code, and the id of a recall links to it. */
export const prose = (message) => message.split(/`([^`]+)`|\b(recall_[0-9a-f]{24})\b/).map((part, n) =>
  part && [() => part, () => h("code", part), () => link("recall", part, part)][n % 3]());

export const problem = (error) => h("p.problem", { role: "alert" }, error && prose(error.message));

export const banner = (tone, title, detail, ...more) =>
  h(`section.card.verdict.${tone}`, icon("wheel"), h("div", h("h2", title), h("p.soft", detail), more));

export const heading = (title, about, ...actions) =>
  h("header.heading", h("div", h("h1.row", { tabindex: -1 }, title), h("p.soft", about)), h(".row", actions));

export const card = (title, about, ...body) =>
  h("section.card", h("header", h("h2", title), about && h("p", about)), body);

export const empty = (name, title, advice, ...more) => h(".empty", icon(name), h("h2", title), h("p", advice), more);

export const missing = (noun, page, back = `All ${page}`, why = "It may have been erased, or lie outside what this key sees.") => [
  heading("Not found"),
  h(".card", empty(page, `No such ${noun}`, why, action(page, back, to(page)))),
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
  const [holder, trouble, rows] = [h(".stack"), problem(), []];
  const [{ lists }, [[name]]] = [viewState(), columns];
  let pageInfo;
  function add(page) {
    rows.push(...page.edges.map((edge) => edge.node));
    pageInfo = page.pageInfo;
    put(holder, rows.length ? table(columns, rows) : none, trouble,
      pageInfo.hasNextPage && h(".row.apart", note(`The first ${count(rows.length)} are shown.`), more));
  }
  const more = h("button", { onclick: () => attempt(more, trouble, async () => {
    const shown = rows.length;
    add(await fetch(pageInfo.endCursor));
    lists.set(name, rows.length);
    holder.querySelectorAll("tbody tr")[shown]?.querySelector("a")?.focus();
  }) }, "Show more");
  add(first ?? (await fetch(null)));
  while (pageInfo.hasNextPage && rows.length < lists.get(name)) add(await fetch(pageInfo.endCursor));
  return holder;
}

/** Draws the first `most` rows, with a button for the rest. */
export function shortened(noun, rows, most, draw) {
  const { lists } = viewState();
  if (rows.length <= most || lists.has(noun)) return draw(rows);
  const onclick = () => {
    lists.set(noun, rows.length);
    put(holder, draw(rows));
  };
  const holder = h(".stack", draw(rows.slice(0, most)), h(".row.apart", note(`${most} of ${count(rows.length)} ${noun} are shown.`), h("button", { onclick }, "Show all")));
  return holder;
}

/** A form of filters that are kept in the address, and the element that holds what `load(filters)` gives. */
export async function filtered(load, ...controls) {
  const values = () => Object.fromEntries([...new FormData(filters)].map(([name, value]) => [name, value.trim() || null]));
  let timer;
  async function reload(own) {
    if (!filters.isConnected) return;
    history.replaceState(null, "", here(values()));
    const found = await load(values()).catch(problem);
    if (own === timer) put(results, found);
  }
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(() => reload(timer), TYPING_MILLIS);
  }
  const filters = h("form.row", { role: "search", oninput, onsubmit: (event) => event.preventDefault() }, controls);
  const results = h(".stack", await load(values()));
  return [filters, results];
}

export const searchBox = (placeholder, value) => h("input.grow", { name: "search", type: "search", value, placeholder, "aria-label": "Search" });

const choice = (name, label, values, chosen, text) => h("select", { name, "aria-label": label },
  h("option", { value: "" }, `Any ${label.toLowerCase()}`), values.map((value) => h("option", { value, selected: value === chosen }, text(value))));

export const stateChoice = (name, states, chosen) => choice(name, sentence(name), states, chosen, word);
export const nodeTypeChoice = (names, chosen) => choice("nodeType", "Node type", [...new Set([...names, chosen].filter(Boolean))].sort(), chosen, String);

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

/** Runs what a button starts, once at a time, and shows its failure in `trouble`. Returns that error. */
export async function attempt(button, trouble, work) {
  const focused = document.activeElement === button;
  button.disabled = true;
  put(trouble);
  try {
    await work();
  } catch (error) {
    put(trouble, prose(error.message));
    return error;
  } finally {
    button.disabled = false;
    if (focused && document.activeElement === document.body) button.focus();
  }
}

/** A form whose `submit` is given its values by name. An error whose `field` names a control is shown beside it. */
export function form(button, submit, ...fields) {
  const [trouble, footer] = [problem(), h(".row", button)];
  async function onsubmit(event) {
    event.preventDefault();
    const error = await attempt(button, trouble, () => submit(Object.fromEntries(new FormData(element))));
    const invalid = error?.field && element.elements.namedItem(error.field);
    for (const control of element.elements) control.ariaInvalid = control === invalid || null;
    if (invalid) (invalid.closest(".fields") ?? invalid.closest(".field")).after(trouble);
    else footer.before(trouble);
    if (invalid) invalid.focus();
  }
  const element = h("form.stack", { onsubmit }, fields, trouble, footer);
  return element;
}

export const options = (choices, chosen) =>
  Object.entries(choices).map(([value, text]) => h("option", { value, selected: value === chosen }, text));

/** Links that set one parameter of the page. `choices` holds [value, text]. */
export const segments = (label, parameter, choices, chosen) =>
  h("nav.segments", { "aria-label": label }, choices.map(([value, text]) =>
    // A filter may have changed the address since the page was drawn.
    h("a", { href: here({ [parameter]: value }), onclick: ({ target }) => (target.href = here({ [parameter]: value })), "aria-current": value === chosen && "true", id: `${parameter}-${value}` }, text)));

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
    "Wellworn learns from the first run. Record one from your pipeline, or load the logs that you have.",
    h("pre", "wellworn import runs.jsonl --namespace acme/shop\nwellworn demo   # a worked example, on a server of its own"),
    action("playground", "Try a match", to("playground"))));
