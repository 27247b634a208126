// This suggests stocks for a watchlist, and takes away a digest's quote once it no longer matches its form.

// Tickers that are already typed stay in front of each suggestion.
async function suggest(field) {
  const typed = field.value;
  if (typed.length > 200) return;
  const [before] = typed.match(/^(?:.*,\s*)?(?:[A-Z0-9.-]+\s+)*/);
  const last = typed.slice(before.length);
  if (!last) return;
  const response = await fetch(`/api/v1/tickers?q=${encodeURIComponent(last)}`);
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

document.querySelector(".plan-form")?.addEventListener("input", () => document.querySelector(".digest-quote")?.remove());
