// This shows a figure's source in place, and prints the page.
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
