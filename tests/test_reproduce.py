import os
import re
import shutil
import subprocess

import pytest
import yaml
from helpers import ROOT, run_python, toy_settings

from hf_absa.reproduction.grid import TABLES, load_grid
from hf_absa.reproduction.markup import as_latex, as_markdown
from hf_absa.reproduction.names import run_name
from hf_absa.reproduction.tables import paired_p, write_tables
from hf_absa.training.presets import PRESETS

DATA = os.environ.get("HF_ABSA_DATA")


def test_the_tables_name_every_preset_and_no_other():
    grids = [load_grid(name, "vectors") for name in TABLES]
    runs = [run for grid in grids for row in grid.rows for column in grid.columns for run in grid.runs(row, column)]
    assert {run["model"] for run in runs} == set(PRESETS)
    assert all(run.get("encoder") or run["embeddings"] == "vectors" for run in runs)  # never the default model


def test_a_users_grid_runs_once_and_gives_tables(cli, toy, tmp_path):
    settings = toy_settings(toy, "", num_train_epochs=1)
    del settings["output_dir"]
    rows = [
        {"name": "a_b", "settings": {"model": "atgcn"}, "seeds": 2, "paper": {"toy": [80, 70]}},
        {"name": "c", "settings": {"model": "ian"}},
    ]
    grid = {"settings": settings, "columns": {"toy": {}}, "rows": rows, "reference": "a_b", "plot": True}
    (tmp_path / "mine.yaml").write_text(yaml.dump(grid))
    arguments = ["reproduce", tmp_path / "mine.yaml", "--output_dir", tmp_path / "out"]
    status, table, _ = cli(*arguments)
    assert status == 0
    assert re.search(r"\| a_b \| [\d.]+ ± [\d.]+ / [\d.]+ ± [\d.]+ \[80.00 / 70.00\] \(n=2\) \|", table)
    assert re.search(r"\| c \| [\d.]+ / [\d.]+ \(n=1, p[=<][\d.]+\) \|", table)
    assert r"a\_b & " in (tmp_path / "out" / "mine.tex").read_text() and (tmp_path / "out" / "mine.svg").exists()
    assert not any(str(toy) in path.read_text() for path in (tmp_path / "out" / "runs").iterdir())
    assert cli(*arguments)[1:] == (table, "3 of 3 runs are finished.\n")


def test_a_run_is_known_by_its_files_contents_and_its_preset_but_not_their_place(tmp_path, monkeypatch):
    def name(folder, text):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "train.csv").write_text(text)
        return run_name({"model": "ian", "train_file": str(tmp_path / folder / "train.csv"), "seed": 1})

    first = name("a", "one")
    assert name("b", "one") == first != name("c", "two")
    monkeypatch.setitem(PRESETS, "ian", PRESETS["ian"].with_config(dropout=0.3))
    assert name("d", "one") != first


def test_the_paired_test_by_hand():
    # Differences 1, 1, 0, 0: t = sqrt(3) with three degrees of freedom.
    assert paired_p([{"right": [1, 1, 1, 0]}], [{"right": [0, 0, 1, 0]}]) == pytest.approx(0.1817, abs=1e-4)


def test_the_documented_architecture_trains_and_predicts(tmp_path):
    page = (ROOT / "docs" / "extending.md").read_text()
    code, commands = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    (tmp_path / "nearby.py").write_text(code)
    for command in commands.splitlines():
        words = [ROOT / word if word.startswith("examples/") else word for word in command.split()[1:]]
        output = run_python(*words, *["--num_train_epochs", 1] * ("train" in words), cwd=tmp_path).stdout
    assert output.startswith("72 reviews")
    name = "import nearby, hf_absa.reproduction.names as n; print(n.run_name({'model': 'nearby', 'seed': 1}))"
    before = run_python("-c", name, cwd=tmp_path).stdout
    (tmp_path / "nearby.py").write_text(code.replace("-self.decay", "self.decay"))
    assert run_python("-c", name, cwd=tmp_path).stdout != before  # so a grid trains the edited model again


def write_grid(tmp_path, rows, rest="columns: {a: {}}"):
    (tmp_path / "mine.yaml").write_text(f"rows: [{rows}]\n{rest}\n")
    return str(tmp_path / "mine.yaml")


