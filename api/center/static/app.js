// Signs in, draws the frame, and shows the page that the address names.

import { ask, key, redeem, signIn, signOut, watch } from "./api.js";
import { h, icon, put } from "./dom.js";
import { sentence } from "./format.js";
import { lineage } from "./lineage.js";
import { overview } from "./overview.js";
import { pattern } from "./pattern.js";
import { patterns } from "./patterns.js";
import { playground } from "./playground.js";
import { recall } from "./recall.js";
import { current, go, to } from "./route.js";
import { run, runs } from "./runs.js";
import { action, badge, empty, field, form, heading, link, note, problem } from "./widgets.js";

// Each page without an id, and with one.
const PAGES = new Map([
  ["overview", [overview, overview]],
  ["patterns", [patterns, pattern]],
  ["runs", [runs, run]],
  ["lineage", [lineage, lineage]],
  ["recall", [recall, recall]],
  ["playground", [playground, playground]],
]);
const FRAME = `{
  whoami { namespace roles } orgs: namespaces(level: 1) { namespace }
  projects: namespaces(level: 2) { namespace } environments: namespaces(level: 3, first: 200) { namespace }
}`;
const THEME = "wellworn.theme";
const REFRESH_MILLIS = 15_000;

const [main, side, toasts] = [h("main"), h(".side"), h(".toasts", { role: "status" })];
const brand = () => h(".brand", h("img", { src: "static/logo.svg", alt: "", width: 32, height: 32 }), h("div", "Wellworn", h("small", "Control Center")));
let turn = 0;

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem(THEME, (dataset.theme = dark ? "light" : "dark"));
}

function drawSide({ page, namespace, namespaces, key: own }) {
  const names = new Set([own.namespace, ...namespaces.map((row) => row.namespace), namespace]);
  const choices = [...names].map((name) => h("option", { value: name, selected: name === namespace }, name || "All orgs"));
  const onchange = ({ target }) => go(to(page, null, { ns: target.value || "*", days: current().parameters.days }));
  const item = (tag, name, text, attributes) => h(`${tag}.item`, { title: text, ...attributes }, icon(name), h("span", text));
  put(side,
    brand(),
    h(".scope", field("Namespace", h("select", { id: "namespace", onchange }, choices))),
    h("nav", { "aria-label": "Pages" }, [...PAGES.keys()].map((name) =>
      item("a", name, sentence(name), { href: to(name), "aria-current": name === page && "page" }))),
    h("footer",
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
  return { ...route, namespace, namespaces, orgs, key: whoami };
}

async function show({ refreshing = false } = {}) {
  const own = ++turn;
  let here, content;
  main.ariaBusy = !refreshing;
  try {
    here = await situation();
    const draw = PAGES.get(here.page)?.[here.id ? 1 : 0];
    content = draw ? await draw(here) : [heading("No such page"), h(".row", action("overview", "Overview", to("overview")))];
  } catch (error) {
    if (error.code === "UNAUTHENTICATED") return gate(error);
    if (refreshing) return;
    const again = h("button", { onclick: () => show() }, "Try again");
    content = [heading("This page could not be shown"), h(".card", empty("wheel", "The request failed", error.message, again))];
  }
  if (own !== turn) return;
  const focused = document.activeElement.id;
  if (here) drawSide(here);
  put(main, content).ariaBusy = false;
  const title = main.querySelector("h1");
  document.title = `${title.firstChild.textContent} · Wellworn`;
  if (!refreshing) scrollTo(0, 0);
  (document.getElementById(focused) ?? (refreshing || own === 1 ? null : title))?.focus({ preventScroll: true });
}

/** The overview keeps itself current, but never under someone who is reading a chart or tabbing through it. */
function refresh() {
  const inUse = document.querySelector(".tip:not([hidden]), :focus:not(h1, .segments a)");
  if (main.isConnected && main.ariaBusy === "false" && current().page === "overview" && !document.hidden && !inUse) show({ refreshing: true });
}

let soon;
function announce(change) {
  const toast = h(".card", link("patterns", change.patternId, change.name), change.templateId ? " has a template that is now " : " is now ", badge(change.state));
  put(toasts, [...toasts.children].slice(-2), toast);
  setTimeout(() => toast.remove(), 6000);
  soon ??= setTimeout(() => { soon = null; refresh(); }, 1000);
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
  const skip = h("button.skip", { onclick: () => main.querySelector("h1")?.focus() }, "Skip to content");
  put(document.body, skip, h(".frame", h("aside.rail", side), main), toasts);
  await show();
  if (key()) watch(announce, show);
  setInterval(refresh, REFRESH_MILLIS);
}

start();
