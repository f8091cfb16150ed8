// Builds elements. A string only ever becomes a text node, so stored text cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replaces an element's children. Nested lists are flattened; false and null are left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

const builder = (create) => (selector, ...rest) => {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  if (classes.length) element.classList.add(...classes);
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
};

/** `h("a.button", { href }, "Open")`. The attributes are optional. */
export const h = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

const ICONS = {
  overview: "M4 19V5M4 19h16M8 15l4-5 3 2 5-6",
  types: "M12 3l9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5",
  patterns: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  runs: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  lineage: "M3 10h5v4H3zM16 4h5v4h-5zM16 16h5v4h-5zM8 12h4M16 6h-4v12h4",
  recall: "M9 14 4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  playground: "M7 4.5v15L19 12z",
  code: "m8 7-5 5 5 5M16 7l5 5-5 5",
  theme: "M12 3a9 9 0 1 0 9 9 7 7 0 0 1-9-9z",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  outside: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  wheel: "M12 3a9 9 0 1 1-9 9M12 7.5a4.5 4.5 0 1 1-4.5 4.5M12 12h.01",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
