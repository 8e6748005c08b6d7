// The listings behind a number. Every second piece of a text is one that the rules read.
const marked = (pieces = []) => pieces.map((piece, place) => (place % 2 ? make("mark", "", piece) : piece));

function listingCard(card, value) {
  const flags = (card.flags ?? []).map((flag) => make("p", "flag", `Flagged. ${data().flags[flag].join(": ")}`));
  return make(
    "div",
    "card",
    value && make("span", "value", value),
    card.name && make("p", "name", ...marked(card.name)),
    make("p", "", card.facts),
    card.text && make("p", "", "“", ...marked(card.text), "”"),
    ...flags,
    make("p", "aside", [...(card.read ?? []), `Listing id: ${card.id}`].join(" · ")),
  );
}

function showListings(opener) {
  const { title, summary, groups } = data().behind[opener.dataset.behind];
  const parts = groups.flatMap(([heading, cards, values]) => [
    make("h3", "", heading),
    ...cards.map((card, place) => listingCard(data().cards[card], values[place])),
  ]);
  const synthetic = "synthetic" in document.body.dataset && " These listings are synthetic.";
  openDialog(title, make("p", "note", summary, synthetic), ...parts);
}

onClick("[data-behind]", showListings);
onClick("[data-first-listings]", (button) => {
  const opener = button.closest("figure").querySelector("tr:not([hidden]) [data-behind]");
  if (opener) showListings(opener);
});
