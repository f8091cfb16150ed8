// The address is `#/page/id?parameters`, so each view can be bookmarked and the server needs no routes for it.

function decoded(text) {
  try {
    return text && decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function current() {
  const [, path = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  const [page, id] = path.split("/");
  return { page: page || "overview", id: decoded(id), parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of a page, in the namespace that is chosen now. */
export function to(page, id, parameters = {}) {
  const given = Object.entries({ ns: current().parameters.ns, ...parameters }).filter(([, value]) => value);
  const query = given.length ? `?${new URLSearchParams(given)}` : "";
  return `#/${page}${id ? `/${encodeURIComponent(id)}` : ""}${query}`;
}

/** This page, with some parameters changed. */
export function here(changes) {
  const { page, id, parameters } = current();
  return to(page, id, { ...parameters, ...changes });
}

export function go(address) {
  if (address === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}

const views = new Map();

/** What Back restores for this history entry: the scroll position, and how far each list was opened. */
export function viewState() {
  if (!history.state) history.replaceState(`${performance.timeOrigin} ${views.size}`, "");
  if (!views.has(history.state)) views.set(history.state, { scroll: 0, lists: new Map() });
  return views.get(history.state);
}
