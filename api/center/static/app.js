// Signs in, draws the frame, and shows the page that the address names.

import { ask, key, redeem, signIn, signOut, watch } from "./api.js";
import { h, icon, put } from "./dom.js";
import { sentence, time } from "./format.js";
import { lineage } from "./lineage.js";
import { overview } from "./overview.js";
import { pattern } from "./pattern.js";
import { patterns } from "./patterns.js";
import { playground } from "./playground.js";
import { recall } from "./recall.js";
import { current, go, to, viewState } from "./route.js";
import { run, runs } from "./runs.js";
import { type, types } from "./types.js";
import { action, badge, empty, field, form, heading, link, note, problem, prose } from "./widgets.js";

// Each page without an id, and with one.
const PAGES = new Map([
  ["overview", [overview, overview]],
  ["types", [types, type]],
  ["patterns", [patterns, pattern]],
  ["runs", [runs, run]],
  ["lineage", [lineage, lineage]],
  ["recall", [recall, recall]],
  ["playground", [playground, playground]],
]);
const MOST_NAMESPACES = 1000;
const FRAME = `{
  whoami { id namespace roles } orgs: namespaces(level: 1, first: ${MOST_NAMESPACES}) { namespace }
  projects: namespaces(level: 2, first: ${MOST_NAMESPACES}) { namespace }
  environments: namespaces(level: 3, first: ${MOST_NAMESPACES}) { namespace }
}`;
const THEME = "wellworn.theme";
const TICK_MILLIS = 500;

const [main, side, toasts] = [h("main"), h(".side"), h(".toasts", { role: "status" })];
const brand = () => h(".brand", h("img", { src: "static/logo.svg", alt: "", width: 32, height: 32 }), h("div", "Wellworn", h("small", "Control Center")));
const stale = h("p.problem", { role: "alert" });
let [turn, loadedAt, triedAt] = [0, 0, 0];

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, (dataset.theme = dark ? "light" : "dark"));
}

function drawSide({ page, namespace, namespaces, cut, key: own }) {
  const names = new Set([own.namespace, ...namespaces.map((row) => row.namespace), namespace]);
  const choices = [...names].map((name) => h("option", { value: name, selected: name === namespace }, name || "All orgs"));
  const onchange = ({ target }) => go(to(page, null, { ns: target.value || "*", days: current().parameters.days }));
  const item = (tag, name, text, attributes) => h(`${tag}.item`, { title: text, ...attributes }, icon(name), h("span", text));
  put(side,
    brand(),
    h(".scope", field("Namespace", h("select", { id: "namespace", onchange }, choices)),
      cut && note(prose("Not all are listed. For another, end the address in `?ns=org/project`."))),
    h("nav", { "aria-label": "Pages" }, [...PAGES.keys()].map((name) =>
      item("a", name, name === "types" ? "Node types" : sentence(name), { href: to(name), "aria-current": name === page && "page" }))),
    h("footer",
      h("p.whoami.soft.small", { title: own.id }, "Key ", h("code", own.id.slice(0, 12)), h("br"), `${own.roles.join(", ").toLowerCase()} in ${own.namespace || "all orgs"}`),
      item("a", "code", "GraphiQL", { href: "graphql", target: "_blank", rel: "noopener" }),
      item("button", "theme", "Switch theme", { onclick: switchTheme }),
      item("button", "leave", "Sign out", { onclick: signOut })));
}

/** What every page is given. With none chosen, the namespace is the key's, or the only org. */
async function situation() {
  const route = current();
  const { whoami, orgs, projects, environments } = await ask(FRAME);
  const namespaces = [...orgs, ...projects, ...environments].sort((a, b) => a.namespace.localeCompare(b.namespace));
  const usual = whoami.namespace || (orgs.length === 1 ? orgs[0].namespace : "");
  const namespace = route.parameters.ns === "*" ? whoami.namespace : (route.parameters.ns ?? usual);
  const cut = [orgs, projects, environments].some((list) => list.length === MOST_NAMESPACES);
  return { ...route, namespace, namespaces, cut, orgs, key: whoami };
}

