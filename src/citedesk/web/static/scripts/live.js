// This keeps the part of a page that has `data-live` fresh. It changes only what differs, so focus, typed text and
// open details stay as they are.
(() => {
  const PAUSE_MS = 600;
  const PAUSE_WHILE_HIDDEN_MS = 3000;
  const TIME_TO_LEAVE_MS = 5000;

  function matchAttributes(shown, fresh) {
    const readersOwn = shown.localName === "details" ? "open" : null;
    for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === readersOwn || value === shown.getAttribute(name)) continue;
      if (value === null) shown.removeAttribute(name);
      else shown.setAttribute(name, value);
    }
  }

  // A form is never turned into another, or what was typed for one would be sent to the other.
  function identity(node) {
    const marks = ["id", "name", "action", "data-key"].map((name) => node.getAttribute?.(name));
    const innerForm = node.querySelector?.(":scope > form")?.getAttribute("action");
    return [node.nodeName, ...marks, innerForm].join(" ");
  }

  function match(shown, fresh) {
    if (shown.isEqualNode(fresh)) return;
    if (shown.nodeType !== Node.ELEMENT_NODE) {
      shown.nodeValue = fresh.nodeValue;
      return;
    }
    matchAttributes(shown, fresh);
    const unmatched = [...shown.childNodes];
    for (const wanted of [...fresh.childNodes]) {
      // Text is matched only in place, so that white space never causes an element to be dropped.
      const candidates = wanted.nodeType === Node.ELEMENT_NODE ? unmatched : unmatched.slice(0, 1);
      const wantedIdentity = identity(wanted);
      const place = candidates.findIndex((node) => identity(node) === wantedIdentity);
      if (place < 0 || unmatched.slice(0, place).some((node) => isInUse(node, fresh))) {
        shown.insertBefore(wanted.cloneNode(true), unmatched[0] ?? null);
        continue;
      }
      unmatched.splice(0, place).forEach((node) => node.remove());
      match(unmatched.shift(), wanted);
    }
    unmatched.forEach((node) => node.remove());
  }

  // An element that has the focus stays, for as long as the fresh page has one like it.
  function isInUse(node, fresh) {
    return node.contains(document.activeElement) && [...fresh.childNodes].some((other) => identity(other) === identity(node));
  }

  const isFilledIn = (field) => field.matches("textarea, input:not([type=checkbox], [type=radio])") && field.value !== field.defaultValue;
  const isTyping = () => isFilledIn(document.activeElement);
  const isUntouched = () =>
    document.activeElement === document.body &&
    ![...document.querySelectorAll("input, textarea")].some(isFilledIn);

  function showOffline(offline) {
    const notice = document.querySelector("[data-offline]");
    if (notice) notice.hidden = !offline;
  }

  // A reload would cancel a link that the reader has just followed. A download also fires this event, and does not leave.
  let leavingUntil = 0;
  addEventListener("beforeunload", () => (leavingUntil = Date.now() + TIME_TO_LEAVE_MS));

  function leave(live, navigate) {
    if (Date.now() < leavingUntil) return;
    live.removeAttribute("data-live"); // or a slow page would be asked for again and again
    navigate();
  }

  async function refresh(live) {
    const response = await fetch(location.href);
    showOffline(!response.ok);
    if (!response.ok) return;
    if (response.redirected) {
      if (!isTyping()) leave(live, () => location.replace(response.url));
      return;
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.querySelector("[data-live]");
    if (fresh) match(live, fresh);
    else if (isUntouched()) leave(live, () => location.reload());
    else match(document.querySelector("main"), page.querySelector("main"));
  }

  async function keepFresh() {
    const live = document.querySelector("[data-live]");
    if (!live) return;
    await refresh(live).catch(() => showOffline(true)); // the server may be restarting
    setTimeout(keepFresh, document.hidden ? PAUSE_WHILE_HIDDEN_MS : PAUSE_MS);
  }

  setTimeout(keepFresh, 250);
})();
