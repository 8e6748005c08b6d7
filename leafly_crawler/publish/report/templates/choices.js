// The sector, place and form that the reader chose. Every figure for them is already in the page.
function chooseForm(view, form) {
  for (const figure of all("figure", view)) {
    const rows = all("tr[data-form]", figure);
    if (!rows.length) continue;
    for (const row of rows) row.hidden = form ? row.dataset.form !== form : "onRequest" in row.dataset;
    figure.hidden = rows.every((row) => row.hidden);
    const hasOthers = rows.some((row) => row.dataset.form !== form);
    all(".all-forms", figure).forEach((note) => (note.hidden = !form || !hasOthers));
    cut(figure);
  }
  all("section", view).forEach((section) => (section.hidden = !section.querySelector("figure:not([hidden])")));
}

function choose() {
  const menus = ["sector", "place", "form"].map(byId);
  const [sector, place, form] = menus.map((menu) => menu?.value ?? "");
  for (const view of all(".view")) {
    const isPlace = place ? view.dataset.place === place : "first" in view.dataset;
    const hasForm = !form || all("tr[data-form]", view).some((row) => row.dataset.form === form);
    const isShown = isPlace && hasForm && (!sector || view.dataset.sector === sector);
    all(`[data-view="${view.dataset.view}"]`).forEach((part) => (part.hidden = !isShown));
    if (isShown) chooseForm(view, form);
  }
  const names = menus.filter((menu) => menu?.value).map((menu) => menu.selectedOptions[0].text);
  const isEmpty = !document.querySelector(".view:not([hidden])");
  byId("chosen").hidden = !names.length;
  byId("chosen").textContent = isEmpty
    ? `There are no listings for: ${names.join(", ")}.`
    : `Chosen: ${names.join(", ")}. The headlines, places, brands and stores, and data quality are of the whole run.`;
}

document.addEventListener("change", (event) => {
  if (!event.target.matches("select")) return;
  choose();
  if (document.querySelector("main").getBoundingClientRect().top < 0) document.querySelector("main").scrollIntoView();
});
