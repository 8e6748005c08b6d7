"""Which store is which licence."""

import random

import pytest

from leafly_crawler.study.coverage.matching import Matching, Side
from leafly_crawler.study.coverage.sites import Likeness, Town, make_site, read_names, read_street, split_town

HERE = (39.50123, -119.80123)


def north(metres):
    return HERE[0] + metres / 111_195, HERE[1]


def site(name, address="", city="Reno", **more):
    return make_site([name], address=address, city=city, state="NV", **more)


def pairs(stores, licences, others=()):
    return sorted((s, n, str(by)) for s, n, by in Matching(stores, licences, list(others)).matches)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("12 North Alder Street", "12 Alder St N, Suite 4"),
        ("12 W. Third Ave.", "12 3rd Avenue West #B"),
        ("900 NM-47", "900 State Highway 47"),
        ("900 Route 9", "900 Hwy 9, Unit 2"),
        ("45 Saint Clair Pl", "45 St. Clair Place"),
        ("7 E St", "7 E Street"),
        ("300 Quarry Blvd North East", "300 Quarry NE"),
        ("61-B Peña Rd", "61 Pena Road Ste B"),
        ("Suite 5, 88 State St", "88 State Street"),
    ],
)
def test_two_spellings_of_an_address_agree(one, other):
    assert read_street(one).likeness(read_street(other)) == Likeness.SAME


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("12 Alder St", "14 Alder St"),
        ("12 N Alder St", "12 S Alder St"),
        ("12 5th St", "12 5th Ave"),
        ("12 115th St", "12 116th St"),
        ("12 Avenue B", "12 Avenue C"),
        ("12 County Road 4", "12 County Road 9"),
        ("12 Alder St NE", "12 Alder St NW"),
    ],
)
def test_other_buildings_do_not(one, other):
    assert read_street(one).likeness(read_street(other)) != Likeness.SAME


@pytest.mark.parametrize(
    ("cell", "street", "town"),
    [
        ("1 Elm St, Ste 2, Carson City, NV 89701-1234", "1 Elm St, Ste 2", Town("Carson City", "NV", "89701")),
        ("1 Elm St, Elko NV 89801, USA", "1 Elm St", Town("Elko", "NV", "89801")),
        ("1 Elm St, Elko, Nevada", "1 Elm St", Town("Elko", "NV", "")),
        ("1 Elm St, Suite 200", "1 Elm St, Suite 200", Town()),
        ("1 Elm St, NE", "1 Elm St, NE", Town()),
    ],
)
def test_an_address_in_one_cell_gives_its_town(cell, street, town):
    assert split_town(cell) == (street, town)


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("Juniper Hill Dispensary - Midtown (NOW OPEN)", "JUNIPER HILL, L.L.C.", True),
        ("Sage & Stone", "TQ Holdings Inc dba Sage and Stone Cannabis Co.", True),
        ("SunPetal", "Sun Petal Reno LLC", True),
        ("The Dispensary", "The Dispensary, LLC", True),
        ("The Dispensary", "Juniper Dispensary", False),
        ("Reno Cannabis", "Reno Remedies", False),
        ("Green Cannabis Co", "Green Heron", False),
    ],
)
def test_names(one, other, agree):
    assert read_names([one], "Reno", "NV").agree(read_names([other], "Reno", "NV")) is agree


