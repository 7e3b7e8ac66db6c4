// Keyboard shortcuts. index.html lists them for the user.
import { runAction } from "./actions.js";
import { getElement, moveFocus } from "./dom.js";
import { state } from "./state.js";

const actionByKey = {
  "m": "move", "s": "split", "x": "remove", "g": "merge", "r": "rename", "u": "undo",
  "escape": "clear", "?": "showKeys",
};

const selectAll = (selector) => [...document.querySelectorAll(selector)];

function focusMember(offset) {
  const card = document.activeElement.closest(".card");
  if (card && !document.activeElement.matches(".member input")) card.querySelector(".member input").focus();
  else moveFocus(selectAll(".member input"), offset);
}

const commandByKey = {
  "arrowdown": () => focusMember(1),
  "arrowup": () => focusMember(-1),
  "j": () => moveFocus(selectAll(".card"), 1),
  "k": () => moveFocus(selectAll(".card"), -1),
  "a": () => runAction(state.selection.size > 0 ? "acceptItems" : "accept", document.activeElement),
  "/": () => getElement("search").select(),
};

function findCommand(event) {
  const key = event.key.toLowerCase();
  if (event.target === getElement("search")) return ["enter", "arrowdown"].includes(key) && commandByKey.j;
  if (event.target.matches("select") || event.altKey) return null;
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && (() => runAction("undo"));
  // Outside a card, the arrows scroll.
  if (key.startsWith("arrow") && !event.target.closest(".card")) return null;
  return commandByKey[key] ?? (actionByKey[key] && !event.repeat && (() => runAction(actionByKey[key], event.target)));
}

export function handleKeyDown(event) {
  const command = !event.isComposing && !document.querySelector("dialog[open]") && findCommand(event);
  if (command) {
    event.preventDefault();
    command();
  }
}
