// Connects the page's events, and polls the server for changes that were made elsewhere.
import { runAction } from "./actions.js";
import { debounce, getElement } from "./dom.js";
import { handleKeyDown } from "./keyboard.js";
import { refreshPage, showError } from "./render.js";
import { toggleSelection } from "./selection.js";
import { fetchView, resetOrder, state } from "./state.js";

const [busyPollMilliseconds, idlePollMilliseconds] = [700, 4000];

/** Tells a command that waits for the review that this page is open. */
let presence;
let hasPollFailed = false;

async function checkForChanges() {
  if (state.view && (document.hidden || state.isBusy)) return;
  const [previous, view] = [state.view, await fetchView()];
  if (view.canFinish && !presence) presence = new EventSource("presence");
  if (JSON.stringify(view) === JSON.stringify(previous) || previous !== state.view) return;
  // The order of provisional clusters is not worth keeping.
  if (previous?.isRunning && !view.isRunning) resetOrder();
  await refreshPage();
}

async function pollServer() {
  if (state.isFinished) return presence?.close();
  try {
    await checkForChanges();
    if (hasPollFailed) showError("");
    hasPollFailed = false;
  } catch (error) {
    hasPollFailed = true;
    showError(error.message);
  }
  const isChanging = state.view?.isRunning || state.view?.isRefitting;
  setTimeout(pollServer, isChanging ? busyPollMilliseconds : idlePollMilliseconds);
}

function applySearch() {
  Object.assign(state, { query: getElement("search").value.trim(), sort: getElement("sort").value });
  resetOrder();
  scrollTo(0, 0);
  return refreshPage();
}

addEventListener("unhandledrejection", ({ reason }) => showError(reason.message));
document.addEventListener("keydown", handleKeyDown);
document.addEventListener("click", ({ target, shiftKey }) => {
  const { action } = target.dataset;
  if (action === "select") toggleSelection(target, shiftKey);
  else if (action) runAction(action, target);
});
getElement("search").addEventListener("input", debounce(applySearch, 150));
getElement("sort").addEventListener("change", applySearch);
// On a phone, the suggestions would fill the first screen.
getElement("suggestions").open = matchMedia("(min-width: 601px)").matches;
pollServer();
