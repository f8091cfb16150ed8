// Draws a lineage in columns: ancestors to the left, descendants to the right.

import { h, put, svg } from "./dom.js";
import { clipped, count, word } from "./format.js";
import { toneOf } from "./widgets.js";

const BOX = { width: 236, height: 58 };
const GAP = { x: 32, y: 10 };
const PADDING = 10;
const ROWS = 7;
const LINE_LETTERS = 30;
const UPSTREAM = ["ANCESTOR", "PREDECESSOR", "PATTERN"];
const RELATIONS = { PATTERN: "that it joined", INSTANCE: "that joined it", SUCCESSOR: "that supersedes it", PREDECESSOR: "that it supersedes" };

export const KINDS = {
  PatternTemplate: { name: "Pattern", tone: "green", page: "patterns" },
  Impl: { name: "Run", tone: "blue", page: "runs" },
  SpecNode: { name: "Spec node", tone: "amber" },
  Dependency: { name: "Dependency", tone: "violet" },
  Origin: { name: "Origin", tone: "grey" },
};

const columnOf = ({ relation, depth }) => (UPSTREAM.includes(relation) ? -depth : depth);

/** From the middle outward, each column in the order of its neighbours in the one before, and cut to its room. */
function arrange({ nodes, edges }, room) {
  const neighbours = new Map(nodes.map(({ id }) => [id, []]));
  for (const { source, target } of edges) {
    neighbours.get(source).push(target);
    neighbours.get(target).push(source);
  }
  const columns = new Map(nodes.map((node) => [node.id, columnOf(node)]));
  const leadsOn = (node) => neighbours.get(node.id).some((id) => Math.abs(columns.get(id)) > node.depth);
  const rows = new Map();
  const pull = ({ id }) => Math.min(1e9, ...neighbours.get(id).filter((other) => rows.has(other)).map((other) => rows.get(other)));
  const arranged = [...Map.groupBy(nodes, columnOf)].sort(([a], [b]) => Math.abs(a) - Math.abs(b)).map(([column, all]) => {
    const shown = all.toSorted((a, b) => leadsOn(b) - leadsOn(a)).slice(0, room.get(column) ?? ROWS).sort((a, b) => pull(a) - pull(b));
    shown.forEach(({ id }, row) => rows.set(id, row));
    return { column, shown, hidden: all.length - shown.length };
  });
  return arranged.sort((a, b) => a.column - b.column);
}

function edgePath(from, to) {
  const [y1, y2] = [from.y + BOX.height / 2, to.y + BOX.height / 2];
  if (from.x === to.x) return `M${from.x + BOX.width},${y1} c24,0 24,${y2 - y1} 2,${y2 - y1}`;
  const [x1, x2] = from.x > to.x ? [from.x, to.x + BOX.width + 2] : [from.x + BOX.width, to.x - 2];
  return `M${x1},${y1} C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
}

/** An edge that crosses other columns is faint until one of its ends is pointed at. */
function arrow(type, from, to) {
  const far = Math.abs(from.x - to.x) !== BOX.width + GAP.x;
  return svg(`path.link.${type}${far ? ".far" : ""}`, { d: edgePath(from, to), "marker-end": "url(#arrow)" }, svg("title", word(type)));
}

/** At most two lines, broken at a space where the rest then fits. */
function wrapped(text) {
  const letters = [...text];
  if (letters.length <= LINE_LETTERS) return [text];
  const space = letters.lastIndexOf(" ", LINE_LETTERS);
  const end = space > 0 && letters.length - space <= LINE_LETTERS + 1 ? space : LINE_LETTERS;
  return [letters.slice(0, end).join(""), clipped(letters.slice(end).join("").trim(), LINE_LETTERS)];
}

function box({ x, y }, title, remark) {
  const lines = wrapped(title);
  const top = 33 - 7 * lines.length;
  return svg("g", { transform: `translate(${x},${y})` },
    svg("rect.box", { ...BOX, rx: 9 }),
    svg("circle", { cx: 14, cy: BOX.height / 2, r: 4 }),
    lines.map((line, n) => svg("text", { x: 26, y: top + 14 * n }, line)),
    svg("text.kind", { x: 26, y: top + 14 * lines.length + 1 }, remark));
}

export function graph(lineage, addressOf) {
  const canvas = h(".canvas");
  const room = new Map();
  // A founder is also an instance of its pattern, which would draw an arrow each way.
  const founded = new Set(lineage.edges.filter(({ type }) => type === "DERIVED_FROM").map(({ source, target }) => target + source));
  const edges = lineage.edges.filter(({ source, target, type }) => !(type === "INSTANCE_OF" && founded.has(source + target)));

  function draw() {
    const columns = arrange(lineage, room);
    const tall = ({ shown, hidden }) => (shown.length + Math.sign(hidden)) * (BOX.height + GAP.y) - GAP.y;
    const height = Math.max(...columns.map(tall)) + 2 * PADDING;
    const place = (n, row) => ({ x: PADDING + n * (BOX.width + GAP.x), y: (height - tall(columns[n])) / 2 + row * (BOX.height + GAP.y) });
    const places = new Map(columns.flatMap(({ shown }, n) => shown.map(({ id }, row) => [id, place(n, row)])));
    const links = edges.filter(({ source, target }) => places.has(source) && places.has(target)).map((edge) =>
      [edge, arrow(edge.type, places.get(edge.source), places.get(edge.target))]);
    const light = (id) => () => links.forEach(([{ source, target }, path]) => path.classList.toggle("lit", id === source || id === target));

    function node({ id, kind, label, relation, state }) {
      const lighting = { onpointerenter: light(id), onfocus: light(id), onpointerleave: light(), onblur: light() };
      return svg(`a.node.${KINDS[kind].tone}${relation === "SELF" ? ".start" : ""}${toneOf(state) === "red" ? ".stopped" : ""}`, { href: addressOf(id), id: `node-${id}`, ...lighting },
        svg("title", label), box(places.get(id), label, [[KINDS[kind].name, RELATIONS[relation]].join(" ").trim(), state && svg("tspan.state", ` · ${word(state)}`)]));
    }

    function more({ column, shown, hidden }, n) {
      const onclick = () => {
        room.set(column, Infinity);
        draw();
        document.getElementById(`node-${shown.at(-1).id}`)?.focus();
      };
      return hidden > 0 && svg("g.node.grey", { role: "button", tabindex: 0, onclick, onkeydown: ({ key }) => ["Enter", " "].includes(key) && onclick() },
        box(place(n, shown.length), `${count(hidden)} more`, "Show them all"));
    }

    put(canvas, svg("svg", { width: columns.length * (BOX.width + GAP.x) - GAP.x + 2 * PADDING, height, role: "group", "aria-label": "Lineage graph" },
      svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0,0 L8,4 L0,8z" })),
      links.map(([, path]) => path),
      columns.map((column, n) => [column.shown.map(node), more(column, n)])));
  }

  draw();
  const centring = new ResizeObserver(() => {
    const [start, frame] = [canvas.querySelector(".start"), canvas].map((element) => element.getBoundingClientRect());
    canvas.scrollBy(start.x - frame.x - (frame.width - start.width) / 2, start.y - frame.y - (frame.height - start.height) / 2);
    centring.disconnect();
  });
  centring.observe(canvas);
  return canvas;
}
