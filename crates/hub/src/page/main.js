// Signs in and out, keeps the status fresh, and sends the form's row to the hub.

import { byId, element, sentence, setText } from "./dom.js";
import {
  buildForm, clearForm, findGuess, markField, readParameters, readRow, readingNotes, showHorizons, unmarkFields,
} from "./form.js";
import { resultView } from "./result.js";
import { Session, cleanToken } from "./session.js";
import { showSites, showSitesAsUnknown } from "./sites.js";

const REFRESH_MILLISECONDS = 2000;

// All that belongs to the visitor who is signed in or signing in, or null. Signing out drops it whole.
//   session: their calls to the hub
//   status, outputColumns: what the hub last told
//   query: stands for the latest query, until its result is withdrawn
//   isAsking: whether that query is under way
//   isHubLost: whether the last refresh failed
let visit = null;

// A token that has worked before is kept and tried again until the hub itself refuses it.
async function signIn(pasted, hasWorked = false) {
  signOut();
  const token = cleanToken(pasted);
  if (token === null) return showTrouble("that is no token, which has only ASCII characters and no spaces");
  if (hasWorked) sessionStorage.setItem("token", token);
  const session = new Session(token);
  visit = { session };
  while (!session.hasEnded) {
    try {
      return await enter(session);
    } catch (error) {
      if (session.hasEnded) return;
      if (error.isOfToken || !hasWorked) return signOut(`you are not signed in: ${error.message}`);
      showTrouble(`the status is unknown: ${error.message}`);
      showSignedIn(true);
      await pause();
    }
  }
}

async function enter(session) {
  const [status, outputColumns] = await Promise.all([session.status(), session.outputColumns()]);
  if (session.hasEnded) return;
  sessionStorage.setItem("token", session.token);
  visit.outputColumns = outputColumns;
  showStatus(status);
  showSignedIn(true);
  keepFresh(session);
}

const pause = () => new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));

function signOut(reason = "") {
  withdrawResult();
  visit?.session.end();
  visit = null;
  sessionStorage.removeItem("token");
  byId("sign-in").reset();
  clearForm();
  byId("query").hidden = true;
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
    await pause();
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

const schemaOf = (status) => JSON.stringify([status?.target_column, status?.columns, status?.rules]);
// All that a site's part in a result depends on.
const modelsOf = (status) =>
  JSON.stringify(status?.sites.map((site) => [site.name, site.online, site.model, site.weight_cap, site.doubts]));

function showStatus(status) {
  const { target, target_column: targetColumn, task, classes, columns, rules, sites } = status;
  if (schemaOf(status) !== schemaOf(visit.status)) {
    withdrawResult();
    buildForm(columns, rules);
  } else if (visit.isHubLost || modelsOf(status) !== modelsOf(visit.status)) {
    outdateResult();
  }
  visit.status = status;
  visit.isHubLost = false;
  const online = `${sites.filter((site) => site.online).length} of ${sites.length} sites online`;
  const title = targetColumn?.title ?? target;
  const predicted = classes.length > 1 ? `${title} (${classes.length} classes)` : title;
  setText(byId("summary"), target === null ? "No site has served a model yet" : `Predicts ${predicted} · ${online}`);
  setText(byId("level-label"), task === "classification" ? "Level of the set" : "Interval");
  byId("query").hidden = target === null;
  showHorizons(status);
  showSites(sites);
  showTrouble("");
}

async function predict() {
  if (visit.isAsking) return;
  withdrawResult();
  const guess = findGuess();
  if (guess) return showFailure(guess);
  const query = Symbol();
  Object.assign(visit, { query, isAsking: true });
  showResult([element("p", { class: "quiet" }, "Asking the sites…")]);
  const [parameters, { session }] = [readParameters(), visit];
  try {
    const response = await session.predict(readRow(), parameters);
    // The result is marked as old against the status that it came from, which may be newer than the one shown.
    await refresh(session);
    if (visit?.query === query) showResponse(response, parameters.level);
  } catch (error) {
    if (visit?.query === query) showFailure(error);
  }
  if (visit?.query === query) visit.isAsking = false;
}

function showResponse(response, level) {
  const [{ error, invalid }] = response.predictions;
  if (error) return showFailure({ message: error, column: invalid[0] });
  const { status: { target_column: target, task, sites }, outputColumns } = visit;
  showResult(resultView(response, { target, task, level, outputColumns, readings: readingNotes() }));
  if (sites.some((site) => !site.online && response.answered.includes(site.name))) outdateResult();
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
  if (visit) Object.assign(visit, { query: null, isAsking: false });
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
// The second click of a double click would spend the sites' budgets again.
byId("predict").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
byId("query").addEventListener("input", withdrawResult);
byId("sign-out").addEventListener("click", () => {
  signOut();
  byId("token").focus();
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && visit?.status) refresh(visit.session);
});

const storedToken = sessionStorage.getItem("token");
if (storedToken) signIn(storedToken, true);
