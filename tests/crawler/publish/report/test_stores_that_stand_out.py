from tests.crawler.publish.report.support import imported, parsed, words


def test_the_command_and_the_report_name_a_store_that_stands_out(tmp_path, capsys):
    rows = [f"Larch,Fog {n} Flower 3.5g,Flower,30\nAlder\x1b[2J,Fog {n} Flower,Flower,30\n" for n in range(100, 120)]
    run = imported(tmp_path, "store,name,category,price\n" + "".join(rows))
    named = capsys.readouterr().out.partition("Stores that stand out")[2]
    assert "Alder" in named
    assert "(cannabis): 20 of 20 sizes are missing" in named
    assert "Larch" not in named
    assert "\x1b" not in named
    for shareable in False, True:
        section = words(parsed(run, shareable=shareable).find(id="quality"))
        assert "Alder" in section
        assert "20 of 20 sizes are missing" in section
        assert "Larch" not in section
