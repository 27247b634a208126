// On a company's page, this opens a mark or a figure in place, and fetches the peers.
const companyPage = document.querySelector("main.company");
const dialog = document.getElementById("source");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A row of a table becomes a list of its headings and values. Any other entry is shown as it is.
function copyOf(entry) {
  const parts = [...entry.cloneNode(true).children];
  if (!entry.matches("tr")) return element("li", {}, ...parts);
  const headings = entry.closest("table").querySelectorAll("thead th");
  const pairs = parts.flatMap((cell, column) => [
    element("dt", { textContent: headings[column].textContent }),
    element("dd", {}, ...cell.childNodes),
  ]);
  return element("li", {}, element("dl", {}, ...pairs));
}

// A figure in a table is named by its row and its column, and its title has its calculation.
function nameOf(link) {
  const cell = link.closest("td");
  if (!cell) return [];
  const column = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
  const row = cell.parentElement.cells[0].textContent;
  return [element("b", { textContent: `${row} · ${column}` }), element("p", { textContent: link.title })];
}

async function fetchComparison(place) {
  place.setAttribute("aria-busy", "true");
  try {
    const reply = await fetch(place.dataset.comparison);
    const fetched = new DOMParser().parseFromString(await reply.text(), "text/html");
    const comparison = fetched.getElementById("comparison");
    if (comparison) place.replaceChildren(comparison);
  } catch {
    // The link stays, and leads to the same comparison.
  }
  place.removeAttribute("aria-busy");
}

if (companyPage) {
  companyPage.addEventListener("click", (event) => {
    const link = event.target.closest("[data-opens]");
    if (!link) return;
    event.preventDefault();
    event.stopPropagation();
    const entries = link.dataset.opens.split(" ").map((id) => copyOf(document.getElementById(id)));
    const list = element("ul", { className: "company-entries" }, ...entries);
    list.addEventListener("click", (click) => click.target.closest("a") && dialog.close());
    dialog.querySelector("div").replaceChildren(...nameOf(link), list);
    dialog.showModal();
  });
  companyPage.querySelectorAll("[data-comparison]").forEach(fetchComparison);
}
