"""The example notebook runs from top to bottom in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples/lab.ipynb"


def test_the_example_is_stored_clean_and_each_step_shows_its_result(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    setup, *steps = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in (setup, *steps))

    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    assert setup.outputs == []
    for cell in steps:
        assert [output.output_type for output in cell.outputs] == ["execute_result"], cell.source
        assert "<table" in cell.outputs[0].data["text/html"] or "<svg" in cell.outputs[0].data["text/html"]
