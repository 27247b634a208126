// Files that are dropped anywhere on a page with the upload form are sent at once, unless they are too large.
const MOST_FILES = 1000;
const form = document.querySelector("[data-upload]");

function holdsFiles(event) {
  return event.dataTransfer.types.includes("Files");
}

function fits() {
  const bytes = [...form.elements.files.files].reduce((sum, file) => sum + file.size, 0);
  const tooLarge = bytes > Number(form.dataset.mostMb) * 2 ** 20 || form.elements.files.files.length > MOST_FILES;
  form.querySelector(".problem").hidden = !tooLarge;
  return !tooLarge;
}

if (form) {
  const button = form.querySelector("button");
  const label = button.textContent;

  document.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    form.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => form.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    form.classList.remove("dragging");
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    form.querySelector("[data-folder]").hidden = !hasFolder;
    if (hasFolder) return;
    form.elements.files.files = event.dataTransfer.files;
    form.requestSubmit();
  });
  form.addEventListener("change", fits);
  form.addEventListener("submit", (event) => {
    if (!fits()) return event.preventDefault();
    button.textContent = form.dataset.sending;
    button.disabled = true;
  });
  // Back can bring the page up as it was left.
  window.addEventListener("pageshow", () => {
    button.textContent = label;
    button.disabled = false;
  });
}
