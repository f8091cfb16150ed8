// The address is `#/page/id?parameters`, so each view can be bookmarked and the server needs no routes for it.

export function current() {
  const [, path = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  const [page, id] = path.split("/");
  return { page: page || "overview", id, parameters: Object.fromEntries(new URLSearchParams(query)) };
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
