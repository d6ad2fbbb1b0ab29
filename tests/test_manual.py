"""The manual's generated tables are current, its links lead somewhere, and its examples run."""

import json
import re
import shlex
from pathlib import Path

import pytest

from humans_addon import api, cli
from humans_addon.batches.file import parse_batch
from humans_addon.engine.body.mapping import families, parse_mapping
from humans_addon.engine.job.file import parse_job
from scripts.settings_tables import PAGE, current

CHECKOUT = Path(__file__).resolve().parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md")))
}


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def pages_with(language):
    return [page for page in PAGES if examples(page, language)]


def test_the_settings_page_is_current():
    assert PAGES[PAGE.name] == current(PAGES[PAGE.name]), "run: python scripts/settings_tables.py"


def test_every_public_name_family_and_page_is_in_the_manual():
    assert [name for name in api.__all__ if f"`{name}" not in PAGES["python.md"]] == []
    assert [name for name in families() if f"`{name}`" not in PAGES["rigs.md"]] == []
    assert [page for page in PAGES if f"(docs/{page})" not in PAGES["README.md"]] == ["README.md"]


@pytest.mark.parametrize("page", PAGES)
def test_links_and_pictures_lead_somewhere(page):
    folder = CHECKOUT if page == "README.md" else CHECKOUT / "docs"
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#\s]*)#?([\w-]*)[)"]', PAGES[page]):
        assert (folder / path).exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[Path(path).name or page], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_are_ones_that_exist(page):
    for script in re.findall(r"\b(?:scripts|tests)/[\w/.-]*\w", PAGES[page]):
        assert (CHECKOUT / script).exists(), script
    for line in re.findall(r"^ *(?:\.venv/bin/)?humans (.*)", PAGES[page].replace("\\\n", ""), re.MULTILINE):
        if not re.search(r"\[|\b[A-Z]{4,}\b", line):  # not a synopsis
            cli._parser().parse_args(shlex.split(line, comments=True))


@pytest.mark.parametrize("page", pages_with("json"))
def test_the_example_files_are_read_and_the_jobs_bake_without_a_notice(mannequin, page):
    for data in map(json.loads, examples(page, "json")):
        if "bones" in data:
            parse_mapping(data, page)
        elif "characters" in data:
            parse_batch(data)
        elif "commands" in data and not (job := parse_job(data)).objects and not job.world:
            assert api.bake(mannequin, job).notices == ()


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_examples_run_and_print_what_they_say(scene, tmp_path, monkeypatch, capsys, page):
    monkeypatch.chdir(tmp_path)
    names = {}
    for source in examples(page, "python"):
        exec(source, names)
    printed = capsys.readouterr().out
    assert [line for line in re.findall(r"print\(error\)  # (.*)", PAGES[page]) if line not in printed] == []
