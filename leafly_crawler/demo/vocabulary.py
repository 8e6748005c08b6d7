"""What invented stores and products are made of. The cities are real; any match with a real business is chance."""

from itertools import product


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


# name, state, ZIP code, latitude, longitude, share of the stores, price level
CITIES = [
    ("Las Vegas", "NV", "89101", 36.17, -115.14, 9, 1.08),
    ("Reno", "NV", "89501", 39.53, -119.81, 5, 0.97),
    ("Henderson", "NV", "89002", 36.04, -114.98, 3, 1.0),
    ("North Las Vegas", "NV", "89030", 36.20, -115.12, 2, 0.9),
    ("Sparks", "NV", "89431", 39.53, -119.75, 2, 0.92),
    ("Carson City", "NV", "89701", 39.16, -119.77, 2, 0.95),
    ("Elko", "NV", "89801", 40.83, -115.76, 1, 1.2),
    ("Pahrump", "NV", "89048", 36.21, -115.98, 1, 0.88),
]
CITIES_NEXT_DOOR = [
    ("Needles", "CA", "92363", 34.85, -114.61, 1, 1.0),
    ("Kingman", "AZ", "86401", 35.19, -114.05, 1, 1.0),
    ("Truckee", "CA", "96161", 39.33, -120.18, 1, 1.0),
]

_PLACES = _words("Quillback, Tinhorn, Alkali, Mothwing, Dry Fork, Ochre, Pinyon Jay, Saltbush, Ninemile, Lantern")
STORE_NAMES = [
    f"{place} {kind}" for kind, place in product(_words("Dispensary, Apothecary, Cannabis Co., & Daughters"), _PLACES)
]
BRANDS = [
    f"{first} {second}"
    for first, second in product(
        _words("Wickerbee, Halfpenny, Old Gantry, Velmora, Tumblecrest, Juniper's Kiln, Brûlot, Farrowgate"),
        _words("Farms, Labs, Kitchen, Reserve"),
    )
]
STRAIN_NAMES = [
    f"{first} {second}"
    for first, second in product(
        _words("Lemon, Midnight, Copper, Mango, Glacier, Velvet, Cherry, Dusty, Neon, Basin"),
        _words("Zeppelin, Lullaby, Tractor, Parfait, Comet, Gondola"),
    )
]
EFFECTS = _words("relaxed, happy, euphoric, uplifted, creative, focused, sleepy, hungry, talkative, energetic, giggly")
TERPENES = _words("myrcene, limonene, caryophyllene, pinene, linalool, humulene, terpinolene, ocimene")
AROMAS = _words("citrus, berry, pine, diesel, pepper, vanilla, lavender, mint, coffee, earth, grape, skunk")
TASTES = _words(
    "Watermelon, Blue Raspberry, Mango Chili, Sour Apple, Peach, Peppermint, Salted Caramel, Espresso, Piña Colada"
)

PITCHES = _words(
    "Made in small batches., A staff favourite since opening day!, Tested by an independent lab.,"
    "Back by request — while stocks last., Good company for a slow Sunday., Our growers’ pick of the season 🌵,"
    "Expect a relaxed and happy evening., Bright and uplifting from the start., Keep out of reach of children."
)
CLAIMS = _words(
    "Customers use it to relieve chronic pain., May help with insomnia., Helps ease anxiety and stress.,"
    "Often chosen to treat nausea and loss of appetite., Helps reduce inflammation and sore joints.,"
    "Used for relief from muscle spasms., Patients say it helps with depression., A gentle sleep aid."
)
NON_CLAIMS = _words(
    "High doses may cause anxiety., Not intended to treat or cure any disease., All of the lift without the anxiety."
)
GEAR = _words("510 Battery, Four-Piece Grinder, Hemp Rolling Papers 50ct, Glass Spoon Pipe, Logo T-Shirt, Stash Jar")
