// Picking a date in the header's calendar applies it at once. A typed date waits for Enter or the button.
const picker = document.querySelector(".as-of input[type=date]");
let typing = false;

picker?.addEventListener("keydown", () => (typing = true));
picker?.addEventListener("pointerdown", () => (typing = false));
picker?.addEventListener("change", () => typing || picker.form.requestSubmit());
