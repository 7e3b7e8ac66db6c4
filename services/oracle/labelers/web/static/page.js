// The labeling loop. The next pair is already here when one is answered, and answers leave through an outbox that
// survives a reload.

import { openReviewPage } from "./handover.js";
import { call, pause, Refusal, stored } from "./server.js";
import { commitSet, handleSetKey, openSet, scrollToUnseen, undoEdit } from "./set-editor.js";
import * as view from "./view.js";

// The second click of a double click must not answer a question that nobody has read.
const MIN_DISPLAY_MS = 200;
const UNDO_DEPTH = 50;
// This keeps the undo history within the browser's storage quota.
const MAX_UNDO_CHARACTERS = 1e6;
const UNDO_KEYS = { z: "undo", backspace: "undo" };
const KEYS_BY_VIEW = {
  pair: { ...UNDO_KEYS, y: "yes", n: "no", u: "unsure" },
  set: { ...UNDO_KEYS, enter: "accept" },
  waiting: UNDO_KEYS,
};
const ANSWER_BUTTONS = ["yes", "no", "unsure", "accept"];

const link = location.pathname;
const name = stored(localStorage, "name", "");
const given = stored(localStorage, `given ${link}`, 0);
const outbox = stored(localStorage, `outbox ${link}`, []);
const answered = stored(sessionStorage, `answered ${link}`, []);
const undone = stored(sessionStorage, `undone ${link}`, []);

let upcoming = []; // leased questions; the first is on screen unless an undone question is
let shown = null;
let ready = false;
let sending = false;
let fetching = false;
let offline = false;
let changes = 0;
let paces = []; // recent [time, answers so far], for the estimate

const onView = (...names) => names.includes(document.body.dataset.view);
const labeling = () => onView("loading", "pair", "set", "waiting");

function draw() {
  if (!labeling()) {
    return;
  }
  const question = undone.get().pop() || upcoming[0] || null;
  if (!question) {
    view.showNotice("waiting", "Nothing to answer just now", "The next question will appear here by itself.");
    setReady(false);
  } else if (shown && question.id === shown.id) {
    return;
  } else {
    (question.items ? openSet : view.showPair)(question);
    document.body.dataset.kind = document.body.dataset.view;
    setReady(false);
    setTimeout(() => shown && shown.id === question.id && setReady(true), MIN_DISPLAY_MS);
  }
  shown = question;
  view.enable("undo", answered.get().length > 0);
}

function setReady(value) {
  ready = value;
  document.body.dataset.ready = String(value);
  ANSWER_BUTTONS.forEach((id) => view.enable(id, value || onView("pair", "set")));
}

// action is a pair's verdict, or "accept" for a set.
function answer(action) {
  if (!ready || (shown.items && scrollToUnseen())) {
    return;
  }
  const { groups, unsure } = shown.items ? commitSet() : {};
  upcoming = upcoming.filter(({ id }) => id !== shown.id);
  undone.set(undone.get().filter(({ id }) => id !== shown.id));
  record(shown, { answer: action, groups, unsure }, 1);
  // An undone set comes back as it was answered.
  const history = [...answered.get(), { ...shown, suggestion: groups, unsure }].slice(-UNDO_DEPTH);
  while (JSON.stringify(history).length > MAX_UNDO_CHARACTERS) {
    history.shift();
  }
  answered.set(history);
  draw();
}

function undo() {
  if (onView("set") && undoEdit()) {
    return;
  }
  const questions = answered.get();
  const question = questions.pop();
  if (question) {
    record(question, { answer: "undo" }, -1);
    answered.set(questions);
    undone.set([...undone.get(), { ...question, again: true }]);
    draw();
  }
}

function record(question, fields, count) {
  changes++;
  outbox.set([...outbox.get(), { id: question.id, name: name.get(), again: question.again, ...fields }]);
  given.set(given.get() + count);
  send().catch(stop);
}

async function send() {
  if (sending) {
    return;
  }
  sending = true;
  for (let [entry] = outbox.get(); entry; [entry] = outbox.get()) {
    view.showStatus("", "Saving…");
    const { refused } = await call("answer", entry, reportOutage);
    // The outage is over, and the next state must not wipe the "Saved" below as if it were the outage's notice.
    offline = false;
    // Another tab may have sent the same entry meanwhile.
    if (JSON.stringify(outbox.get()[0]) === JSON.stringify(entry)) {
      outbox.set(outbox.get().slice(1));
    }
    if (refused) {
      view.showStatus("trouble", `Not saved: ${refused}`);
    } else {
      view.showStatus("saved", { undo: "✓ Undone", accept: "✓ Saved" }[entry.answer] || `✓ Saved: ${entry.answer}`);
    }
  }
  sending = false;
  await refill();
}

