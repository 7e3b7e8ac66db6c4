// The page's state, and the loading that keeps it current.
import { getJSON } from "./api.js";

export const pageSize = 24;

export const state = {
  /** The server's latest view, with the cards of the current page. */
  view: null,
  query: "",
  sort: "uncertainty",
  /** Every cluster id seen since the last search or sort. Edits do not reorder it, so cards stay where they are. */
  knownIDs: [],
  /** Those of knownIDs that exist and match the search. */
  visibleIDs: [],
  pageIndex: 0,
  /** The ids of the clusters of the suggestion that is open, or null. */
  focusedIDs: null,
  /** The number of members requested, by cluster id. */
  memberLimits: new Map(),
  /** Maps a key from getMemberKey to {clusterID, itemID}. */
  selection: new Map(),
  /** For each rename on this page: the cluster, its previous name, and the number of edits that the run then had. */
  renames: [],
  /** Whether an action is in progress. */
  isBusy: false,
  isFinished: false,
};

export const getMemberKey = (clusterID, itemID) => `${clusterID}:${itemID}`;

export function resetOrder() {
  Object.assign(state, { knownIDs: [], pageIndex: 0, focusedIDs: null });
}

/** Places a new cluster's card after that of the cluster that its members came from. */
export function insertCluster(id, previousID) {
  for (const ids of [state.knownIDs, state.focusedIDs ?? []]) {
    if (!ids.includes(id)) ids.splice(ids.indexOf(previousID) + 1, 0, id);
  }
}

export function fetchView() {
  const start = state.pageIndex * pageSize;
  const ids = state.focusedIDs ?? state.visibleIDs.slice(start, start + pageSize);
  return getJSON("view", { ids, limits: ids.map((id) => state.memberLimits.get(id) ?? 0), query: state.query });
}

let latestLoadNumber = 0;

/** Loads the order and the view. Resolves to false if a later call has superseded this one. */
export async function loadState() {
  const loadNumber = ++latestLoadNumber;
  const ids = await getJSON("order", { query: state.query, sort: state.sort });
  if (loadNumber !== latestLoadNumber) return false;
  const existingIDs = new Set(ids);
  state.knownIDs = [...new Set(state.knownIDs.concat(ids))];
  state.visibleIDs = state.knownIDs.filter((id) => existingIDs.has(id));
  state.pageIndex = Math.max(0, Math.min(state.pageIndex, Math.ceil(ids.length / pageSize) - 1));
  const view = await fetchView();
  if (loadNumber !== latestLoadNumber) return false;
  state.view = view;
  return true;
}
