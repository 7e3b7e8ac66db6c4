// The actions that controls and keys start. Each takes the element on which it was started.
import { postJSON } from "./api.js";
import { getElement, setOptionalText, showDialog } from "./dom.js";
import * as edits from "./edits.js";
import { unclusteredID } from "./format.js";
import { refreshPage } from "./render.js";
import { clearSelection, ensureSelection, getClusterID } from "./selection.js";
import { state } from "./state.js";

const minExpandedCount = 50;

const withSelection = (action) => () => ensureSelection() && action();

const withCluster = (action) => (element) => getClusterID(element) > unclusteredID && action(getClusterID(element));

function findSuggestedCards(element) {
  const ids = element.closest("[data-clusters]").dataset.clusters;
  return state.view.suggestions.find(({ clusters }) => clusters.map((card) => card.id).join() === ids).clusters;
}

async function showCards(changes) {
  Object.assign(state, changes);
  await refreshPage();
  scrollTo(0, 0);
  getElement("cards").firstElementChild?.focus({ preventScroll: true });
}

function expandCard(element) {
  const id = getClusterID(element);
  state.memberLimits.set(id, Math.max(minExpandedCount, 3 * (state.memberLimits.get(id) ?? 0)));
  return refreshPage();
}

function inspectSuggestion(element) {
  const focusedIDs = findSuggestedCards(element).map((card) => card.id);
  for (const id of focusedIDs) state.memberLimits.set(id, minExpandedCount);
  return showCards({ focusedIDs });
}

async function finishReview() {
  await postJSON("finish", {});
  state.isFinished = true;
  for (const element of document.querySelectorAll("nav, #toolbar, #selection, main > *")) element.hidden = true;
  setOptionalText("notice", "Your changes are saved. You can close this page.");
}

const actions = {
  move: withSelection(edits.moveSelection),
  split: withSelection(edits.splitSelection),
  remove: withSelection(edits.removeSelection),
  acceptItems: withSelection(edits.acceptSelection),
  accept: withCluster(edits.acceptCluster),
  merge: withCluster(edits.mergeCluster),
  rename: withCluster(edits.renameCluster),
  mergeSuggested: (element) => edits.mergeClusters(...findSuggestedCards(element).sort((a, b) => b.size - a.size)),
  undo: edits.undoChange,
  clear: clearSelection,
  expand: expandCard,
  inspect: inspectSuggestion,
  showAll: () => showCards({ focusedIDs: null }),
  previousPage: () => showCards({ pageIndex: state.pageIndex - 1 }),
  nextPage: () => showCards({ pageIndex: state.pageIndex + 1 }),
  showKeys: () => showDialog("keys"),
  finish: finishReview,
};

/** Runs the named action, unless another is in progress: a double click must not make an edit twice. */
export async function runAction(name, element) {
  if (state.isBusy || !state.view || state.isFinished) return;
  state.isBusy = true;
  try {
    await actions[name](element);
  } finally {
    state.isBusy = false;
  }
}
