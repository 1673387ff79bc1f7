"""The docs' examples, on simulated files with the names that they use."""

import re
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest

import antlion
from antlion.tables.simulated import simulated_flows

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:in `(\w+\.py)`:\n\n)?^```(sh|bash|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    simulated_flows(600).write_csv(folder / "flows.csv")
    simulated_flows(50, seed=1).drop("label").write_csv(folder / "new.csv")
    antlion.simulate(folder / "quiet-days.pcap", hours=12, devices=3)
    pl.DataFrame(antlion.simulate(folder / "today.pcap", ["login-guessing"], hours=3, devices=3)).write_csv(
        folder / "attacks.csv"
    )
    antlion.learn(folder / "quiet-days.pcap").save(folder / "home.antlion")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_examples_run(page, cli, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "work"))
    frame = pl.read_csv("flows.csv")
    names = {
        "antlion": antlion,
        "frame": frame,
        "X": frame.select(pl.col("packets", "bytes", "ttl").log1p()).to_numpy(),
        "y": frame["label"].to_numpy(),
    }
    for file, language, text in BLOCK.findall(page.read_text()):
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, names)
        else:
            for words in filter(
                None, (shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines())
            ):
                starts = [
                    place for place, word in enumerate(words) if word == "antlion" or word.endswith("bin/antlion")
                ]
                assert language == "bash" or starts == [0]
                if starts and (starts[-1] == 0 or words[starts[-1] - 1] == "|" or "bin/" in words[starts[-1]]):
                    run = cli(*words[starts[-1] + 1 :], *["--help"] * (language == "bash"))
                    assert run.status == 0, (words, run.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
