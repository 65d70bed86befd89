// The result for one row of a hub that predicts classes: each class's probability, and each site's part.

import { element, isolated } from "./dom.js";
import { percent, probability } from "./figures.js";
import { bar, headings } from "./shares.js";

// Past this many, only the classes of the set get a line. The exact values have them all.
const MOST_LINES = 8;

// Of the columns named `PREFIX:CLASS`, the likeliest first. A class that a site lacks is left out.
function classesOf(object, prefix) {
  return Object.entries(object)
    .filter(([column, value]) => column.startsWith(`${prefix}:`) && value !== null)
    .map(([column, value]) => ({ name: column.slice(prefix.length + 1), value }))
    .toSorted((a, b) => b.value - a.value);
}

export function classHeadline(row, labelOf) {
  return element("p", { class: "headline" },
    element("strong", { id: "prediction" }, labelOf(row.prediction)),
    element("span", { class: "quiet" }, `${probability(row[`probability:${row.prediction}`])} likely`));
}

export function classTables(row, level, labelOf) {
  return [probabilitiesTable(row, level, labelOf), sitesTable(row, labelOf)];
}

function probabilitiesTable(row, level, labelOf) {
  const set = row.set.split("|");
  const classes = classesOf(row, "probability");
  const shown = classes.filter(({ name }, rank) => rank < MOST_LINES || set.includes(name));
  const line = ({ name, value }) => element("tr", { class: set.includes(name) ? "in-set" : "" },
    element("th", { scope: "row" }, labelOf(name)),
    element("td", { class: "weight" }, bar(value)),
    element("td", { class: "number" }, probability(value)),
    element("td", { class: "number" }, set.includes(name) ? "yes" : "no"));
  const rest = classes.length - shown.length;
  return element("table", { id: "classes", class: "bars" },
    element("caption", { class: "quiet" },
      `The set should hold the true class in ${percent(level)} of all rows.`,
      rest > 0 ? ` The exact values have the less likely classes too (${rest} more).` : ""),
    headings("Class", "Probability", "In the set"),
    element("tbody", {}, ...shown.map(line)));
}

function sitesTable(row, labelOf) {
  const line = (share) => {
    const [likeliest] = classesOf(share, "mean");
    const lacks = share[`mean:${row.prediction}`] === null ? `; it lacks ${labelOf(row.prediction)}` : "";
    return element("tr", {},
      element("th", { scope: "row" }, share.site),
      element("td", { class: "weight" }, bar(share.weight)),
      element("td", { class: "number" }, percent(share.weight)),
      element("td", { class: "number own" },
        isolated(labelOf(likeliest.name)), `, ${probability(likeliest.value)}${lacks}`));
  };
  return element("table", { id: "class-shares", class: "bars" },
    headings("Site", "Weight", "Its likeliest class"),
    element("tbody", {}, ...row.shares.toSorted((a, b) => b.weight - a.weight).map(line)));
}
