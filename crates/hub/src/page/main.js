// Signs in and out, keeps the status fresh, and sends the form's row to the hub.

import { byId, element, sentence, setText } from "./dom.js";
import { buildForm, clearForm, markField, readParameters, readRow, unmarkFields } from "./form.js";
import { resultView } from "./result.js";
import { Session, cleanToken } from "./session.js";
import { showSites, showSitesAsUnknown } from "./sites.js";

const REFRESH_MILLISECONDS = 2000;

// All that belongs to the visitor who is signed in or signing in, or null. Signing out drops it whole.
//   session: their calls to the hub
//   status, outputColumns: what the hub last told
//   query: stands for the latest query, until its result is withdrawn
//   isHubLost: whether the last refresh failed
let visit = null;

async function signIn(pasted) {
  signOut();
  const token = cleanToken(pasted);
  if (token === null) return showTrouble("that is no token, which has only ASCII characters and no spaces");
  const session = new Session(token);
  visit = { session };
  try {
    const [status, outputColumns] = await Promise.all([session.status(), session.outputColumns()]);
    if (session.hasEnded) return;
    sessionStorage.setItem("token", token);
    visit.outputColumns = outputColumns;
    showStatus(status);
    showSignedIn(true);
    keepFresh(session);
  } catch (error) {
    if (!session.hasEnded) signOut(`you are not signed in: ${error.message}`);
  }
}

function signOut(reason = "") {
  withdrawResult();
  visit?.session.end();
  visit = null;
  sessionStorage.removeItem("token");
  byId("sign-in").reset();
  clearForm();
  showSites([]);
  setText(byId("summary"), "");
  showTrouble(reason);
  showSignedIn(false);
}

function showSignedIn(isSignedIn) {
  byId("sign-in").hidden = isSignedIn;
  byId("sign-out").hidden = !isSignedIn;
  document.querySelector("main").hidden = !isSignedIn;
}

function showTrouble(text) {
  setText(byId("trouble"), text && sentence(text));
  byId("trouble").hidden = !text;
}

async function keepFresh(session) {
  while (!session.hasEnded) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
    if (!document.hidden) await refresh(session);
  }
}

async function refresh(session) {
  try {
    const status = await session.status();
    if (!session.hasEnded) showStatus(status);
  } catch (error) {
    if (session.hasEnded) return;
    if (error.isOfToken) return signOut(`you were signed out: ${error.message}`);
    visit.isHubLost = true;
    setText(byId("summary"), "Status unknown");
    showSitesAsUnknown();
    showTrouble(`the status is unknown: ${error.message}`);
  }
}

const schemaOf = (status) => JSON.stringify([status?.target, status?.columns, status?.rules]);
const modelsOf = (status) => JSON.stringify(status?.sites.map((site) => [site.name, site.online, site.model]));

function showStatus(status) {
  const { target, task, classes, columns, rules, sites } = status;
  if (schemaOf(status) !== schemaOf(visit.status)) {
    withdrawResult();
    buildForm(columns, rules);
  } else if (visit.isHubLost || modelsOf(status) !== modelsOf(visit.status)) {
    outdateResult();
  }
  visit.status = status;
  visit.isHubLost = false;
  const online = `${sites.filter((site) => site.online).length} of ${sites.length} sites online`;
  const predicted = classes.length > 1 ? `${target} (${classes.length} classes)` : target;
  setText(byId("summary"), target === null ? "No site has served a model yet" : `Predicts ${predicted} · ${online}`);
  setText(byId("level-label"), task === "classification" ? "Level of the set" : "Interval");
  byId("query").hidden = target === null;
  showSites(sites);
  showTrouble("");
}

async function predict() {
  withdrawResult();
  const query = Symbol();
  visit.query = query;
  showResult([element("p", { class: "quiet" }, "Asking the sites…")]);
  const parameters = readParameters();
  try {
    const response = await visit.session.predict(readRow(), parameters);
    if (visit?.query !== query) return;
    const { status: { target, task }, outputColumns } = visit;
    showResult(resultView(response, { target, task, level: parameters.level, outputColumns }));
  } catch (error) {
    if (visit?.query === query) showFailure(error);
  }
}

function showFailure(error) {
  if (error.isOfToken) return signOut(`you were signed out: ${error.message}`);
  if (error.column === undefined) {
    return showResult([element("p", { id: "failure", class: "trouble" }, sentence(error.message))]);
  }
  withdrawResult();
  markField(error.column, error.message);
}

function showResult(view) {
  byId("result").replaceChildren(...view);
  byId("result").hidden = false;
  // Only as far as the first element, so that as much of the form as can stays in view.
  view[0].scrollIntoView({ block: "nearest" });
}

// Also drops the result of a query that is still under way.
function withdrawResult() {
  if (visit) visit.query = null;
  unmarkFields();
  byId("result").replaceChildren();
  byId("result").hidden = true;
}

function outdateResult() {
  if (byId("failure")) return withdrawResult();
  if (!byId("outcome") || byId("outdated")) return;
  const note = "The hub or its sites have changed since this result. Predict again.";
  byId("result").prepend(element("p", { id: "outdated" }, note));
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

onSubmit("sign-in", () => signIn(byId("token").value));
onSubmit("query", predict);
byId("query").addEventListener("input", withdrawResult);
byId("sign-out").addEventListener("click", () => {
  signOut();
  byId("token").focus();
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && visit?.status) refresh(visit.session);
});

const storedToken = sessionStorage.getItem("token");
if (storedToken) signIn(storedToken);
