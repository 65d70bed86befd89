// From the hub's response for one row to the elements that show it.

import { classHeadline, classTables } from "./classes.js";
import { element, noteItems } from "./dom.js";
import { figuresFor, percent } from "./figures.js";
import { riskHeadline, riskTables } from "./risks.js";
import { sharesTable } from "./shares.js";

export function resultView(response, { target, task, level, outputColumns, readings }) {
  const [row] = response.predictions;
  const notes = element("ul", { class: "notes" }, ...noteItems([...readings, ...cautions(row, response)]));
  if (!isAnswered(row, response)) return [outcome("No site answered", notes)];
  const exact = exactValues(row, task, outputColumns);
  const heading = target.title ?? target.name;
  if ("median" in row) {
    return [outcome(heading, riskHeadline(row, target.unit), notes), ...riskTables(row, level, target.unit), exact];
  }
  if ("set" in row) {
    const labelOf = (name) => target.choices.find(({ value }) => value === name)?.label ?? name;
    return [outcome(heading, classHeadline(row, labelOf), notes), ...classTables(row, level, labelOf), exact];
  }

  const figure = figuresFor(row);
  const interval = row.lower === null
    ? `The sites hold too few rows to bound a ${percent(level)} interval`
    : `${percent(level)} interval: ${figure(row.lower)} to ${figure(row.upper)}`;
  const headline = element("p", { class: "headline" },
    element("strong", { id: "prediction" }, figure(row.prediction)),
    ...(target.unit ? [element("span", { id: "unit" }, target.unit)] : []),
    element("span", { id: "interval", class: "quiet" }, interval));
  return [outcome(heading, headline, notes), sharesTable(row, level, figure), exact];
}

const isAnswered = (row, { answered }) => answered.length > 0 && row.prediction !== null &&
  row.shares.some((share) => share.weight > 0);

const outcome = (heading, ...parts) => element("div", { id: "outcome" }, element("h2", {}, heading), ...parts);

function cautions(row, response) {
  const { absent, warnings = [], familiar_withheld: isFamiliarWithheld } = response;
  const isUnknown = isAnswered(row, response) && !row.familiar && !isFamiliarWithheld;
  const ranges = isFamiliarWithheld
    ? "the range of the sites that tell theirs"
    : "every site's range. Is its unit right?";
  const claims = "set" in row ? "probabilities nor set" : "prediction nor interval";
  return [
    ...warnings,
    ...row.far_out.map((column) => `the value of "${column}" is far outside ${ranges}`),
    ...(row.unseen ?? []).map((column) =>
      `of the sites that answered and tell their levels, none knows this level of "${column}". Is it spelled right?`),
    ...(isUnknown ? [`no site vouches for this row, so trust neither ${claims}`] : []),
    ...absent.map(({ site, reason }) => `site "${site}" was left out: ${reason}`),
  ];
}

// The output's columns, as the hub describes them.
function exactValues(row, task, outputColumns) {
  const columns = Object.entries(row).filter(([name, value]) => name !== "error" && !Array.isArray(value));
  const meaningOf = (name) => {
    const { description } = outputColumns.properties[name] ?? outputColumns.additionalProperties;
    const [general, ...others] = description.split("\n\n");
    // A column such as risk:365 is described as `risk:HORIZON`.
    const family = [general, ...others].find((meaning) => meaning.startsWith(`\`${name.split(":")[0]}:`));
    if (family) return family.slice(family.indexOf(" ") + 1);
    const prefix = `For ${task}: `;
    return others.find((meaning) => meaning.startsWith(prefix))?.slice(prefix.length) ?? general;
  };
  const entries = columns.flatMap(([name, value], position) => {
    const [next] = columns[position + 1] ?? [];
    const term = element("dt", {}, element("code", {}, `${name}: ${value}`));
    // The columns of the classes or the horizons share one meaning, which follows the last of them.
    const isShared = next !== undefined && meaningOf(next) === meaningOf(name);
    return isShared ? [term] : [term, element("dd", { class: "quiet" }, meaningOf(name))];
  });
  return element("details", {}, element("summary", {}, "Exact values"), element("dl", {}, ...entries));
}
