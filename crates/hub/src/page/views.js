// From the hub's JSON to elements. Every string becomes a text node, never markup.

const SVG_TAGS = new Set(["svg", "line", "rect", "circle"]);
const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 5 }).format;
const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }).format;

export function element(tag, attributes, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const problem = (text) => element("p", { class: "trouble" }, text);
const numberCell = (text) => element("td", { class: "number" }, text);

export function siteRow(site) {
  const state = site.online ? "online" : "offline";
  const latency = site.latency_seconds === null ? "" : `${(1000 * site.latency_seconds).toFixed(1)} ms`;
  const jobs = ["answered", "abstained", "late", "malformed", "lost"].map((fate) => site.jobs[fate]);
  return element("tr", {},
    element("th", { scope: "row" }, site.name),
    element("td", { class: state }, state),
    element("td", {}, element("code", {}, site.model?.slice(0, 12) ?? "")),
    numberCell(site.rows?.toLocaleString("en") ?? ""),
    numberCell(latency),
    ...jobs.map((count) => numberCell(count.toLocaleString("en"))),
    numberCell(site.weight_cap < 1 ? percent(site.weight_cap) : "none"),
  );
}

export function columnField({ name, kind }) {
  // Never type "number": a browser drops the comma of 8,5 from it without a word.
  const placeholder = { number: "number", date: "2024-03-31 or 2024-03-31T14:00" }[kind] ?? "text";
  const input = element("input", { type: "text", placeholder, autocomplete: "off" });
  return element("label", {}, element("span", {}, name), input);
}

export function result({ predictions: [row], absent }, target, level) {
  const notes = absent.map(({ site, reason }) => `${site} was left out: ${reason}.`);
  if (row.prediction !== null && !row.familiar) notes.unshift("No site says that it knows rows like this one.");
  notes.unshift(...row.far_out.map((column) => `${column} is far outside every site's range. Is its unit right?`));
  const list = element("ul", { class: "notes" }, ...notes.map((note) => element("li", {}, note)));
  if (row.prediction === null) return [element("h2", {}, "No site answered"), list];

  const interval = row.lower === null
    ? `The sites hold too few rows to bound a ${percent(level)} interval`
    : `${percent(level)} interval: ${figure(row.lower)} to ${figure(row.upper)}`;
  return [
    element("h2", {}, target),
    element("p", {},
      element("strong", { id: "prediction" }, figure(row.prediction)),
      element("span", { id: "interval", class: "quiet" }, interval)),
    list,
    element("div", { class: "scroll" }, shares(row, level)),
  ];
}

// One line per site, heaviest first: its weight as a bar, and its mean and own interval on a common axis.
function shares(row, level) {
  const sites = row.shares.toSorted((a, b) => b.weight - a.weight);
  const fused = { site: "Fused", weight: 1, mean: row.prediction, lower: row.lower, upper: row.upper };
  const axis = axisOver([fused, ...sites]);
  const line = (share) => element("tr", { class: share === fused ? "fused" : "share" },
    element("th", { scope: "row" }, share.site),
    element("td", { class: "weight" }, weightBar(share.weight)),
    numberCell(percent(share.weight)),
    element("td", { class: "range" }, range(share, fused, axis)),
    numberCell(figure(share.mean)),
  );
  const heading = (text, attributes = {}) => element("th", attributes, text);
  const ends = element("div", {}, ...[axis.low, axis.high].map((end) => element("span", {}, figure(end))));
  return element("table", { id: "shares" },
    element("thead", {}, element("tr", {},
      heading("Site"), heading("Weight", { colspan: 2 }),
      heading(`Mean and ${percent(level)} interval`, { colspan: 2 }))),
    element("tbody", {}, ...[fused, ...sites].map(line)),
    element("tfoot", {}, element("tr", {}, element("td", { colspan: 3 }), element("td", { class: "range" }, ends))),
  );
}

// A site with next to no weight may have a huge interval. That runs off the axis, so that the others stay readable.
function axisOver(shares) {
  const values = shares
    .flatMap((share) => (share.weight < 0.01 ? [share.mean] : [share.mean, share.lower, share.upper]))
    .filter((value) => value !== null);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const place = (value) => (high > low ? Math.min(100, Math.max(0, (100 * (value - low)) / (high - low))) : 50);
  return { low, high, place };
}

function weightBar(weight) {
  return element("svg", { "aria-hidden": true },
    element("rect", { class: "track", y: "30%", height: "40%", width: "100%", rx: 3 }),
    element("rect", { class: "bar", y: "30%", height: "40%", width: `${100 * weight}%`, rx: 3 }));
}

function range(share, fused, { place }) {
  const ends = ({ lower, upper }) => [place(lower ?? -Infinity), place(upper ?? Infinity)];
  const [[from, to], [left, right]] = [ends(share), ends(fused)];
  const label = share.lower === null ? "unbounded" : `${figure(share.lower)} to ${figure(share.upper)}`;
  const opacity = 0.4 + 0.6 * Math.sqrt(share.weight);
  return element("svg", { role: "img", "aria-label": label },
    element("rect", { class: "band", x: `${left}%`, width: `${right - left}%`, height: "100%" }),
    element("line", { x1: `${from}%`, x2: `${to}%`, y1: "50%", y2: "50%", opacity }),
    element("circle", { cx: `${place(share.mean)}%`, cy: "50%", r: 5, opacity }));
}
