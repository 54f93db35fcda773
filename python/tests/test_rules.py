"""Rule names, and what a save keeps of tables and of History's marks."""

import pickle

import pytest

import sparselife as sl

FUSE = "@RULE {}\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:reflect\n1,2,1,2\n"
# A blinker with a marked middle, and a marked empty cell; then the same with the blinker's trail.
MARKED = "x = 6, y = 1, rule = LifeHistory\nACA2.D!\n"
LATER = "x = 6, y = 3, rule = LifeHistory\n.B$ACA2.D$.B!\n"


@pytest.mark.parametrize("name", ["B3_S23", "W30", "b2s", "Maze", "LifeHistory", "WireWorld"])
def test_a_table_comes_back_from_a_pickle_and_from_text_whatever_its_name(tmp_path, name):
    path = tmp_path / "table.rule"
    path.write_text(FUSE.format(name))
    wire = sl.Pattern.from_array([[2, 1, 1]], rule=path)
    assert pickle.loads(pickle.dumps(wire.rule)).states == 3
    for back in [pickle.loads(pickle.dumps(wire)), sl.Pattern(str(wire))]:
        assert back == wire
        assert back.advance().to_array().tolist() == [[2, 2, 1]]
    with pytest.warns(sl.PatternWarning, match="another rule"):
        wire.save(tmp_path / "wire.mcl")


def test_a_history_rule_that_is_given_has_its_states():
    assert (sl.Rule("LifeHistory"), sl.Rule("LifeHistory").states) == ("LifeHistory", 7)
    assert sl.Rule("LifeHistory", keep_states=False) == sl.Pattern(MARKED).rule == "B3/S23"
    assert str(sl.Pattern(MARKED, rule="LifeHistory").advance(2)).endswith(LATER)
    for blinker in [
        sl.Pattern("3o!", rule="LifeHistory"),
        sl.Pattern(sl.Pattern("3o!"), rule="LifeHistory"),
        sl.Pattern("3o!").replace(rule="LifeHistory"),
        sl.Pattern.from_array([[1, 1, 1]], rule="LifeHistory"),
        sl.Universe("3o!", rule="LifeHistory").pattern(),
    ]:
        assert blinker.advance().state_counts() == {1: 3, 2: 2}
    assert sl.census("demo", 1, rule="LifeHistory").rule == "B3/S23"


@pytest.mark.filterwarnings("error")
def test_a_save_over_its_own_source_keeps_the_marks(tmp_path):
    path = tmp_path / "marked.rle"
    path.write_text(MARKED)
    universe = sl.Universe(path)
    for _ in range(2):
        universe.advance(60)
        universe.pattern().save(str(path))
        assert path.read_text().endswith(LATER)
    assert sl.Pattern(path).generation == 120


def test_any_other_save_that_drops_marks_warns(tmp_path):
    path = tmp_path / "marked.rle"
    path.write_text(MARKED)
    later = sl.Pattern(path).advance(2)
    for save in [
        lambda: later.save(tmp_path / "other.rle"),
        later.to_text,
        pickle.loads(pickle.dumps(later)).to_text,
        (sl.Pattern("block") | later).to_text,
        lambda: later.shift(1, 0).save(path),
    ]:
        with pytest.warns(sl.PatternWarning, match="keep_states=True"):
            save()


def test_a_path_in_a_message_is_escaped(tmp_path):
    path = tmp_path / "\x1b[2J\u202e.mc"
    path.write_text("neither a checkpoint nor a pattern")
    for fail in [
        lambda: sl.Pattern(path),
        lambda: sl.Universe("glider", checkpoint=path),
        lambda: sl.Census.load(path),
    ]:
        with pytest.raises(sl.Error, match=r"\\u\{1b\}\[2J\\u\{202e\}"):
            fail()


@pytest.mark.parametrize("rule", ["LifeSuper", "LifeInvestigator", "MAPYKldkgSuper:T9,9"])
def test_further_states_come_back_from_a_pickle(rule):
    start = sl.Pattern.from_array([[9, 9, 20, 1, 6]], rule=rule)
    back = pickle.loads(pickle.dumps(start))
    assert (back, back.rule, back.advance(3)) == (start, rule, start.advance(3))


def test_a_blinker_under_super_passes_its_state_on():
    later = sl.Pattern.from_array([[9, 9, 9]], rule="LifeSuper").advance()
    assert later.to_array().tolist() == [[0, 9, 0], [10, 9, 10], [0, 9, 0]]


def test_a_table_file_that_is_too_large_to_compile_comes_back_from_a_pickle(tmp_path):
    states = ",".join(map(str, range(1, 200)))
    variables = "".join(f"var {name}={{{states}}}\n" for name in "abcde")
    path = tmp_path / "Large.table"
    path.write_text(
        f"n_states:200\nneighborhood:Moore\nsymmetries:none\n{variables}a,a,b,b,c,c,d,d,e,e\n"
    )
    start = sl.Pattern.from_array([[5, 1, 2], [4, 1, 2], [4, 3, 3]], rule=path)
    back = pickle.loads(pickle.dumps(start))
    assert back == start
    assert back.advance().to_array().tolist() == [[5, 1, 2], [4, 5, 2], [4, 3, 3]]


def test_a_rules_table_of_mcell_comes_back_from_a_pickle():
    # A lone cell in state 1 becomes 2.
    start = sl.Pattern("#MCell 4.20\n#GAME Rules table\n#RULE 1,0,0,0,0,0,0,0,0,0,0,0,0,2\n#L A\n")
    back = pickle.loads(pickle.dumps(start))
    assert (back, back.advance().state_counts()) == (start, {2: 1})


@pytest.mark.parametrize(
    "rule",
    [
        "B34/S2345L:T10,8",
        "R2,C2,S20-45,B14-34,NG",
        "R1,C3,S2-9,B3-4,NW111101111,012",
        "B3/S23|B2/S125",
        "NN2,HI3,RS2,RS3,RB3",
        "WeightedGen,C3,SW0;1;1,PW1;2;1;2;2;1;2;1,RS3;4,RB3",
    ],
)
def test_a_pickle_keeps_the_parities_and_weights(rule):
    odd = sl.Pattern.from_array([[0, 1, 1], [1, 1, 1], [1, 0, 1]], x=-1, y=0, rule=rule).advance()
    back = pickle.loads(pickle.dumps(odd))
    assert odd and back == odd and back.advance(3) == odd.advance(3)


def test_triangles_keep_their_shape_or_the_move_is_refused():
    cell = sl.Pattern.from_cells([(0, 0)], rule="B1/SLE")
    assert cell.shift(1, 1).advance() == cell.advance().shift(1, 1)
    assert cell.flip_y().advance() == cell.advance().flip_y()
    for move in [lambda: cell.shift(1, 0), lambda: cell.at(0, 3), cell.rotate]:
        with pytest.raises(sl.Error, match="triangle"):
            move()
    assert b"l-16 28z" in cell.picture("svg").data