def test_a_grid_as_people_type_it(tmp_path):
    row = "{name: 1, seeds: [7, 42], paper: {2014: 80}, settings: {config_overrides: {dropout: 0.2}, treebank: null}}"
    rest = """
columns: {2014: }
reference: 1
metrics: eval_accuracy
settings: {learning-rate: 1e-3, config_overrides: hidden_size=8, parses: /a.json, treebank: b, embeddings: default}"""
    grid = load_grid(write_grid(tmp_path, row, rest), "vectors")
    run = {"learning_rate": 0.001, "config_overrides": "hidden_size=8,dropout=0.2", "parses": ["/a.json"]}
    run |= {"embeddings": "vectors", "do_predict": False}
    assert grid.runs(grid.rows[0], "2014") == [run | {"seed": 7}, run | {"seed": 42}]
    assert "| 1 | not run [80.00] |" in write_tables(grid, tmp_path)


@pytest.mark.parametrize(
    ("rows", "rest", "message"),
    [
        ("{name: x}, {name: x}", "columns: {a: }", "rows are named 'x'"),
        ("{name: x}", "columns: {a: , a: }", "line 2 are named 'a'"),
        ("{name: x, settings: {seed: 42}}", "columns: {a: }", r"seeds: \[42\]"),
        ("{name: x, seeds: 0}", "columns: {a: }", "seeds must be"),
        ("{name: x, settings: {}}", "columns: {a: }\nreference: y", "reference 'y'"),
        ("{name: x, paper: {b: 1}}", "columns: {a: }", "not b:"),
        ("{name: x}", "columns: {a: }\nseeds: 3", "has the key 'seeds'"),
        ("{name: x}", "columns: [a]", "columns must hold"),
    ],
)
def test_a_grids_mistakes_are_named_before_training(tmp_path, rows, rest, message):
    with pytest.raises(ValueError, match=rf"mine\.yaml is not a valid grid.*{message}"):
        load_grid(write_grid(tmp_path, rows, rest), "vectors")


def test_a_failed_run_stops_no_other_and_only_equal_test_sets_are_paired(cli, toy, tmp_path):
    settings = toy_settings(toy, None, model="ian", num_train_epochs=1)
    del settings["output_dir"]
    head, *lines = (toy / "test.csv").read_text().splitlines()
    (tmp_path / "test.csv").write_text("\n".join([head, *reversed(lines)]))
    rows = {"bad": {"config_overrides": "dropout=7"}, "good": {}, "turned": {"test_file": str(tmp_path / "test.csv")}}
    grid = {"settings": settings, "columns": {"toy": {}}, "reference": "good"}
    grid["rows"] = [{"name": name, "settings": own} for name, own in rows.items()]
    (tmp_path / "mine.yaml").write_text(yaml.dump(grid))
    arguments = ["reproduce", tmp_path / "mine.yaml", "--output_dir", tmp_path, "--jobs", 1]
    status, table, error = cli(*arguments)
    assert status == 1 and "row 'bad', column 'toy', seed 1 failed" in error and "dropout must be" in error
    assert "| bad | not run |" in table and "(n=1) |" in table and "(n=1, scored on other aspects)" in table
    (tmp_path / "mine.yaml").write_text(yaml.dump(grid | {"metrics": ["test_acuracy"]}))
    status, _, error = cli(*arguments, "--tables-only")
    assert status == 1 and "has the score test_acuracy" in error and "test_accuracy" in error


def test_names_stay_text():
    lines = [["Model", "a"], ["[CLS] *x* <unk> a|b", "p<0.001"]]
    assert r"| [CLS] \*x\* \<unk> a\|b | p<0.001 |" in as_markdown("", lines, "")
    assert r"\raggedright [CLS] *x* $<$unk$>$ a$|$b & \raggedright p$<$0.001 " in as_latex("", lines, "")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_latex_tables_compile_without_packages_and_fit_the_page(tmp_path):
    odd = r"[a] *b & 5% $ #_{ ^~ \undefined ± –"
    tables = [(ROOT / "results" / f"{name}.tex").read_text(encoding="utf-8") for name in TABLES]
    body = "\\clearpage\n".join([*tables, as_latex(odd, [[odd, odd], [odd, odd]], odd)])
    (tmp_path / "all.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and not re.search("Overfull|too large", run.stdout), run.stdout


@pytest.mark.skipif(not DATA, reason="needs the vectors under HF_ABSA_DATA")
@pytest.mark.parametrize("name", TABLES)
def test_the_committed_tables_are_whole_and_come_from_the_committed_runs(name, tmp_path):
    shutil.copytree(ROOT / "results" / "runs", tmp_path / "runs")
    table = write_tables(load_grid(name, f"{DATA}/vectors/web-lg.300d.zip"), tmp_path)
    assert table == (ROOT / "results" / f"{name}.md").read_text(encoding="utf-8") and "not run" not in table
