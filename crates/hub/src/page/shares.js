// One line per site, heaviest first: its weight as a bar, and its mean and own interval on a common axis.

import { element } from "./dom.js";
import { percent } from "./figures.js";

// A site below this weight may have a huge interval. That runs off the axis, so that the others stay readable.
const LIGHT = 0.01;

export function sharesTable(row, level, figure) {
  const sites = row.shares.toSorted((a, b) => b.weight - a.weight);
  const fused = { site: "Fused", weight: 1, mean: row.prediction, lower: row.lower, upper: row.upper };
  const axis = axisOver([fused, ...sites]);
  const line = (share) => element("tr", { class: share === fused ? "fused" : "share" },
    element("th", { scope: "row" }, share.site),
    element("td", { class: "weight" }, bar(share.weight)),
    element("td", { class: "number" }, percent(share.weight)),
    element("td", { class: "range" }, range(share, fused, axis, figure)),
    element("td", { class: "number" }, figure(share.mean)));
  const headings = element("tr", {},
    element("th", {}, "Site"),
    element("th", { colspan: 2 }, "Weight"),
    element("th", { colspan: 2 }, `Mean and ${percent(level)} interval`));
  const ends = element("div", {}, element("span", {}, figure(axis.low)), element("span", {}, figure(axis.high)));
  return element("table", { id: "shares" },
    element("thead", {}, headings),
    element("tbody", {}, ...[fused, ...sites].map(line)),
    element("tfoot", {}, element("tr", {}, element("td", { colspan: 3 }), element("td", { class: "range" }, ends))));
}

function axisOver(shares) {
  const values = shares
    .flatMap((share) => (share.weight < LIGHT ? [share.mean] : [share.mean, share.lower, share.upper]))
    .filter((value) => value !== null);
  return { low: Math.min(...values), high: Math.max(...values) };
}

// In percent of the axis.
function place(value, { low, high }) {
  return high > low ? Math.min(100, Math.max(0, (100 * (value - low)) / (high - low))) : 50;
}

function span({ lower, upper }, axis) {
  return { from: place(lower ?? -Infinity, axis), to: place(upper ?? Infinity, axis) };
}

// `share` is from 0 to 1.
export function bar(share) {
  return element("svg", { "aria-hidden": true },
    element("rect", { class: "track", y: "30%", height: "40%", width: "100%", rx: 3 }),
    element("rect", { class: "bar", y: "30%", height: "40%", width: `${100 * share}%`, rx: 3 }));
}

function range(share, fused, axis, figure) {
  const own = span(share, axis);
  const band = span(fused, axis);
  const label = share.lower === null ? "unbounded" : `${figure(share.lower)} to ${figure(share.upper)}`;
  const opacity = 0.4 + 0.6 * Math.sqrt(share.weight);
  return element("svg", { role: "img", "aria-label": label },
    element("rect", { class: "band", x: `${band.from}%`, width: `${band.to - band.from}%`, height: "100%" }),
    element("line", { x1: `${own.from}%`, x2: `${own.to}%`, y1: "50%", y2: "50%", opacity }),
    element("circle", { cx: `${place(share.mean, axis)}%`, cy: "50%", r: 5, opacity }));
}

// Of a table whose lines have a name, a bar with its figure, and one more cell.
export function headings(name, measure, last) {
  return element("thead", {}, element("tr", {},
    element("th", {}, name), element("th", { colspan: 2 }, measure), element("th", { class: "number" }, last)));
}
