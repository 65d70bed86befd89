// The result for one row of a hub that predicts a time to an event: the risk by each horizon, and each site's part.

import { element, isolated } from "./dom.js";
import { percent, probability } from "./figures.js";
import { bar, headings } from "./shares.js";

const time = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 }).format;
const roughTime = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

// As the columns name them, ascending.
const horizonsOf = (row) => Object.keys(row).filter((name) => name.startsWith("risk:")).map((name) => name.slice(5));
const withUnit = (figure, unit) => (unit ? `${figure} ${unit}` : figure);

export function riskHeadline(row, unit) {
  const [first] = horizonsOf(row);
  const risk = row[`risk:${first}`];
  const by = withUnit(time(first), unit);
  const median = row.median === null ? "not reached" : withUnit(roughTime(row.median), unit);
  return element("p", { class: "headline" },
    ...(risk === null ? [] : [element("strong", { id: "prediction" }, probability(risk))]),
    element("span", {}, risk === null ? "No site has followed its rows for " : "risk by ", isolated(by)),
    element("span", { id: "median", class: "quiet" }, "Median time: ", isolated(median)));
}

export function riskTables(row, level, unit) {
  return [horizonsTable(row, level, unit), sitesTable(row, unit)];
}

function horizonsTable(row, level, unit) {
  const line = (horizon) => {
    const [risk, lower, upper] = ["risk", "lower", "upper"].map((name) => row[`${name}:${horizon}`]);
    const cells = risk === null
      ? [element("td", { class: "quiet wrapping", colspan: 3 }, "unknown, since it is past the sites' follow-up")]
      : [element("td", { class: "weight" }, bar(risk)),
        element("td", { class: "number" }, probability(risk)),
        element("td", { class: "number" }, `${probability(lower)} to ${probability(upper)}`)];
    return element("tr", {}, element("th", { scope: "row" }, withUnit(time(horizon), unit)), ...cells);
  };
  return element("table", { id: "risks", class: "bars" },
    headings("Horizon", "Risk of the event", `${percent(level)} interval`),
    element("tbody", {}, ...horizonsOf(row).map(line)));
}

function sitesTable(row, unit) {
  const own = (share, horizon) => {
    const risk = share[`mean:${horizon}`];
    const told = risk === null ? "unknown" : probability(risk);
    return element("div", {}, isolated(withUnit(time(horizon), unit)), `: ${told}`);
  };
  const line = (share) => element("tr", {},
    element("th", { scope: "row" }, share.site),
    element("td", { class: "weight" }, bar(share.weight)),
    element("td", { class: "number" }, percent(share.weight)),
    element("td", { class: "number own" }, ...horizonsOf(row).map((horizon) => own(share, horizon))));
  return element("table", { id: "risk-shares", class: "bars" },
    element("caption", { class: "quiet" }, "A site tells no risk past its own follow-up."),
    headings("Site", "Weight", "Its own risks"),
    element("tbody", {}, ...row.shares.toSorted((a, b) => b.weight - a.weight).map(line)));
}