function reportOutage() {
  const unsaved = outbox.get().length;
  offline = true;
  if (unsaved > 0 || !onView("over")) {
    view.showStatus("trouble", unsaved > 0 ? `Offline: ${unsaved} not saved yet` : "Reconnecting…");
  }
}

// refill asks for questions until there is one to show. An idle tab asks no more, so its leases expire.
async function refill() {
  if (fetching) {
    return;
  }
  fetching = true;
  while (labeling() && !sending) {
    const before = changes;
    const reply = await call("next", { name: name.get(), wait: onView("waiting") }, reportOutage);
    showState(reply);
    // A reply that was overtaken by an answer may still list that answer's question.
    if (before === changes && !reply.over) {
      take(reply.questions || []);
      if (shown) {
        break;
      }
    }
  }
  fetching = false;
}

function take(questions) {
  const kept = shown && !shown.again ? upcoming.slice(0, 1) : [];
  upcoming = [...kept, ...questions.filter(({ id }) => !kept.some((question) => question.id === id))];
  upcoming.forEach((question) => (question.items || [question.a, question.b]).forEach(view.loadImages));
  draw();
}

// watch keeps the progress live, and notices when the run stops and when it is continued.
async function watch() {
  for (let wait = false; !onView("broken"); wait = !offline) {
    const state = await call("status", { wait }, reportOutage);
    showState(state);
    if (state.over) {
      await pause(3000);
    }
  }
}

function showState(state) {
  if (offline && !sending) {
    view.showStatus("", "");
  }
  offline = false;
  if (state.over) {
    view.showNotice("over", "No more questions", "Thank you! If the run is continued, more will appear here.");
    setReady(false);
    openReviewPage();
    return;
  }
  view.showRun(state);
  view.showProgress(state, given.get(), secondsEach(state.answered));
  if (onView("over")) {
    begin();
  }
}

// The pace is that of the last five minutes, so a break does not spoil it for long.
function secondsEach(total) {
  const now = Date.now() / 1000;
  paces = [...paces.filter(([time]) => now - time < 300), [now, total]];
  const [since, earlier] = paces[0];
  return total - earlier >= 10 ? (now - since) / (total - earlier) : 0;
}

function stop(error) {
  const title = error instanceof Refusal ? "The server said no" : "Something went wrong";
  view.showNotice("broken", title, error.message);
  setReady(false);
}

function begin() {
  if (!name.get()) {
    askName();
    return;
  }
  view.byId("who").textContent = name.get();
  view.byId("who").hidden = false;
  document.body.dataset.view = "loading";
  upcoming = [];
  shown = null;
  changes++;
  send().catch(stop);
}

function askName() {
  document.body.dataset.view = "welcome";
  setReady(false);
  view.byId("name").value = name.get();
  view.byId("name").select();
  view.byId("name").focus();
}

function act(action) {
  if (action === "undo") {
    undo();
  } else {
    answer(action);
  }
}

[...ANSWER_BUTTONS, "undo"].forEach((action) => view.byId(action).addEventListener("click", () => act(action)));
view.byId("who").addEventListener("click", askName);
// A clicked button must not take the focus, or Enter would press it again instead of accepting the set.
addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

view.byId("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  name.set(view.byId("name").value.trim());
  answered.set([]);
  undone.set([]);
  document.activeElement.blur();
  begin();
});

addEventListener("keydown", (event) => {
  // For digits, and on a keyboard without Latin letters, the key's position decides.
  const isLiteral = /^[ -~]+$/.test(event.key) && !/^Digit/.test(event.code);
  const key = String(isLiteral ? event.key : event.code).replace(/^(Key|Digit)/, "").toLowerCase();
  const activatesButton = event.target.matches("button") && ["enter", " "].includes(key);
  const scrollsItem = event.target.matches(".content") && key.startsWith("arrow");
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (activatesButton || scrollsItem || isModified || event.repeat || view.byId("details").open) {
    return;
  }
  const action = (KEYS_BY_VIEW[document.body.dataset.view] || {})[key];
  if (action) {
    act(action);
  }
  if (action || (onView("set") && handleSetKey(key, event.shiftKey))) {
    event.preventDefault();
  }
});

begin();
watch().catch(stop);
