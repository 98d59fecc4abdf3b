from contextlib import suppress

import pytest
import tomlkit
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from overland.config.rulebook import load_rules
from overland.rules.checks import Result
from overland.rules.errors import InputError
from overland.rules.ruleset import Rate


@pytest.fixture
def house(tmp_path):
    def load(text):
        (tmp_path / "house.toml").write_text(text, "utf-8-sig", newline="\r\n")
        return load_rules("house.toml", tmp_path)

    return load


def test_an_empty_house_file_changes_nothing(house):
    assert house("") == load_rules() == load_rules("standard")


def test_a_house_file_changes_only_what_it_names(house):
    rules, standard = house('[rates.Hard]\nFailure = "s / 3"'), load_rules()
    assert rules.grounds["jungle"] == standard.grounds["jungle"] | {Result.FAILURE: Rate(1 / 3)}
    assert rules.grounds["open"] == standard.grounds["open"]


@pytest.mark.parametrize(
    ("formula", "km"),
    [("S", 8), ("2S", 16), ("3*S/4 - 0.5", 5.5), ("1.5 × S", 12), ("S − 9", 0), (2, 2)],
)
def test_rates_are_formulas_in_the_party_speed(house, formula, km):
    assert house(tomlkit.dumps({"road_rate": formula})).road.at(8) == km


def test_a_new_terrain_answers_to_its_name_and_words_in_either_number(house):
    rules = house('[terrain.Hills]\nrates = "Hard"\nwords = ["gully", "passes", "the high ice"]')
    names = ["Green Hill", "Gullies", "Ash Pass", "Upon the High Ice"]
    assert {rules.kind_named(name) for name in names} == {"hills"}
    assert rules.grounds["hills"] == rules.grounds["mountains"]


def test_house_words_add_to_the_shipped_ones_and_can_take_one_over(house):
    rules = house('[terrain.open]\nwords = ["woodland", "Forêt"]')
    names = ["Woodlands", "FORET", "Plains", "Forest"]
    assert [rules.kind_named(name) for name in names] == ["open", "open", "open", "dense woods"]


def test_the_d20_rules():
    rules = load_rules("D20")
    assert (str(rules.check.dice_for(3, 2)), rules.check.result(15)) == ("2d20kh1+3", "success")
    assert (rules.unit, rules.check.sheet_rolls) == ("mi", True)
    assert rules.grounds[rules.kind_named("The Moors")][Result.SUCCESS].at(8) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('road_rate = "S/0"', 'road_rate: "S/0" is not a rate.'),
        ("[check]\nside = 20", 'check.side: unknown key. Did you mean "sides"?'),
        ("[check.bands]\nsuccess = 30", "check.bands: a better result cannot need a lower total"),
        ("[check.bands]\ncomplete_success = 30", 'Did you mean "complete-success"'),
        ('[rates.icy]\nsuccess = "S"', "rates.icy.no-navigator: this key is missing."),
        ('[terrain.ice]\nrates = "hrad"', "terrain.ice.rates: this should be one of easy, hard"),
        ('[terrain.road]\nrates = "easy"', "Set road_rate instead."),
        ('[terrain.open]\nwords = ["42"]', 'terrain.open.words[1]: "42" should be from 1 to 4'),
        ("a." * 990 + "a = 1", "a: unknown key."),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_names_the_house_file_and_the_key(house, text, message):
    with pytest.raises(InputError, match=r"house\.toml: ") as refused:
        house(text)
    assert message in str(refused.value)


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.text("Ss0123456789.*/+- e") | st.text() | st.floats() | st.integers())
def test_any_formula_is_a_finite_rate_or_refused_in_words(house, formula):
    with suppress(InputError):
        assert 0 <= house(tomlkit.dumps({"road_rate": formula})).road.at(6) < 1e20
