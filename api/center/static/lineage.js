// Where a node came from, and what came of it.

import { ask } from "./api.js";
import { legend } from "./charts.js";
import { h, icon, put } from "./dom.js";
import { count, plural } from "./format.js";
import { KINDS, graph } from "./graph.js";
import { go, to } from "./route.js";
import { action, card, empty, heading, link, note, orgChoice, problem, segments } from "./widgets.js";

const MOST_NODES = 1000;
const DIRECTIONS = [["ANCESTORS", "Ancestors"], ["", "Both"], ["DESCENDANTS", "Descendants"]];
const DEPTHS = [["1", "1 step"], ["", "3 steps"], ["10", "10 steps"], ["200", "All"]];
const LINEAGE = `query($id: ID!, $direction: Direction!, $depth: Int!) {
  lineage(id: $id, direction: $direction, depth: $depth, limit: ${MOST_NODES}) {
    truncated nodes { id kind label depth relation } edges { source target type }
  }
}`;
const STARTS = `query($namespace: String!, $search: String) {
  PatternTemplate: patterns(namespace: $namespace, search: $search, first: 12) { edges { node { id name } } }
  SpecNode: specNodes(namespace: $namespace, search: $search, first: 12) { edges { node { id name namespace } } }
  Dependency: dependencies(namespace: $namespace, search: $search, first: 12) { edges { node { id name } } }
}`;
const ID = /^(pat|impl|spec|dep)_[0-9a-f]+$/;

const outside = (url, text) => h("a.button", { href: url, target: "_blank", rel: "noopener" }, icon("outside"), text);

/** Links into Neo4j Browser, where the server knows its address. */
async function browserLinks(id) {
  const { browserLinks: links } = await ask("query($id: ID) { browserLinks(id: $id) { title url } }", { id });
  return links.filter(({ url }) => /^https?:\/\//.test(url));
}

export async function browserLink(id) {
  const [first] = await browserLinks(id);
  return first && outside(first.url, "Neo4j Browser");
}

const browserCard = (links) => links.length > 0 && card("In Neo4j Browser", ["Each opens a ready query. ", h("code", "wellworn browse"), " says where the password is."],
  h(".row", links.map(({ title, url }) => outside(url, title))));

async function starts(namespace, search) {
  const found = await ask(STARTS, { namespace, search: search || null });
  const titles = { PatternTemplate: "Patterns", SpecNode: "Spec nodes", Dependency: "Dependencies" };
  return Object.entries(found).map(([kind, { edges }]) => card(titles[kind], null, edges.length
    ? h("ul.stack.tight", edges.map(({ node }) => h(`li.key.${KINDS[kind].tone}`, link("lineage", node.id, node.name), " ", h("span.soft.small", node.namespace))))
    : note(search ? "None fits this search." : "None yet. They appear as runs are recorded.")));
}

async function chooser(situation) {
  const top = heading("Lineage", "Start from a pattern, a run, a spec node or a dependency");
  if (!situation.namespace) return [top, orgChoice(situation)];
  const [first, links] = await Promise.all([starts(situation.namespace), browserLinks()]);
  const results = h(".columns.three", first);
  const input = h("input.grow", { type: "search", placeholder: "Search by name, or paste an id", "aria-label": "Search" });

  async function onsubmit(event) {
    event.preventDefault();
    const search = input.value.trim();
    if (ID.test(search)) go(to("lineage", search));
    else put(results, await starts(situation.namespace, search).catch(problem));
  }

  return [top, h("form.row", { role: "search", onsubmit }, input, h("button", "Find")), results, browserCard(links)];
}

export async function lineage(situation) {
  const { id, parameters: { direction = "", depth = "" } } = situation;
  if (!id) return chooser(situation);
  const [{ lineage: found }, links] = await Promise.all([ask(LINEAGE, { id, direction: direction || "BOTH", depth: Number(depth) || 3 }), browserLinks(id)]);
  const [start] = found.nodes;
  const { name, page } = KINDS[start.kind];
  const cut = found.nodes.length === MOST_NODES ? `the nearest ${count(MOST_NODES)} nodes` : `${plural(found.nodes.length, "node")}${found.truncated ? "; more lie further out" : ""}`;
  return [
    heading(start.label, `The lineage of this ${name.toLowerCase()}: ${cut}`,
      page && action(page, `Open ${name.toLowerCase()}`, to(page, id)),
      !["SpecNode", "Origin"].includes(start.kind) && action("recall", "Recall…", to("recall", null, { target: id }))),
    h("section.card",
      h(".row.apart", segments("Direction", "direction", DIRECTIONS, direction), segments("Depth", "depth", DEPTHS, depth)),
      found.nodes.length > 1
        ? graph(found, (other) => to("lineage", other, { direction, depth }))
        : empty("lineage", "Nothing lies this way", "Try both directions. Descendants appear when a run follows a seed, a draft or a replay."),
      h(".row.apart", legend(Object.values(KINDS)), note("Arrows point to where a node came from. Choose a node to follow it."))),
    browserCard(links),
  ];
}
