import runpy
from pathlib import Path

import numpy as np
from reference import next_board


def run(name):
    return runpy.run_path(str(Path(__file__).parents[1] / "examples" / name))


def test_soups_thin_out_to_a_few_cells_in_a_hundred():
    example = run("density.py")
    density = example["density"]
    assert np.allclose(density[0], example["starts"], atol=0.01)
    assert (np.diff(density[:, 1]) < 0).all()
    # Life's ash has a density of about 0.029.
    assert 0.025 < density[-1, 1] < 0.06


def test_each_target_is_its_input_five_generations_on():
    example = run("training_data.py")
    for board, target in zip(
        example["inputs"][::200, 0], example["targets"][::200, 0], strict=True
    ):
        for _ in range(5):
            board = next_board(board, wrap=True)
        assert np.array_equal(board, target)
        assert target.any()


def test_each_catalyst_changes_the_reaction_and_survives_it():
    example = run("catalyst_search.py")
    window = (-48, -48, 96, 96)

    def at_the_end(pattern):
        board = pattern.to_array(window)
        for _ in range(example["GENERATIONS"]):
            board = next_board(board)
        return board

    undisturbed = at_the_end(example["herschel"])
    assert example["found"]
    for start, catalyst in example["found"]:
        end, eater = at_the_end(start), catalyst.to_array(window)
        assert (end >= eater).all()
        assert not np.array_equal(end, undisturbed | eater)
