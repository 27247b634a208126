// This fetches a search's passages, which take longer than the rest of its page.
const button = document.querySelector("#found-passages [data-waiting]");

async function showPassages() {
  const place = document.getElementById("found-passages");
  place.replaceChildren(Object.assign(document.createElement("p"), { className: "soft", textContent: button.dataset.waiting }));
  const reply = await fetch(button.href).catch(() => null);
  const page = new DOMParser().parseFromString(reply?.ok ? await reply.text() : "", "text/html");
  const passages = page.getElementById("found-passages");
  if (!passages) return place.replaceChildren(button); // following it shows what went wrong
  place.replaceChildren(...passages.childNodes);
  history.replaceState(null, "", button.href); // Back then returns to the whole page, at the same place
}

if (button) showPassages();
