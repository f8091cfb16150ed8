// Line and stacked-bar charts in SVG. Each is drawn to its width, and read point by point with a pointer or the arrow keys.

import { h, put, svg } from "./dom.js";

const MARGIN = { left: 40, right: 6, top: 8, bottom: 24 };
const LABEL = { width: 96, letters: 14 };
const STEPS = 4;

/** The names of pipeline runs tend to differ at the end. */
const tail = (label) => (label.length > LABEL.letters ? `…${label.slice(1 - LABEL.letters)}` : label);

/** The top of an axis whose steps are round numbers. */
function roundTop(highest) {
  const power = 10 ** Math.floor(Math.log10(highest / STEPS));
  return STEPS * power * [1, 2, 2.5, 5, 10].find((factor) => STEPS * power * factor >= highest);
}

function axes({ points, format }, { x, y, width, height, top }) {
  const levels = Array.from({ length: STEPS + 1 }, (_, step) => (top * step) / STEPS);
  const every = Math.ceil(points.length / Math.max(1, Math.floor((width - MARGIN.left) / LABEL.width)));
  return [
    levels.map((level) => [
      svg("line.grid", { x1: MARGIN.left, x2: width - MARGIN.right, y1: y(level), y2: y(level) }),
      svg("text", { x: MARGIN.left - 8, y: y(level) + 4, "text-anchor": "end" }, format(level)),
    ]),
    points.map((point, n) => n % every === Math.floor((every - 1) / 2) &&
      svg("text", { x: x(n), y: height - 5, "text-anchor": "middle" }, tail(point.label))),
  ];
}

function lines({ points, series }, { x, y }) {
  return series.map(({ of, tone }, rank) => {
    const places = points.flatMap((point, n) => (of(point) == null ? [] : [[x(n), y(of(point))]]));
    return places.length > 0 && svg(`g.${tone}`,
      rank === 0 && svg("polygon.area", { points: [[places[0][0], y(0)], ...places, [places.at(-1)[0], y(0)]].join(" ") }),
      svg("polyline.curve", { points: places.join(" ") }),
      places.slice(places.length > 16 ? -1 : 0).map(([cx, cy]) => svg("circle.dot", { cx, cy, r: 3 })));
  }).reverse();
}

function bars({ points, series }, { x, y, band }) {
  const width = Math.min(band * 0.74, 40);
  return points.map((point, n) => {
    let below = 0;
    return series.map(({ of, tone }) => {
      const [from, to] = [y(below), y((below += of(point)))];
      return from > to && svg(`rect.bar.${tone}`, { x: x(n) - width / 2, y: to, width, height: Math.max(1, from - to - 1), rx: 1.5 });
    });
  });
}

/** `points` have a `label`; each of `series` is { name, tone, of(point) }. Without `top`, the axis fits the values. */
function chart(marks, options) {
  const { title, points, series, format } = options;
  const top = options.top ?? roundTop(Math.max(options.least ?? 1, ...series.flatMap(({ of }) => points.map(of))));
  const [picture, cursor] = [svg("svg", { "aria-hidden": "true" }), svg("line.cursor")];
  const tip = h(".tip", { hidden: true, role: "status" });
  let scale, shown;

  function draw() {
    const [width, height] = [holder.clientWidth, holder.clientHeight];
    if (!width) return;
    const band = (width - MARGIN.left - MARGIN.right) / points.length;
    const y = (value) => MARGIN.top + (1 - value / top) * (height - MARGIN.top - MARGIN.bottom);
    scale = { width, height, band, top, y, x: (n) => MARGIN.left + band * (n + 0.5) };
    Object.assign(picture.style, { width: `${width}px`, height: `${height}px` });
    put(picture, axes(options, scale), marks(options, scale));
  }

  function show(n) {
    shown = Math.max(0, Math.min(points.length - 1, n));
    const [point, x] = [points[shown], scale.x(shown)];
    for (const [name, value] of Object.entries({ x1: x, x2: x, y1: scale.y(0), y2: scale.y(top) })) cursor.setAttribute(name, value);
    picture.append(cursor);
    tip.hidden = false;
    put(tip, h("strong", point.label), series.map(({ name, tone, of }) => h(`.key.${tone}`, `${name}: ${format(of(point))}`)), h(".soft", point.remark));
    tip.style.left = `${Math.max(0, x > scale.width / 2 ? x - tip.offsetWidth - 10 : x + 10)}px`;
  }

  function hide() {
    tip.hidden = true;
    cursor.remove();
  }

  const holder = h(".chart", {
    tabindex: 0,
    role: "group",
    "aria-label": `${title}. The arrow keys read each point.`,
    onpointermove: ({ clientX }) => show(Math.floor((clientX - holder.getBoundingClientRect().left - MARGIN.left) / scale.band)),
    onkeydown: ({ key }) => key.match(/^Arrow(Left|Right)$/) && show(shown + (key === "ArrowLeft" ? -1 : 1)),
    onfocus: () => show(shown ?? points.length),
    onpointerleave: hide,
    onblur: hide,
  }, picture, tip);
  new ResizeObserver(draw).observe(holder);
  return [holder, legend(series)];
}

export const legend = (series) => h("ul.legend", series.map(({ name, tone }) => h(`li.key.${tone}`, name)));
export const lineChart = (options) => chart(lines, options);
export const barChart = (options) => chart(bars, options);
