// The dialog in which the user chooses a cluster.
import { getJSON } from "./api.js";
import { createPreview } from "./cards.js";
import { createElement, debounce, getElement, moveFocus, showDialog } from "./dom.js";

const [dialog, search, list] = ["picker", "picker-search", "picker-list"].map(getElement);

/** The query parameters that say what is being moved or merged. */
let subjectParameters = [];
let targets = [];
let latestLoadNumber = 0;

async function loadTargets() {
  const loadNumber = ++latestLoadNumber;
  const loaded = await getJSON("targets", [...subjectParameters, ["query", search.value]]);
  if (loadNumber !== latestLoadNumber) return;
  targets = loaded;
  const rows = targets.map((card) => {
    const button = Object.assign(createPreview("button", card), { value: card.id });
    button.addEventListener("click", () => dialog.close(button.value));
    return createElement("li", {}, button);
  });
  list.replaceChildren(...rows, ...(rows.length > 0 ? [] : [createElement("li", {}, "No other cluster matches.")]));
}

const loadTargetsSoon = debounce(loadTargets, 120);
search.addEventListener("input", loadTargetsSoon);
dialog.addEventListener("keydown", async (event) => {
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    moveFocus([search, ...list.querySelectorAll("button")], event.key === "ArrowDown" ? 1 : -1);
  } else if (event.key === "Enter" && event.target === search && !event.isComposing) {
    event.preventDefault();
    loadTargetsSoon.cancel();
    await loadTargets();
    list.querySelector("button")?.click();
  }
});

/** Resolves to {card, keepsClusters}, or to null if the user cancels. The most similar clusters are listed first. */
export async function pickCluster(title, parameters, offersKeeping) {
  subjectParameters = parameters;
  getElement("picker-title").textContent = title;
  getElement("picker-keep-option").hidden = !offersKeeping;
  getElement("picker-keep").checked = false;
  search.value = "";
  list.replaceChildren();
  const [value] = await Promise.all([showDialog("picker"), loadTargets()]);
  const card = targets.find((target) => String(target.id) === value);
  return card ? { card, keepsClusters: getElement("picker-keep").checked } : null;
}
