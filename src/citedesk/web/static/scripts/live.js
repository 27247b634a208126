// This keeps a running task's page fresh.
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
