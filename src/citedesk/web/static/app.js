// Every page works without this. It shows a figure's source in place, and keeps a running task's page fresh.
"use strict";

const source = document.getElementById("source");

function describe(target) {
  const list = document.createElement("dl");
  const headings = target.closest("table").querySelectorAll("thead th");
  [...target.children].forEach((cell, column) => {
    list.append(
      Object.assign(document.createElement("dt"), { textContent: headings[column].textContent }),
      Object.assign(document.createElement("dd"), { textContent: cell.textContent }),
    );
  });
  return [list];
}

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) return window.print();
  if (event.target === source) return source.close();
  const link = event.target.closest("a.cite, svg a[href]");
  const target = link && document.getElementById(link.getAttribute("href").slice(1));
  if (!target) return;
  event.preventDefault();
  const parts = target.matches("tr") ? describe(target) : [...target.cloneNode(true).childNodes];
  source.querySelector("div").replaceChildren(...parts);
  source.showModal();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.target.matches("[data-send]")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  try {
    const response = await fetch(location.href);
    if (response.redirected) return location.replace(response.url);
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[data-live]");
    if (!fresh) return location.reload();
    if (fresh.innerHTML !== live.innerHTML) live.replaceChildren(...fresh.childNodes);
  } catch {
    // The server may be restarting.
  }
  setTimeout(refresh, 500);
}
setTimeout(refresh, 250);
