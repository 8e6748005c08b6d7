// Sorting, and the first rows of a long table.
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

function cut(figure) {
  const most = Number(figure.dataset.rowsAtFirst);
  const rows = all("tbody tr:not([hidden])", figure);
  rows.forEach((row, place) => row.classList.toggle("beyond", place >= most));
  const button = figure.querySelector("[data-more]");
  if (!button) return;
  const isWhole = figure.classList.contains("whole");
  button.parentElement.hidden = rows.length <= most;
  button.textContent = isWhole ? `Show the first ${most} rows` : `Show all ${rows.length.toLocaleString("en")} rows`;
  button.setAttribute("aria-expanded", isWhole);
}

function sortKey(text, isNumber) {
  const number = isNumber ? /-?\d[\d,]*\.?\d*/.exec(text) : null;
  if (number) return Number(number[0].replaceAll(",", ""));
  return /^\d+ \w{3} \d{4}$/.test(text) ? new Date(text).toISOString() : text;
}

function sortBy(heading) {
  const table = heading.closest("table");
  const isNumber = heading.classList.contains("number");
  const was = heading.getAttribute("aria-sort");
  const sign = (was ? was === "ascending" : isNumber) ? -1 : 1;
  all("[aria-sort]", table).forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keyed = all("tbody tr", table).map((row) => [sortKey(row.cells[heading.cellIndex].textContent, isNumber), row]);
  keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * (isNumber ? a - b : collator.compare(a, b)));
  keyed.forEach(([, row]) => table.tBodies[0].append(row));
  cut(table.closest("figure"));
}

whenReady(() => {
  for (const heading of all("figure thead th")) {
    const button = make("button", "link", heading.textContent);
    button.title = "Sort by this column";
    heading.replaceChildren(button);
  }
});
onClick("figure thead th", sortBy);
onClick("[data-more]", (button) => {
  const figure = button.closest("figure");
  figure.classList.toggle("whole");
  cut(figure);
  button.scrollIntoView({ block: "nearest" });
});
