// This shows a figure's source in place, closes a run's menu, and prints the page.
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
  for (const menu of document.querySelectorAll(".bar details[open]")) {
    if (!menu.querySelector("summary").contains(event.target)) menu.open = false;
  }
  if (event.target.closest("[data-print]")) return window.print();
  if (event.target === source) return source.close();
  const link = event.target.closest("a.cite, svg a[href]");
  const address = link?.getAttribute("href");
  const target = address?.startsWith("#") && document.getElementById(address.slice(1));
  if (!target) return;
  event.preventDefault();
  const parts = target.matches("tr") ? describe(target) : [...target.cloneNode(true).childNodes];
  source.querySelector("div").replaceChildren(...parts);
  source.showModal();
});
