import io
from pathlib import Path
from xml.etree import ElementTree

import nbclient
import nbformat
import numpy as np
import pytest
from PIL import Image

import sparselife as sl

NOTEBOOK = Path(__file__).parents[1] / "examples" / "tour.ipynb"


def test_a_picture_shows_the_cells():
    picture = sl.Pattern("glider").picture(region=(0, 0, 3, 3), cell_size=1, theme="light")
    is_dark = np.asarray(Image.open(io.BytesIO(picture.data)).convert("L")) < 128
    assert is_dark.tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def test_a_picture_zooms_out_by_the_factor_asked_for():
    picture = sl.Pattern("glider").picture(region=(0, 0, 70, 21), cells_per_pixel=7)
    assert (picture.width, picture.height) == (10, 3)


def test_an_animation_has_a_frame_for_each_phase(tmp_path):
    animation = sl.Pattern("pentadecathlon").animate()
    animation.save(tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 15
    with pytest.raises(sl.Error, match="end the name in .gif"):
        animation.save(tmp_path / "a.png")


def test_a_name_stays_text_in_an_svg():
    name = "</title><script>&"
    svg = ElementTree.fromstring(sl.Pattern("block").replace(name=name).picture("svg").data)
    assert svg.find("{*}title").text == name


def test_the_example_notebook_runs_and_shows_pictures(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.data for output in outputs if "data" in output]
    assert any("image/png" in data for data in shown)
    assert any("data:image/gif" in data.get("text/html", "") for data in shown)
    assert any("<table" in data.get("text/html", "") for data in shown)