async function show({ refreshing = false } = {}) {
  const own = ++turn;
  let here, content;
  main.ariaBusy = !refreshing;
  triedAt = Infinity;
  try {
    here = await situation();
    const draw = PAGES.get(here.page)?.[here.id ? 1 : 0];
    content = draw ? await draw(here) : [heading("No such page"), h(".row", action("overview", "Overview", to("overview")))];
  } catch (error) {
    if (error.code === "UNAUTHENTICATED") return gate(error);
    if (refreshing && own === turn) {
      triedAt = Date.now();
      return main.prepend(put(stale, `Out of date: this page is as of ${time(loadedAt)}. `, prose(error.message)));
    }
    const again = h("button", { onclick: () => show() }, "Try again");
    content = [heading("This page could not be shown"), h(".card", empty("wheel", "The request failed", prose(error.message), again))];
  }
  if (own !== turn) return;
  const focused = document.activeElement.id;
  if (here && !(refreshing && side.contains(document.activeElement))) drawSide(here);
  loadedAt = triedAt = Date.now();
  put(main, content).ariaBusy = false;
  const title = main.querySelector("h1");
  document.title = `${title.firstChild.textContent} · Wellworn`;
  if (!refreshing) scrollTo(0, viewState().scroll);
  (document.getElementById(focused) ?? (refreshing || own === 1 ? null : title))?.focus({ preventScroll: true });
}

/** A page with `data-refresh` is drawn again after that many milliseconds, unless a chart or a control in it is in use. */
function refresh({ now = false } = {}) {
  const every = main.querySelector("[data-refresh]")?.dataset.refresh;
  const due = every && Date.now() - triedAt >= (now ? 0 : Number(every));
  const inUse = main.querySelector(".tip:not([hidden]), :focus-visible:not(h1, [id])");
  if (due && main.isConnected && !document.hidden && !inUse) show({ refreshing: true });
}

let soon;
function announce(change) {
  const toast = h(".card", link("patterns", change.patternId, change.name), change.templateId ? " has a template that is now " : " is now ", badge(change.state));
  put(toasts, [...toasts.children].slice(-2), toast);
  setTimeout(() => toast.remove(), 6000);
  soon ??= setTimeout(() => { soon = null; refresh({ now: true }); }, 1000);
}

function gate(error) {
  sessionStorage.clear();
  const input = h("input", { name: "key", type: "password", required: true, autocomplete: "off" });
  const submit = async ({ key: secret }) => {
    await signIn(secret.trim());
    location.reload();
  };
  put(document.body, h(".gate", h("main", h(".card",
    brand(),
    h("h1", "Sign in"),
    problem(error),
    form(h("button.solid.grow", "Sign in"), submit, field("API key", input)),
    note("Or run ", h("code", "wellworn ui"), ", which opens this page signed in. The key is kept until this tab closes.")))));
  document.title = "Sign in · Wellworn";
  input.focus();
}

async function start() {
  const theme = localStorage.getItem(THEME);
  if (theme) document.documentElement.dataset.theme = theme;
  const ticket = location.hash.match(/^#ticket=([\w-]+)/)?.[1];
  addEventListener("hashchange", () => (location.hash.startsWith("#ticket=") ? location.reload() : main.isConnected && show()));
  // A page restored from the browser's memory may have been signed out of since.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  if (ticket) {
    history.replaceState(null, "", "#/overview");
    try {
      await redeem(ticket);
    } catch (error) {
      if (!key()) return gate(error);
    }
  }
  if (!key()) return gate();
  history.scrollRestoration = "manual";
  addEventListener("click", () => (viewState().scroll = scrollY), { capture: true });
  const skip = h("button.skip", { onclick: () => main.querySelector("h1")?.focus() }, "Skip to content");
  put(document.body, skip, h(".frame", h("aside.rail", side), main), toasts);
  await show();
  if (key()) watch(announce, show);
  setInterval(refresh, TICK_MILLIS);
  document.addEventListener("visibilitychange", () => refresh({ now: true }));
}

start();
