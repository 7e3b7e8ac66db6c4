// The user's edits.
import { postJSON } from "./api.js";
import { getElement, showDialog } from "./dom.js";
import { formatCount, formatTitle, unclusteredID } from "./format.js";
import { pickCluster } from "./picker.js";
import { refreshPage, showError } from "./render.js";
import { insertCluster, state } from "./state.js";

/** The most items that are sent to rank the clusters in the picker. */
const maxSubjectCount = 20;

const findCard = (id) => state.view.cards.find((card) => card.id === id);

async function completeChange(message) {
  state.selection.clear();
  await refreshPage();
  showError("");
  getElement("status").textContent = message;
}

/** Resolves to null if the edit contradicts an earlier one and the user keeps that. */
async function postEdit(edit) {
  try {
    return await postJSON("edit", edit);
  } catch (error) {
    if (!error.standingEdit) throw error;
    getElement("conflict-standing").textContent = error.standingEdit;
    getElement("conflict-edit").textContent = error.edit;
    return await showDialog("conflict") ? postJSON("edit", { ...edit, overrule: true }) : null;
  }
}

/** sourceID is the cluster after which a new one is shown. */
async function sendEdit(edit, sourceID) {
  const response = await postEdit(edit);
  if (!response) return;
  if (response.newCluster) insertCluster(response.newCluster, sourceID);
  await completeChange(`Saved: ${response.description}`);
}

function getSelected() {
  const entries = [...state.selection.values()];
  const clusterIDs = [...new Set(entries.map((entry) => entry.clusterID))];
  return {
    items: [...new Set(entries.map((entry) => entry.itemID))], clusterIDs,
    leaveClusters: clusterIDs.filter((id) => id !== unclusteredID),
  };
}

export async function moveSelection() {
  const { items, clusterIDs, leaveClusters } = getSelected();
  const parameters = items.slice(0, maxSubjectCount).map((id) => ["item", id]);
  if (clusterIDs.length === 1) parameters.push(["except", clusterIDs[0]]);
  const offersKeeping = state.view.canOverlap && leaveClusters.length > 0;
  const choice = await pickCluster(`Move ${formatCount(items.length, "item")} to`, parameters, offersKeeping);
  if (!choice) return;
  const move = { items, clusters: [choice.card.id], keepClusters: true };
  await sendEdit({ move: choice.keepsClusters ? move : { ...move, leaveClusters } });
}

export function splitSelection() {
  const { items, clusterIDs: [cluster, ...otherIDs], leaveClusters } = getSelected();
  const isSplit = otherIDs.length === 0 && cluster !== unclusteredID && items.length < findCard(cluster)?.size;
  const move = { items, newCluster: true, keepClusters: true, leaveClusters };
  return sendEdit(isSplit ? { split: { cluster, items } } : { move }, cluster);
}

export async function removeSelection() {
  const { items, leaveClusters } = getSelected();
  if (leaveClusters.length > 0) await sendEdit({ move: { items, keepClusters: true, leaveClusters } });
}

export const acceptSelection = () => sendEdit({ accept: { items: getSelected().items } });

export async function acceptCluster(id) {
  if (!findCard(id).isAccepted) await sendEdit({ accept: { clusters: [id] } });
}

/** Merges two clusters. The target keeps its id and name, unless only the source has a name. */
export function mergeClusters(target, source) {
  const clusters = source.name && !target.name ? [source.id, target.id] : [target.id, source.id];
  return sendEdit({ merge: { clusters } });
}

export async function mergeCluster(id) {
  const source = findCard(id);
  const choice = await pickCluster(`Merge ${formatTitle(source)} with`, [["cluster", id], ["except", id]], false);
  if (choice) await mergeClusters(choice.card, source);
}

export async function renameCluster(id) {
  const [card, input] = [findCard(id), getElement("rename-input")];
  getElement("rename-title").textContent = `Rename ${formatTitle(card)}`;
  input.value = card.name;
  const closed = showDialog("rename");
  input.select();
  if (!await closed || input.value.trim() === card.name) return;
  await postJSON("name", { cluster: id, name: input.value });
  state.renames.push({ cluster: id, name: card.name, editCount: state.view.editCount });
  await completeChange(`Saved: Rename cluster ${id}`);
}

/** Undoes this page's last rename if no edit has followed it, and otherwise the run's last edit. */
export async function undoChange() {
  const { editRevision, editCount, lastEdit } = state.view;
  if (state.renames.at(-1)?.editCount === editCount) {
    const { cluster, name } = state.renames.pop();
    await postJSON("name", { cluster, name });
    await completeChange(`Undone: Rename cluster ${cluster}`);
  } else if (lastEdit) {
    const response = await postJSON("undo", { expectedRevision: editRevision });
    await completeChange(`Undone: ${response.description}`);
  }
}
