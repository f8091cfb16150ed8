// Where a node came from, and what came of it.

import { ask } from "./api.js";
import { legend } from "./charts.js";
import { h, icon } from "./dom.js";
import { clipped, count, plural } from "./format.js";
import { KINDS, graph } from "./graph.js";
import { to } from "./route.js";
import { PAGE_INFO, action, card, empty, filtered, heading, link, note, orgChoice, pagedTable, searchBox, segments, stateChoice } from "./widgets.js";

const MOST_NODES = 1000;
const BROWSER_NODES = 300;
const DIRECTIONS = [["ANCESTORS", "Ancestors"], ["", "Both"], ["DESCENDANTS", "Descendants"]];
const DEPTHS = [["1", "1 step"], ["", "3 steps"], ["10", "10 steps"], ["200", "All"]];
const STATES = ["ACCEPTED", "REJECTED", "UNJUDGED", "RECALLED", "CANDIDATE", "VALIDATED", "PROMOTED", "DEPRECATED"];
const LINEAGE = `query($id: ID!, $direction: Direction!, $depth: Int!, $search: String, $state: String) {
  lineage(id: $id, direction: $direction, depth: $depth, search: $search, state: $state, limit: ${MOST_NODES}) {
    truncated nodes { id kind label depth relation state } edges { source target type } browserLink { url }
  }
}`;
const STARTS = [["Patterns", "patterns", "id name derivedFrom { key text }"], ["Spec nodes", "specNodes", "id name namespace"], ["Dependencies", "dependencies", "id name"]];
const ID = /^(pat|impl|spec|dep)_[0-9a-f]+$/;

const outside = (url, text) => h("a.button", { href: url, target: "_blank", rel: "noopener" }, icon("outside"), text);

const isWeb = (url) => /^https?:\/\//.test(url);

/** Links into Neo4j Browser, where the server knows its address. */
async function browserLinks(id) {
  const { browserLinks: links } = await ask("query($id: ID) { browserLinks(id: $id) { title url } }", { id });
  return links.filter(({ url }) => isWeb(url));
}

export async function browserLink(id) {
  const [first] = await browserLinks(id);
  return first && outside(first.url, "Neo4j Browser");
}

const browserCard = (links) => links.length > 0 && card("In Neo4j Browser", ["Each opens a ready query. ", h("code", "wellworn browse"), " says where the password is."],
  h(".row", links.map(({ title, url }) => outside(url, title))));

async function starts(namespace, search) {
  if (ID.test(search)) return h(".row", action("lineage", `Show the lineage of ${search}`, to("lineage", search)));
  const lists = STARTS.map(async ([title, field, fields]) => {
    const query = `query($namespace: String!, $search: String, $after: String) {
      found: ${field}(namespace: $namespace, search: $search, first: 12, after: $after) { edges { node { ${fields} } } ${PAGE_INFO} }
    }`;
    const columns = [[title, (row) => [link("lineage", row.id, row.name), note(row.namespace ?? clipped(row.derivedFrom?.key ?? row.derivedFrom?.text ?? "", 70))]]];
    const none = [h("h3", title), note(search ? "None fits this search." : "None yet. They appear as runs are recorded.")];
    return h(".card", await pagedTable(columns, async (after) => (await ask(query, { namespace, search, after })).found, none));
  });
  return h(".columns.three", await Promise.all(lists));
}

async function chooser(situation) {
  const { namespace, parameters } = situation;
  const top = heading("Lineage", "Start from a pattern, a run, a spec node or a dependency");
  if (!namespace) return [top, orgChoice(situation)];
  const found = await filtered(({ search }) => starts(namespace, search), searchBox("Search by name, or paste an id", parameters.search));
  return [top, found, browserCard(await browserLinks())];
}

function picture(found, isFiltered, addressOf) {
  const { nodes, truncated, browserLink: { url } } = found;
  const size = nodes.length === MOST_NODES && truncated
    ? `The nearest ${count(MOST_NODES)} nodes. Search or filter to reach the others.`
    : `${plural(nodes.length, "node")}${truncated ? "; more lie further out" : ""}.`;
  const none = isFiltered
    ? empty("lineage", "No node fits", "Search looks in labels and ids. Try more steps, or clear a filter.")
    : empty("lineage", "Nothing lies this way", "Try both directions. Descendants appear when a run follows a seed, a draft or a replay.");
  return [
    nodes.length > 1 ? graph(found, addressOf) : none,
    h(".row.apart",
      h("div", legend([...Object.values(KINDS), { name: "Recalled, rejected or deprecated", tone: "red" }]), note(size, " Arrows point to where a node came from.")),
      isWeb(url) && outside(url, "This graph in Neo4j Browser")),
    isWeb(url) && nodes.length > BROWSER_NODES && note(`Browser draws ${BROWSER_NODES} nodes, unless you first run `, h("code", `:config initialNodeDisplay: ${MOST_NODES}`), " there."),
  ];
}

export async function lineage(situation) {
  const { id, parameters: { direction = "", depth = "", search, state } } = situation;
  if (!id) return chooser(situation);
  let start;
  async function load(filters) {
    const { lineage: found } = await ask(LINEAGE, { id, direction: direction || "BOTH", depth: Number(depth) || 3, ...filters });
    [start] = found.nodes;
    return picture(found, filters.search || filters.state, (other) => to("lineage", other, { direction, depth }));
  }
  const [controls, results] = await filtered(load, searchBox("Find a node by label or id", search), stateChoice("state", STATES, state));
  const { name, page } = KINDS[start.kind];
  const target = start.kind === "Dependency" ? { kind: "DEPENDENCY", target: start.label } : { target: id };
  return [
    heading(start.label, `The lineage of this ${name.toLowerCase()}, in all that this key sees`,
      page && action(page, `Open ${name.toLowerCase()}`, to(page, id)),
      !["SpecNode", "Origin"].includes(start.kind) && action("recall", "Recall…", to("recall", null, target))),
    h("section.card", h(".row.apart", segments("Direction", "direction", DIRECTIONS, direction), segments("Depth", "depth", DEPTHS, depth)), controls, results),
  ];
}
