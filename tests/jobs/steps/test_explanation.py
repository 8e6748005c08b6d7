import pytest
from typer.testing import CliRunner

from leafly_crawler.cli.app import build_app
from leafly_crawler.errors import InputError
from mapreduce_jobs.sectors.cannabis.reasons import REASONS
from tests.jobs.sectors.cannabis.support import extract_all, read_cases


def explain(*arguments):
    return CliRunner().invoke(build_app(["explain"]), ["explain", *arguments], catch_exceptions=False).output


def test_it_shows_tokens_readings_and_reasons():
    output = explain("Lime Gummies 100mg 10pk", "--category", "Flower")
    assert "lime gummies<PIECE> 100<NUMBER> mg<MG_UNIT> 10<NUMBER> pk<COUNT_UNIT>" in output
    assert '"10pk": 10 count' in output
    assert output.index('edible 10: "Gummies" 4') < output.index('flower 5: "Flower" 5')
    assert "thc_mg_piece = 10" in output and REASONS.of_rules["package_over_count"] in output
    assert "form_conflict: The name gives another form" in output


def test_it_shows_what_was_set_aside():
    output = explain("Harbor Haze 3.5g", "--description", "It typically tests at 22% THC.")
    assert 'usual level\n  "22% THC"' in output and "thc_pct" not in output


def test_a_nicotine_product_gets_its_own_rules():
    output = explain("Mango Nic Salt E-Liquid 30ml 50mg")
    assert "Read by the nicotine rules" in output and "nicotine_mg_ml = 50" in output
    assert "Read by the cannabis rules" in explain("Mango E-Liquid 30ml", "--sector", "cannabis")


def test_it_uses_the_users_lists(tmp_path):
    (tmp_path / "claims.txt").write_text("[glaucoma]\neye pressure")
    assert "claims = glaucoma" in explain("Gummies", "--description", "Eases eye pressure.", "--words", str(tmp_path))


@pytest.mark.parametrize("arguments", [(), (" ",), ("1mg " * 6000,)])
def test_no_text_or_too_much_is_refused(arguments):
    with pytest.raises(InputError):
        explain(*arguments)


def test_every_rule_has_a_reason():
    _, evidence = extract_all([listing for listing, _ in read_cases()])
    assert {line["rule"] for line in evidence} - set(REASONS.of_rules) == {"unit_price"}
