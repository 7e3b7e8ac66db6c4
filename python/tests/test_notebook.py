from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples" / "notebook" / "clustering.ipynb"
CHECKS = """
assert result.met and result.summary["features"] == "vectors"
found = [{result.clusters[cluster_id].name for cluster_id in ids} for ids in result.memberships]
assert sum(names != settings[item_id] for names, item_id in zip(found, items["id"], strict=True)) <= 3
"""


def test_notebook_recovers_the_settings(tmp_path, monkeypatch):
    """It downloads an embedding model from the Hugging Face Hub."""
    monkeypatch.setenv("AKIN_DATA", str(tmp_path))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    NotebookClient(notebook, timeout=300).execute(cwd=NOTEBOOK.parent)
