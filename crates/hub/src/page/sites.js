// The table of sites. A refresh changes only the cells that differ.

import { byId, element, noteItems, setText } from "./dom.js";
import { count, percent } from "./figures.js";

const NO_VALUE = "–";
const milliseconds = (seconds) => (seconds === null ? NO_VALUE : `${(1000 * seconds).toFixed(1)} ms`);

// Each column after the name and the status: its heading, and a site's text in it.
const DETAILS = [
  ["Model", (site) => site.model?.slice(0, 12) ?? NO_VALUE],
  ["Shares", (site) => (site.epsilon === null ? site.protection ?? NO_VALUE : `ε = ${site.epsilon}`)],
  ["Training rows", (site) => (site.rows === null ? NO_VALUE : count(site.rows))],
  ["Median reply", (site) => milliseconds(site.latency_seconds)],
  ["Answered", (site) => count(site.jobs.answered)],
  ["Abstained", (site) => count(site.jobs.abstained)],
  ["Late", (site) => count(site.jobs.late)],
  ["Malformed", (site) => count(site.jobs.malformed)],
  ["Lost", (site) => count(site.jobs.lost)],
  ["Weight cap", (site) => (site.weight_cap < 1 ? percent(site.weight_cap) : "none")],
];

byId("site-headings").append(...DETAILS.map(([heading]) => element("th", { class: "number" }, heading)));

export function showSites(sites) {
  const table = byId("sites");
  const shownNames = Array.from(table.rows, (row) => row.cells[0].textContent);
  if (JSON.stringify(shownNames) !== JSON.stringify(sites.map((site) => site.name))) {
    table.replaceChildren(...sites.map(emptyRow));
  }
  sites.forEach((site, position) => fillRow(table.rows[position], site));
  const exact = sites.filter((site) => site.protection === "exact").map((site) => `"${site.name}"`);
  const unprotected = `these sites share exact answers, which may give their rows away: ${exact.join(", ")}`;
  showDoubts([...sites.flatMap((site) => site.doubts), ...(exact.length > 0 ? [unprotected] : [])]);
}

export function showSitesAsUnknown() {
  for (const row of byId("sites").rows) showState(row, "unknown");
}

function emptyRow(site) {
  return element("tr", {},
    element("th", { scope: "row" }, site.name),
    element("td", {}),
    ...DETAILS.map(([heading]) => element("td", { class: "number", "data-heading": heading })));
}

function fillRow(row, site) {
  showState(row, site.online ? "online" : "offline");
  DETAILS.forEach(([, text], position) => setText(row.cells[2 + position], text(site)));
}

function showState(row, state) {
  row.cells[1].className = `state ${state}`;
  setText(row.cells[1], state);
}

function showDoubts(doubts) {
  const items = noteItems(doubts);
  if (byId("doubts").textContent !== items.map((item) => item.textContent).join("")) {
    byId("doubts").replaceChildren(...items);
  }
}
