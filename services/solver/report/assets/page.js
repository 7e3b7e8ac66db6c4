// Lists items and shows their answers. Users' text only ever reaches the page as text nodes.
const $ = (id) => document.getElementById(id);
const exported = $("sheet") && JSON.parse($("sheet").textContent);
const pageSize = 25;
const query = { text: "", cluster: "", limit: pageSize };

function make(tag, properties, ...children) {
  const { data, ...rest } = properties;
  const element = Object.assign(document.createElement(tag), rest);
  Object.assign(element.dataset, data);
  for (const child of children.flat()) element.append(child);
  return element;
}

function complain(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("akin is not answering, so this page may be out of date. " +
      "Once a run has ended, akin runs export saves its results.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const load = async (route, parameters) =>
  exported ?? (await request(`${route}?${new URLSearchParams(parameters)}`)).json();
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (p) => (p > 0.999 ? ">99.9%" : `${Math.round(1000 * p) / 10}%`);

function chips(sheet, item) {
  const chip = (id) =>
    make("button", { className: "chip", data: { cluster: id, title: sheet.clusters[id] } }, sheet.clusters[id]);
  const none = make("span", { className: "hint" }, item.unplaced ? "not yet placed" : "no cluster");
  return make("span", { className: "chips" }, item.clusters.length ? item.clusters.map(chip) : none);
}

function mention(sheet, item) {
  const button = make("button", { className: "item", dir: "auto", data: { item: item.id } }, item.label);
  return make("div", { className: "what" }, button, chips(sheet, item));
}

function matches(item) {
  const holds = (cell) => cell.toLowerCase().includes(query.text.toLowerCase());
  return (!query.cluster || item.clusters.includes(query.cluster)) && [item.id, ...(item.cells ?? [])].some(holds);
}

let latestSearch = 0;
async function list() {
  const search = ++latestSearch;
  const sheet = await load("items", query);
  if (search !== latestSearch) return;
  const found = exported ? sheet.items.slice(0, sheet.listed).filter(matches) : sheet.items;
  const total = exported ? found.length : sheet.total;
  const row = (item) => make("li", {}, mention(sheet, item),
    "confidence" in item ? make("span", { className: "sure" }, percent(item.confidence)) : "");
  $("list").replaceChildren(...found.slice(0, query.limit).map(row));
  $("found").textContent = count(total, "item");
  $("more").hidden = total <= query.limit || found.length < query.limit;
}

function answersOf(sheet, item) {
  const answers = [];
  for (let i = 0; i < item.answers?.length; i += 3) {
    const [other, said] = [sheet.items[item.answers[i]], item.answers[i + 1]];
    const word = ["unsure", "no", "yes"][said + 3] ?? `${said} shared`;
    const together = word === "yes" || said > 0;
    const shared = item.clusters.some((id) => other.clusters.includes(id));
    const overruled = word !== "unsure" && !item.unplaced && !other.unplaced && together !== shared;
    answers.push({ other, word, together, overruled, labeler: sheet.labelers?.[item.answers[i + 2]] ?? "" });
  }
  return answers.sort((a, b) => b.overruled - a.overruled || b.together - a.together);
}

function answerRow(sheet, answer) {
  const verdict = make("div", { className: "verdict" },
    make("b", { className: answer.together ? "yes" : "" }, answer.word),
    answer.overruled ? make("span", { className: "odd" }, "overruled") : "",
    make("span", { className: "hint" }, answer.labeler));
  return make("li", {}, verdict, mention(sheet, answer.other));
}

function createPlacementRow(sheet, placement) {
  const word = placement.unsure ? "unsure" : placement.grouped ? "grouped" : "alone";
  const verdict = make("div", { className: "verdict" },
    make("b", { className: placement.grouped ? "yes" : "" }, word),
    make("span", { className: "hint" }, sheet.labelers?.[placement.labeler] ?? ""));
  const name = placement.name ? make("b", { dir: "auto" }, placement.name) : "";
  const others = (placement.others ?? []).map((index) => mention(sheet, sheet.items[index]));
  return make("li", {}, verdict, make("div", { className: "group" }, name, others));
}

function describe(sheet, item) {
  const placements = item.placements ?? [];
  const answers = answersOf(sheet, item);
  const overruled = answers.filter((answer) => answer.overruled).length;
  const fields = (item.cells ?? []).flatMap((cell, i) =>
    (cell ? [make("dt", {}, sheet.columns[i]), make("dd", { dir: "auto" }, cell)] : []));
  return [
    make("dl", {}, fields, make("dt", {}, "Clusters"), make("dd", {}, chips(sheet, item)),
      "confidence" in item ? [make("dt", {}, "Confidence"), make("dd", {}, percent(item.confidence))] : []),
    item.unasked ? make("p", { className: "note" }, "Its features placed it, with no question.") : "",
    make("h3", {}, count(answers.length + placements.length, "answer")),
    overruled ? make("p", { className: "hint" }, `The result overrules ${overruled} of them.`) : "",
    make("ul", { className: "rows" }, answers.map((answer) => answerRow(sheet, answer)),
      placements.map((placement) => createPlacementRow(sheet, placement))),
  ];
}

async function show(id) {
  const sheet = await load("item", { id });
  const item = sheet.items.slice(0, sheet.listed).find((item) => item.id === id);
  const body = item ? describe(sheet, item) : [make("p", {}, "This file leaves this item out. The live page has it.")];
  $("detail").replaceChildren(make("h2", {}, `Item ${id}`), ...body);
  if (!$("item").open) $("item").showModal();
  $("item").scrollTop = 0;
}

async function filter(cluster, title) {
  Object.assign(query, { cluster, text: "", limit: pageSize });
  Object.assign($("filter"), { textContent: title, hidden: !cluster });
  $("search").value = "";
  $("item").close();
  await list();
  $("items").scrollIntoView();
}

function rename(button) {
  const heading = button.parentElement;
  const [cluster, before] = [button.dataset.rename, [...heading.children]];
  const input = make("input", {
    value: button.dataset.name, maxLength: 200, placeholder: "Name, then Enter", ariaLabel: button.ariaLabel,
  });
  let ended = false;
  const end = async (save) => {
    if (ended) return;
    ended = true;
    try {
      if (save && input.value !== button.dataset.name) {
        await request("name", { method: "POST", body: new URLSearchParams({ cluster, name: input.value }) });
      }
    } finally {
      heading.replaceChildren(...before);
    }
    await refresh();
  };
  input.addEventListener("blur", () => end(true));
  input.addEventListener("keydown", ({ key, isComposing }) => {
    if (["Enter", "Escape"].includes(key) && !isComposing) end(key === "Enter");
  });
  heading.replaceChildren(input);
  input.select();
}

let shown = $("overview").outerHTML;
async function refresh() {
  const page = new DOMParser().parseFromString(await (await request(".")).text(), "text/html");
  const overview = page.getElementById("overview");
  complain("");
  if (overview.outerHTML === shown || $("overview").querySelector("input")) return;
  shown = overview.outerHTML;
  const focused = document.activeElement.outerHTML;
  overview.querySelector("#smaller")?.toggleAttribute("open", Boolean($("smaller")?.open));
  $("overview").replaceWith(overview);
  await list();
  if (document.activeElement === document.body) {
    const buttons = [...document.querySelectorAll("main button")];
    buttons.find((button) => button.outerHTML === focused)?.focus({ preventScroll: true });
  }
}

// A large run is slow to draw, so the wait grows with the time that the last refresh took.
async function keepFresh() {
  const start = performance.now();
  if (!document.hidden) await refresh().catch((error) => complain(error.message));
  const pause = $("overview").dataset.live === "true" ? 2000 : 15000;
  setTimeout(keepFresh, pause + 10 * (performance.now() - start));
}

addEventListener("unhandledrejection", ({ reason }) => complain(reason.message));
document.addEventListener("click", ({ target }) => {
  const { item, cluster, title, rename: renamed } = target.dataset;
  if (item) show(item);
  else if (cluster) filter(cluster, title);
  else if (renamed) rename(target);
  else if (target.id === "filter") filter("", "");
  else if (target.id === "close" || target.id === "item") $("item").close();
});
$("more").addEventListener("click", () => {
  query.limit *= 4;
  list();
});
let typing;
$("search").addEventListener("input", () => {
  Object.assign(query, { text: $("search").value.trim(), limit: pageSize });
  clearTimeout(typing);
  typing = setTimeout(list, 200);
});

document.body.classList.toggle("exported", Boolean(exported));
list();
if (!exported) setTimeout(keepFresh, 2000);
