// Builds the elements for clusters. Each control names its action in data-action, for main.js to dispatch.
import { createElement } from "./dom.js";
import { formatCount, formatNumber, formatTitle, unclusteredID } from "./format.js";
import { getMemberKey, state } from "./state.js";

const createImage = (src) => createElement("img", { src, alt: "", loading: "lazy", decoding: "async" });

const createLine = (className, text) => text && createElement("span", { className, dir: "auto" }, text);

function createButton(action, text, clusterID, properties = {}) {
  return createElement("button", { ...properties, dataset: { action, key: `${action} ${clusterID}` } }, text);
}

function createBadge(member) {
  if (member.isConfirmed) return createElement("span", { className: "badge confirmed", title: "Confirmed" }, "✓");
  if (member.isUnplaced) return createLine("badge hint", "not placed yet");
  return "confidence" in member && createLine("badge doubtful", `${Math.floor(100 * member.confidence)}% sure`);
}

function createMember(member, clusterID) {
  const key = getMemberKey(clusterID, member.id);
  const checkbox = createElement("input", {
    type: "checkbox", checked: state.selection.has(key), dataset: { action: "select", key, item: member.id },
  });
  const otherTitles = member.otherClusters?.map(formatTitle).join(", ");
  const content = createElement("span", { className: "content" }, member.images?.map(createImage),
    createLine("", member.caption), createLine("hint", member.detail),
    createLine("hint", otherTitles && `Also in ${otherTitles}`));
  const properties = { className: member.isMatch ? "member match" : "member", title: `Item ${member.id}` };
  return createElement("li", {}, createElement("label", properties, checkbox, content, createBadge(member)));
}

function createHeading(card) {
  const isCluster = card.id !== unclusteredID;
  const facts = createElement("p", { className: "hint" },
    card.name && `Cluster ${card.id} · `, formatCount(card.size, "item"),
    card.doubtfulCount > 0 && [" · ", createLine("doubtful", `${formatNumber(card.doubtfulCount)} doubtful`)],
    card.isAccepted && [" · ", createLine("confirmed", "accepted")]);
  const actions = isCluster && createElement("div", { className: "actions" },
    createButton("rename", "Rename", card.id), createButton("merge", "Merge…", card.id),
    createButton("accept", "Accept", card.id, { disabled: card.isAccepted, title: "Every member belongs here" }));
  const title = createElement("h2", { dir: "auto" }, formatTitle(card));
  return createElement("div", { className: "heading" }, createElement("div", {}, title, facts), actions);
}

export function createCard(card) {
  const hiddenCount = card.size - card.members.length;
  const properties = {
    className: card.isAccepted ? "card accepted" : "card", tabIndex: -1, ariaLabel: formatTitle(card),
    dataset: { cluster: card.id, key: `card ${card.id}` },
  };
  return createElement("article", properties, createHeading(card),
    createElement("p", { className: "keywords" }, card.keywords.map((word) => createLine("", word))),
    createElement("ul", { className: "members" }, card.members.map((member) => createMember(member, card.id))),
    hiddenCount > 0 && createButton("expand", `${formatNumber(hiddenCount)} more…`, card.id, { className: "link" }));
}

/** Creates an element of the given tag with a cluster's title and first members. */
export function createPreview(tag, card) {
  const images = card.members.flatMap((member) => member.images ?? []);
  return createElement(tag, { className: "preview" },
    createElement("span", { dir: "auto" }, createElement("b", {}, formatTitle(card)), " ",
      createLine("hint", [formatCount(card.size, "item"), ...card.keywords.slice(0, 3)].join(" · "))),
    images.length > 0 ? createElement("span", {}, images.map(createImage)) :
      card.members.map((member) => createLine("hint", member.caption)));
}

export function createSuggestion({ text, clusters }) {
  const ids = clusters.map((card) => card.id).join();
  return createElement("li", { dataset: { clusters: ids } },
    clusters.map((card) => createPreview("div", card)), createElement("p", {}, text),
    createElement("div", { className: "actions" }, createButton("inspect", "Show", ids),
      clusters.length > 1 && createButton("mergeSuggested", "Merge", ids)));
}
