// The form that holds one row of the hub's columns.

import { byId, element, isolated, sentence, setText } from "./dom.js";

const PLACEHOLDERS = { number: "number", date: "date, such as 2024-03-31" };

const PLAIN_NUMBER = /^[+\-−]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const PLAIN_TIME = /^(\d+\.?\d*|\.\d+)$/;
const YES_OR_NO = /^(yes|no|true|false)$/i;
// Some write a thousand so.
const LIKE_THOUSANDS = /^[+\-−]?[1-9]\d{0,2}\.\d{3}$/;

const inputs = () => Array.from(byId("columns").querySelectorAll("input, select"));
const cellsOf = (selector) => inputs()
  .filter((input) => input.matches(selector) && input.value.trim() !== "")
  .map((input) => ({ column: input.dataset.column, cell: input.value.trim() }));

// Keeps what was typed into the columns that stay.
export function buildForm(columns, rules) {
  const typed = new Map(Object.entries(readRow()));
  const fields = columns.map((column, position) => field(column, `column-${position}`, typed.get(column.name) ?? ""));
  byId("columns").replaceChildren(...fields);
  const chosen = byId("rule").value;
  byId("rule").replaceChildren(...rules.map((rule) => new Option(rule, rule, false, rule === chosen)));
}

export function clearForm() {
  byId("query").reset();
  buildForm([], []);
}

export function readRow() {
  return Object.fromEntries(inputs().map((input) => [input.dataset.column, input.value]));
}

export function readParameters() {
  const horizons = typedHorizons().map(Number);
  const parameters = { rule: byId("rule").value, level: Number(byId("level").value), explain: true };
  return horizons.length > 0 ? { ...parameters, horizons } : parameters;
}

// Only a hub that predicts a time to an event has the field.
export function showHorizons({ task, horizons, target_column: target }) {
  byId("horizons-field").hidden = task !== "survival";
  byId("horizons").placeholder = horizons.join(", ");
  setText(byId("horizons-label"), target?.unit ? `Horizons (${target.unit})` : "Horizons");
}

// A comma parts two horizons only before a space, so that 2,5 is never taken for two.
function typedHorizons() {
  const typed = byId("horizons-field").hidden ? "" : byId("horizons").value;
  return typed.split(/,?\s+|,$|;/).filter((text) => text !== "");
}

// The first cell that the hub would take for a number only by guessing, such as F for false or 55% for 0.55.
export function findGuess() {
  const horizon = typedHorizons().find((text) => !PLAIN_TIME.test(text));
  if (horizon) return { message: `"${horizon}" is no horizon: write times as in 0.5, 2, 10` };
  const guess = cellsOf("[data-kind=number]:not([data-type])")
    .find(({ cell }) => !PLAIN_NUMBER.test(cell) && !YES_OR_NO.test(cell));
  const advice = "write a plain number, yes or no, or leave the field empty";
  return guess && { ...guess, message: `"${guess.cell}" in column "${guess.column}" is no number: ${advice}` };
}

export function readingNotes() {
  const note = ({ column, cell }) =>
    `${cell} in "${column}" was read as a fraction near ${Math.round(cell.replace("−", "-"))}, and not as ${cell.replace(".", "")}`;
  return cellsOf("[data-kind=number]").filter(({ cell }) => LIKE_THOUSANDS.test(cell)).map(note);
}

export function markField(column, complaint) {
  const input = inputs().find((input) => input.dataset.column === column);
  input.parentElement.lastElementChild.append(element("p", { id: "complaint", class: "trouble" }, sentence(complaint)));
  input.setAttribute("aria-invalid", true);
  input.setAttribute("aria-describedby", "complaint");
  input.focus();
}

export function unmarkFields() {
  byId("complaint")?.remove();
  for (const input of inputs()) {
    input.removeAttribute("aria-invalid");
    input.setAttribute("aria-describedby", `${input.id}-hint`);
  }
}

function field(column, id, value) {
  const { name, kind, type, title, description, unit, range, required, choices = [] } = column;
  const input = choices.length > 0 ? menu(choices, required) : box(kind);
  Object.assign(input, { id, value });
  Object.assign(input.dataset, { column: name, kind }, type && { type });
  input.setAttribute("aria-describedby", `${id}-hint`);
  const label = element("label", { for: id, title: description ?? name }, isolated(title ?? name));
  if (unit) label.append(" ", element("strong", {}, "(", isolated(unit), ")"));
  const hint = [range, required && "required"].filter(Boolean).join(", ");
  const below = element("div", {}, element("p", { id: `${id}-hint`, class: "quiet hint" }, hint));
  return element("div", {}, label, input, below);
}

function menu(choices, required) {
  const options = choices.map(({ value, label }) => new Option(label ?? value, value));
  return element("select", {}, new Option(required ? "choose" : "not known", ""), ...options);
}

// Never of type "number": a browser drops the comma of 8,5 from that without a word.
const box = (kind) => element("input", { type: "text", placeholder: PLACEHOLDERS[kind] ?? "text", autocomplete: "off" });
