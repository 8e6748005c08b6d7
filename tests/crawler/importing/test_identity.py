import pytest

ROWS = ["1,North,Gelato,1g,10", "1,North,Gelato,3.5g,30", "1,South,Gelato,1g,10", "1,North,Gelato,1g,11"]


def table(header, rows):
    return "\n".join([header, *rows])


def test_only_identical_rows_share_a_made_id_whatever_their_order(load):
    ids = load(table("sku,store,name,size,price", [*ROWS, ROWS[0]]))["listing_id"]
    assert len(set(ids)) == 4 and ids[4] == ids[0]
    assert load(table("sku,store,name,size,price", ROWS[::-1]))["listing_id"] == ids[3::-1]


def test_any_cell_tells_rows_apart(load):
    rows = ["a,,,", "a,x,,", "a,,x,", "a,,,ask", "a,,,call"]
    assert len(set(load(table("name,brand,note,price", rows))["listing_id"])) == 5


def test_own_ids_are_kept_and_gaps_are_filled(load):
    first, second, third, again = load("listing_id,name,price\n007,a,1\n,b,1\nNA,c,1\n007,a,2\n")["listing_id"]
    assert first == again == "007"
    assert len({second, third} - {None, "NA"}) == 2


def test_different_listings_under_one_id_are_kept_apart(load):
    imported = load(
        "listing_id,name\n1,a\n2,b\n3,same\n", "listing_id,name\n1,c\n3,same\n", values={"dispensary_name": "A"}
    )
    ids = imported["listing_id"]
    assert ids[0] != ids[3] and ids[0].startswith("1~") and ids[3].startswith("1~")
    assert (ids[1], ids[2], ids[4]) == ("2", "3", "3")
    assert "1 listing_id values" in imported.warnings


def test_a_dated_table_may_rename_a_listing(load):
    assert load("listing_id,name,fetched_at\n1,old,2025-01-01\n1,new,2025-02-01\n")["listing_id"] == ["1", "1"]


def test_stores_get_a_row_and_rows_without_one_keep_their_place(load):
    imported = load("name,Store,zip,lat\na,North,,42.35\nb,North,02134,\nc,,89101,36.1\n")
    assert imported["dispensary_id"] == imported["dispensary_name"] == ["North", "North", None]
    (store,) = imported.stores
    assert [store[fact] for fact in ("name", "zip", "latitude", "menu_status")] == ["North", "02134", 42.35, "imported"]
    assert (imported["zip"][2], imported["latitude"][2]) == ("89101", 36.1)


def test_spellings_of_a_name_are_one_store_and_a_footer_is_none(load):
    imported = load("store,name\nnorth  leaf,a\nNorth Leaf,b\nSource: own survey,\n")
    assert imported["dispensary_id"] == ["North Leaf", "North Leaf"]
    assert [store["name"] for store in imported.stores] == ["North Leaf"]
    assert [reject["reason"] for reject in imported.rejects] == ["the row is a note"]


def test_branches_of_a_chain_are_different_stores(load):
    imported = load("name,dispensary,city\na,Leaf,Reno\nb,Leaf,Elko\nc,Solo,Reno\n", "name,store_id\nd,9\n")
    assert imported["dispensary_id"] == ["Leaf, reno", "Leaf, elko", "Solo", "9"]
    assert {s["dispensary_id"]: s["name"] for s in imported.stores} == {
        "Leaf, reno": "Leaf",
        "Leaf, elko": "Leaf",
        "Solo": "Solo",
        "9": "9",
    }


