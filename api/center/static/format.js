// Figures, dates and names as people read them.

const NONE = "–";

export const count = (n) => (n == null ? NONE : n.toLocaleString("en", { maximumFractionDigits: 3 }));
export const decimal = (n) => (n == null ? NONE : n.toFixed(2));
export const compact = (n) => n.toLocaleString("en", { notation: "compact" });
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const word = (name) => sentence(name.toLowerCase().replaceAll("_", " "));
export const json = (value) => JSON.stringify(value, null, 2);
export const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

export const money = (n) =>
  (n == null ? NONE : n.toLocaleString("en", n > 0 && n < 0.1 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 }));

/** Never rounds to none or all: 0.9996 is ">99.9%". */
export function percent(share) {
  if (share == null) return NONE;
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits: share < 0.1 || share > 0.99 ? 1 : 0 });
}

export const time = (at) => new Date(at).toLocaleTimeString("en");
export const day = (date) => new Date(date).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
export const moment = (at) => new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function ago(at) {
  const seconds = (Date.now() - new Date(at)) / 1000;
  const unit = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => seconds >= size);
  return unit ? `${plural(Math.floor(seconds / unit[1]), unit[0])} ago` : "just now";
}
