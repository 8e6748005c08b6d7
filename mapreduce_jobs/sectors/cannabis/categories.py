"""One name for the categories that stores spell in several ways."""

CATEGORIES = {
    "flower": "flower, flowers, bud, buds, dried flower, whole flower",
    "preroll": "preroll, prerolls, pre roll, pre rolls, joint, joints",
    "vape": "vape, vapes, vaporizer, vaporizers, vape pen, vape pens, cartridge, cartridges, cart, carts",
    "concentrate": "concentrate, concentrates, extract, extracts",
    "edible": "edible, edibles",
    "beverage": "beverage, beverages, drink, drinks",
    "tincture": "tincture, tinctures",
    "capsule": "capsule, capsules",
    "topical": "topical, topicals",
    "plant": "seed, seeds, clone, clones, seeds clones, plants",
    "accessory": "accessory, accessories, gear, merch, merchandise, apparel",
    "other": "other, others, misc, miscellaneous",
}