@pytest.mark.parametrize(
    ("names", "stores", "categories"),
    [
        (["north.csv", "south.csv"], ["north", "south"], [None, None]),
        (["north/menu.csv", "south/menu.csv"], ["north", "south"], [None, None]),
        (["flower.csv", "vapes.csv"], [None, None], ["flower", "vapes"]),
        (["page1.csv", "page2.csv"], [None, None], [None, None]),
        (["a_flower.csv", "a_vapes.csv", "b_vapes.csv"], ["a", "a", "b"], ["flower", "vapes", "vapes"]),
        (["Cloud Vapes.csv", "Elm Vapes.csv"], ["Cloud Vapes", "Elm Vapes"], [None, None]),
    ],
)
def test_the_names_of_files_say_what_their_rows_do_not(load, tmp_path, names, stores, categories):
    for name in names:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text("name,price\nFig,9\n")
    (tmp_path / "in" / "cookies.json").write_text('[{"name": "id", "value": "1", "domain": "a.example"}]')
    (tmp_path / "in" / "package.json").write_text('{"name": "scraper", "description": "Reads menus."}')
    imported = load(tmp_path / "in")
    assert (imported["dispensary_name"], imported["category"]) == (stores, categories)
    assert [file.endswith(name) for file, name in zip(imported["source_file"], names, strict=True)] == [True] * len(
        names
    )
    assert len(set(imported["listing_id"])) == len(set(zip(stores, categories, strict=True)))


def test_two_files_may_each_have_a_store_7(load):
    imported = load("store_id,store,name\n7,North,a\n8,Elm,a\n", "store_id,store,name\n7,South,a\n8,ELM,b\n")
    north, elm, south, same = imported["dispensary_id"]
    assert north != south and north.startswith("7~") and elm == same == "8"
    assert len(imported.stores) == 3


def test_a_listing_has_one_id_on_all_its_dates(load):
    rows = ["Fig,30,2025-01-01", "Fig,28,2025-01-08", "Plum,9,2025-01-01", "Plum,5,2025-01-01", "Plum,9,2025-01-08"]
    imported = load(table("name,price,date", rows))
    fig, later_fig, plum, other_plum, later_plum = imported["listing_id"]
    assert fig == later_fig and plum == later_plum != other_plum
    assert "2 older rows" in imported.warnings and "leafly panel" in imported.warnings
    assert "leafly panel" in load("listing_id,name,fetched_at\n1,a,2025-01-01\n1,a,2025-02-01\n").warnings
    assert load("name,date\na,2025-01-01\nb,2025-02-01\n").warnings == ""


def test_files_named_by_date_are_waves_of_one_store(load, tmp_path):
    for day, price in ("2025-01-01", 30), ("2025-01-08", 28):
        (tmp_path / f"menu_{day}.csv").write_text(f"name,price\nFig,{price}\n")
    imported = load(*sorted(tmp_path.glob("*.csv")))
    assert [time.day for time in imported["fetched_at"]] == [1, 8]
    assert (len(set(imported["listing_id"])), imported.stores) == (1, [])


def test_a_menu_that_is_said_to_be_cut_stays_so(load):
    rows = ["A,a,complete", "B,a,complete", "B,b,Partial", "C,a,", "D,a,ok", "E,a,stopped at page 3"]
    statuses = [store["menu_status"] for store in load(table("store,name,menu_status", rows)).stores]
    assert statuses == ["complete", "incomplete", "imported", "complete", "incomplete"]


def test_our_own_export_comes_back_with_its_stores(load, tmp_path):
    (tmp_path / "products.csv").write_text(
        "\ufefflisting_id,dispensary_id,platform,source_file,name,variant,category,source_category,quantity,thc,thc_pct\n"
        "1,7,weedmaps,a.json,'=Fig,7g,vape,Carts,2,,80\n"
    )
    (tmp_path / "dispensaries.csv").write_text(
        "\ufeffdispensary_id,name,menu_status,items_found\n7,A,incomplete,1\n8,B,failed,\n"
    )
    imported = load(tmp_path / "products.csv")
    columns = "platform source_file name category quantity size thc".split()
    assert [imported[column][0] for column in columns] == ["weedmaps", "a.json", "=Fig", "Carts", 2, None, None]
    assert [(s["name"], s["menu_status"], s["items_found"]) for s in imported.stores] == [
        ("A", "incomplete", 1),
        ("B", "failed", None),
    ]
