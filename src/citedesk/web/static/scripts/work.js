// This suggests tickers in the form that starts work, and keeps what was typed there but not yet sent.
(() => {
  const form = document.querySelector(".work-form");
  if (!form) return;
  const HANDED_OVER = "work-form";

  // What was changed is kept with the history's entry, so Back and reload bring it back. The language, theme and
  // date switches lead to a new entry, so it is handed over to that.
  function keepChanges() {
    const handed = JSON.parse(sessionStorage.getItem(HANDED_OVER));
    sessionStorage.removeItem(HANDED_OVER);
    const changes = history.state?.changes ?? (handed?.path === location.pathname ? handed.changes : {});
    const keep = () => history.replaceState({ changes }, "");
    const restore = () => {
      for (const [name, value] of Object.entries(changes)) {
        const field = form.elements[name];
        if (field) field[typeof value === "boolean" ? "checked" : "value"] = value;
        if (value) field?.closest?.("details")?.setAttribute("open", "");
      }
    };
    restore();
    keep();
    addEventListener("pageshow", restore); // the browser's own restoring comes after this script
    form.addEventListener("input", ({ target }) => {
      if (target.type === "file") return;
      changes[target.name] = target.type === "checkbox" ? target.checked : target.value;
      keep();
    });
    document.addEventListener("submit", ({ target }) => {
      if (target.matches("[action='/preferences'], [action='/as-of']")) {
        sessionStorage.setItem(HANDED_OVER, JSON.stringify({ path: location.pathname, changes }));
      }
    });
  }

  function suggestTickers() {
    const input = form.elements.tickers;
    const list = form.querySelector("[data-suggestions]");
    const lastWord = () => input.value.match(/[^\s,;]*$/)[0];
    let timer;

    function button(stock) {
      const choice = Object.assign(document.createElement("button"), { type: "button" });
      choice.append(Object.assign(document.createElement("b"), { textContent: stock.ticker }), stock.name ?? "");
      choice.addEventListener("click", () => {
        input.value = `${input.value.slice(0, input.value.length - lastWord().length)}${stock.ticker} `;
        input.dispatchEvent(new Event("input", { bubbles: true }));
        input.focus();
      });
      return choice;
    }

    async function show() {
      const word = lastWord();
      const response = await fetch(`/api/v1/tickers?${new URLSearchParams({ q: word.slice(0, 100) })}`);
      const stocks = response.ok ? await response.json() : [];
      const named = input.value.toUpperCase().split(/[\s,;]+/).slice(0, -1);
      if (word === lastWord()) list.replaceChildren(...stocks.filter((stock) => !named.includes(stock.ticker)).map(button));
    }

    const showOrClear = () => show().catch(() => list.replaceChildren());
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(showOrClear, 120);
    });
    showOrClear();
  }

  // The server would refuse the whole form.
  function refuseLargeFiles() {
    const picker = form.elements.holdings_file;
    const problem = form.querySelector("[data-file-problem]");
    picker.addEventListener("change", () => {
      const tooLarge = picker.files[0]?.size > Number(picker.dataset.largest);
      Object.assign(problem, { hidden: !tooLarge, textContent: picker.dataset.tooLarge });
      if (tooLarge) picker.value = "";
    });
  }

  keepChanges();
  refuseLargeFiles();
  suggestTickers();
})();