@pytest.mark.parametrize(
    ("store", "licence", "evidence"),
    [
        (site("Juniper", number="rd 0017"), site("TQ Inc", "9 Oak St", number="RD-0017"), "licence number"),
        (site("Juniper", "1 Elm St"), site("Juniper LLC", "1 Elm Street"), "address and name"),
        (site("Juniper", "1 Elm St", point=HERE), site("Juniper", "70 Oak St", point=north(90)), "distance and name"),
        (site("Juniper", "1 Elm St"), site("TQ Inc", "1 Elm St, Suite 2"), "address"),
        (site("Juniper", point=HERE), site("TQ Inc", "1 Elm St", point=north(10)), "distance"),
        (site("Juniper - Reno"), site("Juniper LLC", "1 Elm St"), "name and town"),
        (site("Juniper", "1 Elm St"), site("Juniper LLC", city=""), "name"),
        (site("Juniper", "1 Elm St"), site("Juniper", "1 Elm St", "Elko"), None),
        (site("Juniper", "1 Elm St"), site("Juniper", "800 Oak St"), None),
        (site("Juniper", point=HERE), site("Juniper", point=north(3_000)), None),
        (site("Juniper", "1 Elm St", point=HERE), site("Sage", "3 Elm St", point=north(10)), None),
        (site("Juniper", "1 Elm St #1"), site("Sage", "1 Elm St Ste 2"), None),
        (site("Juniper", point=(39.5, -119.8)), site("Sage", point=(39.5, -119.8)), None),
        (site("Juniper", number="Pending"), site("Sage", number="Pending"), None),
        (site("Juniper Hill"), site("Juniper", city=""), None),
        (site("Juniper", "1 Elm St"), make_site(["Juniper"], address="1 Elm St", city="Reno", state="TX"), None),
    ],
)
def test_evidence(store, licence, evidence):
    assert pairs([store], [licence]) == ([(0, 0, evidence)] if evidence else [])


def test_a_chain_is_never_matched_by_its_name():
    branches = [site("Juniper - North", "1 Elm St"), site("Juniper - South", "800 Oak St")]
    assert pairs(branches, [site("Juniper LLC", city="")]) == []
    assert pairs([site("Juniper")], branches) == []
    last_one_left = pairs([branches[0], site("Juniper")], branches)
    assert last_one_left == [(0, 0, "address and name")]


def test_a_chains_one_number_needs_an_address():
    licences = [site("TQ", address, number="77") for address in ("1 Elm St", "800 Oak St", "5 Ash St")]
    stores = [site("Juniper", "800 Oak St", number="77"), site("Juniper", number="77")]
    assert pairs(stores, licences) == [(0, 1, "licence number")]


def test_neighbours_in_one_building_are_told_apart_by_name_or_unit_or_not_at_all():
    licences = [site("Sage", "1 Elm St Ste A"), site("Juniper", "1 Elm St Ste B")]
    assert pairs([site("Juniper", "1 Elm St")], licences) == [(0, 1, "address and name")]
    assert pairs([site("Pinyon", "1 Elm St #B")], licences) == [(0, 1, "address")]
    assert pairs([site("Pinyon", "1 Elm St")], licences) == []


def test_the_shop_of_an_expired_licence_is_not_taken_for_the_next_tenant():
    store, tenant = site("Juniper", "1 Elm St"), site("Sage", "1 Elm St")
    assert pairs([store], [tenant], others=[site("Juniper LLC", "1 Elm St")]) == []


def test_each_listing_of_a_shop_gets_the_licence_of_its_market():
    licences = [site("TQ Med", "1 Elm St", market="Medical"), site("Sage", "1 Elm St", market="Adult-Use")]
    stores = [site("Juniper", "1 Elm St", market=market) for market in ("recreational", "medical")]
    assert Side(licences).premises == [0, 0]
    assert pairs(stores, licences) == [(0, 1, "address"), (1, 0, "address")]


@pytest.mark.parametrize("seed", range(20))
def test_matches_are_one_to_one(seed):
    pick = random.Random(seed).choice

    def some():
        return [
            site(
                pick(["Juniper", "Sage", "Pinyon Hill"]),
                pick(["", "1 Elm St", "1 Elm St #2", "3 Oak Ave"]),
                number=pick(["", "", "1", "2"]),
                point=pick([None, HERE, north(100)]),
            )
            for _ in range(12)
        ]

    stores, licences, _ = zip(*pairs(some(), some()), strict=True)
    assert len(set(stores)) == len(stores) == len(set(licences))
