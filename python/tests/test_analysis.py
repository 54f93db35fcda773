import dataclasses
import json
import pickle
from pathlib import Path

import pandas as pd
import pytest

import sparselife as sl

TESTS = Path(__file__).parents[2] / "tests"


def test_fates_are_those_of_the_literature():
    names = ["block", "pulsar", "glider", "diehard", "acorn", "gosper-gun"]
    table = pd.DataFrame([sl.analyze(name) for name in names], index=names)
    kinds = ["still-life", "oscillator", "spaceship", "dies", "stabilizes", "grows"]
    assert table.kind.tolist() == kinds
    assert table.loc["acorn", ["lifespan", "final_population"]].tolist() == [5206, 633]
    assert table.loc["pulsar", ["period", "rotor", "stator", "mod"]].tolist() == [3, 64, 24, 3]
    assert table.machine["gosper-gun"]["emits"] == {"xq4_153": 1}


def test_a_limit_makes_the_fate_unknown():
    fate = sl.analyze("acorn", max_generations=100)
    assert (fate.kind, fate.limit, fate.lifespan) == ("unknown", "generations", None)


def test_a_ship_of_brians_brain_moves_at_the_speed_of_light():
    fate = sl.analyze(sl.Pattern.from_array([[1, 1], [2, 2]], rule="Brian's Brain"))
    assert (fate.kind, fate.period, fate.dx, fate.dy) == ("spaceship", 1, 0, -1)


def test_objects_and_matches_lie_where_they_were_put():
    glider = sl.Pattern("glider")
    scene = glider.at(5, -3) | glider.flip_x().at(30, 10) | sl.Pattern("r-pentomino").at(0, 40)
    found = sl.objects(scene)
    columns = pd.DataFrame(found)[["name", "x", "y", "direction"]]
    assert columns.to_numpy().tolist() == [["glider", 5, -3, "SE"], ["glider", 30, 10, "SW"]]
    assert found.active == [sl.ActiveRegion(x=0, y=40, width=3, height=3, population=5)]
    matches = sl.find(glider, scene)
    assert pd.DataFrame(matches)[["x", "y"]].to_numpy().tolist() == [[5, -3], [30, 10]]
    for match in matches:
        assert glider.transform(match.transform).advance(match.phase).at(match.x, match.y) <= scene
    assert sl.find(glider, scene, limit=0)
    assert not sl.find("block", scene)
    assert (
        list(sl.find("block", scene).to_dataframe())
        == list(matches.to_dataframe())
        == ["x", "y", "transform", "phase"]
    )


def test_a_census_counts_what_each_soup_leaves():
    census = sl.census("demo", 12, symmetry="D2_+1", size=(10, 6), density=0.4)
    ashes = pd.DataFrame([sl.analyze(census.soup(f"demo{n}")).census or {} for n in range(12)])
    table = pd.DataFrame(census).set_index("apgcode")
    assert table["count"].to_dict() == census.objects == ashes.sum().to_dict()
    assert pickle.loads(pickle.dumps(census)) == census
    assert json.loads(json.dumps(dataclasses.asdict(census)))["soups"] == 12


def test_each_name_in_a_census_is_a_pattern():
    for row in sl.census("demo", 50):
        if row.name:
            assert sl.analyze(row.name).apgcode == row.apgcode


def test_a_random_soup_is_named_so_that_it_can_be_had_again():
    soup = sl.Pattern("random")
    assert sl.Pattern(soup.name) == soup != sl.Pattern("random")


def test_a_census_goes_on_from_its_checkpoint(tmp_path):
    path = tmp_path / "census.json"
    sl.census("demo", 30, checkpoint=path)
    assert sl.census("demo", 50, checkpoint=path) == sl.Census.load(path) == sl.census("demo", 50)
    with pytest.raises(sl.CheckpointError, match="its seed is"):
        sl.census("other", 50, checkpoint=path)


@pytest.mark.parametrize("name", ["census-v1.json", "census-v2.json", "census-v3.json"])
def test_a_stored_census_opens(name):
    path = TESTS / "samples" / name
    assert sl.Census.load(path).objects == json.loads(path.read_text())["objects"]


def test_a_census_runs_under_generations():
    census = sl.census("demo", 5, rule="23/36/3")
    assert (census.rule, census.soups) == ("23/36/3", 5)
    ashes = [sl.analyze(census.soup(f"demo{n}")).census or {} for n in range(5)]
    assert census.objects == pd.DataFrame(ashes).sum().to_dict()


def test_a_claimed_period_is_checked():
    assert sl.analyze("lwss", period=1000).period == 4
    with pytest.raises(ValueError, match="does not come back"):
        sl.analyze("lwss", period=6)


def test_an_explosion_is_called_so():
    fate = sl.analyze(sl.Pattern("soup:abc", rule="B2/S"), time_limit=None)
    assert (fate.kind, fate.explodes) == ("grows", True)


def test_objects_are_sought_up_to_a_period():
    assert [it.period for it in sl.objects("pentadecathlon", max_period=15)] == [15]
    assert sl.objects("pentadecathlon", max_period=14).objects == []


def test_find_sees_through_the_marks_of_history():
    glider = sl.Pattern("x = 3, y = 3, rule = LifeHistory\n.C$2.A$3A!", keep_states=True)
    trailed = glider.advance(40)
    assert trailed.to_array().max() > 1
    for part in ("glider", glider):
        assert [(it.x, it.y) for it in sl.find(part, trailed)] == [(10, 10)]


def test_a_census_counts_machines():
    (engine,) = sl.census("k_test", 95147, shard=(95147, 95147)).machines
    assert (engine.kind, engine.period, engine.leaves) == ("puffer", 288, {"xs4_33": 8})
    assert (engine.count, engine.examples) == (1, ["k_test95146"])


def test_a_census_warns_of_a_symmetry_that_its_rule_lacks():
    with pytest.warns(RuntimeWarning, match="lacks the symmetry C4_1"):
        sl.census("demo", 1, rule="B2/S34H", symmetry="C4_1")
