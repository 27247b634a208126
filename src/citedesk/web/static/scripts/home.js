// This fills in the parts of a page that are still being worked out, and suggests stocks for a watchlist.
// It never reloads the page, since the reader may be typing in another part of it.
const FIRST_WAIT = 250;
const LONGEST_WAIT = 2000;

function hasUnfinishedParts() {
  return document.querySelector("[data-unfinished]") !== null;
}

function takeFreshParts(freshPage) {
  for (const part of document.querySelectorAll("[data-unfinished], #digest")) {
    const fresh = freshPage.getElementById(part.id);
    if (!fresh) part.removeAttribute("data-unfinished");
    else if (!part.querySelector("details[open]") && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
}

async function fillIn(wait) {
  if (!hasUnfinishedParts()) return;
  // A form that was refused is shown at the address that it was posted to, so the header says which page this is.
  const address = document.querySelector(".as-of [name=back]").value;
  try {
    const response = await fetch(address);
    if (response.ok) takeFreshParts(new DOMParser().parseFromString(await response.text(), "text/html"));
  } catch {
    // The server may be restarting.
  }
  setTimeout(fillIn, wait, Math.min(wait * 1.3, LONGEST_WAIT));
}
setTimeout(fillIn, FIRST_WAIT, FIRST_WAIT);

// Tickers that are already typed stay in front of each suggestion.
async function suggest(field) {
  const typed = field.value;
  if (typed.length > 200) return;
  const [before] = typed.match(/^(?:.*,\s*)?(?:[A-Z0-9.-]+\s+)*/);
  const last = typed.slice(before.length);
  if (!last) return;
  const response = await fetch(`/api/v1/watchlist-suggestions?q=${encodeURIComponent(last)}`);
  const stocks = response.ok ? await response.json() : [];
  if (field.value !== typed) return;
  const options = stocks.map((stock) => new Option(before + (stock.name ?? ""), before + stock.ticker));
  field.list.replaceChildren(...options);
}

for (const field of document.querySelectorAll('input[list="suggested-stocks"]')) {
  let timer;
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => suggest(field).catch(() => {}), 120);
  });
}

// After an edit, the next stock can be typed at once.
if (location.hash === "#watchlist") {
  window.addEventListener("load", () => document.querySelector(".add-stocks input")?.focus());
}
