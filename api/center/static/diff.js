// A run's files beside the scaffold that the project's other runs give for its work.

import { ask } from "./api.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { card, link, note } from "./widgets.js";

function fileDiff({ path, lines, truncated }) {
  const written = lines.filter(([, right]) => right?.trim());
  const given = written.filter(([left, right]) => left === right);
  const cell = (tag, line, other) => h("td", line != null && (line === other ? line : h(tag, line)));
  return h(".stack.tight",
    h(".row.apart", h("h3.mono", path), note(`The scaffold had ${count(given.length)} of its ${plural(written.length, "line")}`, truncated && ", in the part compared")),
    h(".diff", { tabindex: 0 }, h("table",
      h("thead", h("tr", h("th", "Scaffold"), h("th", "Recorded file"))),
      h("tbody", lines.map(([left, right]) => h("tr", cell("del", left, right), cell("ins", right, left)))))),
    truncated && note("The rest is too long to compare."));
}

export async function diffCard({ id, key, standing }) {
  const { scaffoldDiff } = await ask("query($id: ID!) { scaffoldDiff(implId: $id) { path lines truncated } }", { id });
  const about = ["What the project's other accepted runs give for ", link("runs", id, key ?? "this run"), `, beside its ${standing.toLowerCase()} code`];
  return card("Scaffold", about, scaffoldDiff.length
    ? scaffoldDiff.map(fileDiff)
    : note("There is none: it needs another accepted run with files, of this node type and in this project and environment."));
}
