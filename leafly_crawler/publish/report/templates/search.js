// Any brand or store, with its figures beside the run's.
const MATCHES_SHOWN = 12;
const fold = (text) => text.normalize("NFD").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
let foldedNames;

function comparison([, about, figures]) {
  const row = (tag, cells) => make("tr", "", ...cells.map((text, place) => make(tag, place > 1 ? "number" : "", text)));
  const rows = figures.map(([place, value, n]) => {
    const [what, among, overall, overallN] = data().overall[place];
    return row("td", [what, among, value, n, overall, overallN]);
  });
  const headings = row("th", ["Figure", "Among", "Its own", "n", "Whole run", "n"]);
  const table = make("div", "scroll", make("table", "data", make("thead", "", headings), make("tbody", "", ...rows)));
  table.tabIndex = 0;
  return [make("p", "note", about), rows.length ? table : make("p", "", "It has no figures.")];
}

function matchesOf(query) {
  const { entries } = data();
  foldedNames ??= entries.map(([name]) => fold(name));
  const whole = fold(query);
  const words = query.split(/\s+/).map(fold).filter(Boolean);
  const fits = (place) =>
    whole ? words.every((word) => foldedNames[place].includes(word)) : entries[place][0].includes(query);
  const rank = (place) => (foldedNames[place] === whole ? 0 : foldedNames[place].startsWith(whole) ? 1 : 2);
  return [...entries.keys()].filter(fits).sort((a, b) => rank(a) - rank(b));
}

function search(query) {
  if (!query) return [];
  const [best, ...others] = matchesOf(query);
  if (best === undefined) return [make("p", "", "No brand or store has that name.")];
  const links = others.slice(0, MATCHES_SHOWN).map((place) => {
    const [name, about] = data().entries[place];
    const button = make("button", "link", name);
    button.dataset.entry = place;
    return make("li", "", button, make("span", "note", ` ${about.split(" · ").slice(0, 2).join(", ")}`));
  });
  const more = others.length > MATCHES_SHOWN ? `, of which ${MATCHES_SHOWN} are here. Type more to narrow them` : "";
  const rest = [make("p", "note", `Other matches: ${others.length.toLocaleString("en")}${more}.`), make("ul", "", ...links)];
  const entry = data().entries[best];
  return [...(others.length ? rest : []), make("h3", "", entry[0]), ...comparison(entry)];
}

document.addEventListener("input", (event) => {
  if (event.target.id !== "search") return;
  const found = byId("found");
  found.replaceChildren(...search(event.target.value.trim()));
  const top = found.getBoundingClientRect().top;
  if (top < 0 || top > innerHeight * 0.6) found.scrollIntoView();
});
onClick("[data-entry]", (button) => {
  const entry = data().entries[button.dataset.entry];
  openDialog(entry[0], ...comparison(entry));
});
