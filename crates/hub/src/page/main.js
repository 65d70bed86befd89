// Signs in, keeps the list of sites fresh, and sends the form's row to the hub.

import { columnField, element, problem, result, siteRow } from "./views.js";

const REFRESH_MILLISECONDS = 2000;
const byId = (id) => document.getElementById(id);

let token = sessionStorage.getItem("token");
// What the form was built from. It is rebuilt only for another schema, so that typing survives a refresh.
let shown = { target: null, columns: null };

// Paths are relative, for a hub below a prefix of a reverse proxy.
async function call(path, body) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  if (response.ok) return response.json();
  if (response.status === 401 || response.status === 403) setToken(null);
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `HTTP status ${response.status}`);
}

function setToken(value) {
  token = value;
  if (token) return sessionStorage.setItem("token", token);
  sessionStorage.removeItem("token");
  shown = { target: null, columns: null };
  for (const id of ["summary", "sites", "columns", "result"]) byId(id).replaceChildren();
  byId("result").hidden = true;
  showSignedIn(false);
}

function showSignedIn(signedIn) {
  byId("sign-in").hidden = signedIn;
  byId("sign-out").hidden = document.querySelector("main").hidden = !signedIn;
}

function showTrouble(text) {
  byId("trouble").textContent = text;
  byId("trouble").hidden = !text;
}

async function refresh() {
  if (!token) return;
  try {
    const status = await call("v1/status");
    if (token) showStatus(status);
    showTrouble("");
  } catch (error) {
    showTrouble(`The hub did not tell its status: ${error.message}`);
  }
}

function showStatus({ target, columns, rules, sites }) {
  const online = `${sites.filter((site) => site.online).length} of ${sites.length} sites online`;
  byId("summary").textContent = target === null ? "No site has served a model yet" : `Predicts ${target} · ${online}`;
  byId("sites").replaceChildren(...sites.map(siteRow));
  byId("query").hidden = target === null;
  if (JSON.stringify(shown) !== JSON.stringify({ target, columns })) {
    shown = { target, columns };
    byId("columns").replaceChildren(...columns.map(columnField));
    byId("rule").replaceChildren(...rules.map((rule) => element("option", {}, rule)));
  }
  showSignedIn(true);
}

async function predict() {
  const inputs = byId("columns").querySelectorAll("input");
  const row = Object.fromEntries(shown.columns.map((column, position) => [column.name, inputs[position].value]));
  const parameters = { rule: byId("rule").value, level: Number(byId("level").value), explain: true };
  byId("predict").disabled = true;
  const view = await call("v1/predict", { rows: [row], parameters }).then(
    (response) => result(response, shown.target, parameters.level),
    (error) => [problem(error.message)],
  );
  byId("predict").disabled = false;
  if (!token) return showTrouble("The token is no longer valid.");
  byId("result").replaceChildren(...view);
  byId("result").hidden = false;
  await refresh();
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit("query", predict);
onSubmit("sign-in", () => {
  setToken(byId("token").value.trim());
  byId("token").value = "";
  refresh();
});
byId("sign-out").addEventListener("click", () => setToken(null));

(async function keepFresh() {
  if (!document.hidden) await refresh();
  setTimeout(keepFresh, REFRESH_MILLISECONDS);
})();
