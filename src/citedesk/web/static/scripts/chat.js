// This sends a message with Enter, keeps a conversation's page fresh during a turn, and opens a figure's source.
const conversation = document.getElementById("conversation");
const composer = document.querySelector(".chat-composer");
const dialog = document.getElementById("source");
const WHILE_WRITING = 300;
const WHILE_WAITING = 1500;

// Enter sends a message, and Shift with Enter starts a new line.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches("[data-send]")) {
    event.preventDefault();
    if (event.target.value.trim()) event.target.form.requestSubmit();
  }
});

// This has each part as the server last sent it. A part that is the same is left alone, open or half filled in.
const lastSent = new Map();

async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function isAtEnd() {
  return innerHeight + scrollY >= document.documentElement.scrollHeight - 160;
}

function scrollToEnd() {
  scrollTo(0, document.documentElement.scrollHeight);
}

function update(fresh, firstTurn) {
  const parts = [...fresh.children];
  const ids = new Set(parts.map((part) => part.id));
  for (const part of [...conversation.children]) {
    if (Number(part.dataset.turn) >= firstTurn && !ids.has(part.id)) part.remove();
  }
  let following = null;
  for (const part of parts.reverse()) {
    const [old, html] = [document.getElementById(part.id), part.outerHTML];
    if (!old) conversation.insertBefore(part, following);
    else if (lastSent.get(part.id) !== html) old.replaceWith(part);
    lastSent.set(part.id, html);
    following = document.getElementById(part.id);
  }
}

async function watch(firstTurn) {
  let pause = WHILE_WAITING;
  try {
    const response = await fetch(`/chat/${conversation.dataset.id}/live?first_turn=${firstTurn}`);
    if (response.redirected) return location.reload();
    const fresh = (await pageOf(response)).getElementById("conversation");
    const { id, csrf, firstOpenTurn } = fresh.dataset;
    if (id !== conversation.dataset.id) history.replaceState(null, "", `/chat/${id}`);
    conversation.dataset.id = id;
    if (composer) composer.elements.csrf.value = csrf;
    if ("closed" in fresh.dataset && !composer?.elements.text.value) return location.replace(`/chat/${id}`);
    const wasAtEnd = isAtEnd();
    update(fresh, firstTurn);
    if (wasAtEnd) scrollToEnd();
    if (!firstOpenTurn) return;
    firstTurn = Number(firstOpenTurn);
    if (!("waits" in fresh.dataset) && !document.hidden) pause = WHILE_WRITING;
  } catch {
    // The server may be restarting.
  }
  setTimeout(watch, pause, firstTurn);
}

// Stop, Allow and the header's controls load the page again, which must not lose a message that is half written.
function keepUnsentText(box) {
  const key = () => `unsent ${conversation?.dataset.id ?? box.form.elements.about?.value ?? "new"}`;
  box.value ||= sessionStorage.getItem(key()) ?? "";
  let isSent = false;
  box.form.addEventListener("submit", () => (isSent = true));
  addEventListener("pagehide", () => sessionStorage.setItem(key(), isSent ? "" : box.value));
}

function openSources(event) {
  const link = event.target.closest('.chat-answer a.cite, a[href^="#call-"]');
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  if (!target) return;
  if (target.matches("details")) {
    dialog.close();
    target.open = true;
  } else {
    event.preventDefault();
    event.stopPropagation(); // the script for a report's citations would open it too
    dialog.querySelector("div").replaceChildren(...target.cloneNode(true).childNodes);
    dialog.showModal();
  }
}

async function loadToolCall(event) {
  const link = event.target.open && event.target.querySelector("a[data-call]");
  if (!link) return;
  try {
    const page = await pageOf(await fetch(link.href));
    link.closest(".chat-call-body").replaceChildren(...page.querySelector(".chat-call-alone").children);
  } catch {
    // The link is still there to follow.
  }
}

document.querySelectorAll("[data-send]").forEach(keepUnsentText);
if (conversation) {
  conversation.addEventListener("toggle", loadToolCall, true);
  for (const part of conversation.children) lastSent.set(part.id, part.outerHTML);
  document.addEventListener("click", openSources, true);
  if (!location.hash) scrollToEnd();
  const { firstOpenTurn } = conversation.dataset;
  if (firstOpenTurn) setTimeout(watch, 100, Number(firstOpenTurn));
}
