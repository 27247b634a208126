// This serves the pages for long reading: a note and a filing.
const contents = document.querySelector(".rail .contents");
const narrow = matchMedia("(max-width: 1040px)");

function placeOf(link) {
  const address = link.getAttribute("href");
  return address.startsWith("#") ? document.getElementById(address.slice(1)) : null;
}

function followTheReader() {
  const links = [...contents.querySelectorAll("a")];
  const onThisPage = links.filter(placeOf);
  // A part of a filing may begin in the middle of an item, whose link leads to the part before.
  const atTheTop = links.find((link) => link.dataset.atTheTop !== undefined);
  const markCurrent = () => {
    const atTheEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 2;
    const whereLinksLand = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
    const line = atTheEnd ? innerHeight : whereLinksLand + 44;
    const current = onThisPage.findLast((link) => placeOf(link).getBoundingClientRect().top <= line) ?? atTheTop;
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
    contents.querySelector("summary span").textContent = current?.textContent ?? "";
  };
  addEventListener("scroll", markCurrent, { passive: true });
  markCurrent();
  const rail = contents.closest(".rail");
  rail.scrollTop = (contents.querySelector("[aria-current]")?.offsetTop ?? 0) - rail.clientHeight + 60;
}

function foldOnAPhone() {
  const fit = () => (contents.open = !narrow.matches);
  narrow.addEventListener("change", fit);
  contents.addEventListener("click", (event) => event.target.closest("a") && fit());
  fit();
}

function stayBelowTheHeader() {
  const header = document.querySelector("body > header");
  const measure = () => document.documentElement.style.setProperty("--header-height", `${header.offsetHeight}px`);
  new ResizeObserver(measure).observe(header);
  measure();
}

// A link from elsewhere in the app, such as a chat, does not say where it came from. The browser knows.
function offerTheWayBack(link) {
  if (!document.referrer.startsWith(`${location.origin}/`)) return;
  if (/^\/(documents|passages)\//.test(new URL(document.referrer).pathname)) return;
  link.href = document.referrer;
  link.hidden = false;
}

if (document.querySelector(".rail")) stayBelowTheHeader();
if (contents) foldOnAPhone();
if (!location.hash) document.querySelector(".passage[autofocus]")?.scrollIntoView();
if (contents) followTheReader();
document.querySelectorAll("[data-back][hidden]").forEach(offerTheWayBack);
