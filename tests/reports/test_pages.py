"""The pages, as Chromium shows them."""

import gzip
import json
import shutil
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from sklearn.metrics import auc, roc_auc_score

import antlion
from antlion.models.metrics import alarm_curves

HOSTILE = '"><script>document.title=1</script><img src=x onerror=alert(1)>$\\frac{$_摄像头' + "w" * 90


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def opened(browser):
    def check(path):
        """It must fit a desktop and a phone, load nothing, run nothing, and show every picture."""
        page, requests, complaints = browser.new_page(offline=True), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(path.as_uri())
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert ([url for url in requests if not url.startswith("data:")], complaints) == ([path.as_uri()], [])
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0) && !document.scripts.length")
        return page

    return check


def pictures(page):
    """The text in each, by its name."""
    images = page.evaluate("[...document.images].map(image => [image.alt, image.src])")
    return {
        name: "".join(ElementTree.fromstring(b64decode(source.partition(",")[2])).itertext()) for name, source in images
    }


@pytest.fixture
def hostile_csv(flows, tmp_path):
    attack = next(name for name in flows["label"].unique().sort() if name.lower() not in ("normal", "benign"))
    table = flows.with_columns(pl.col("label").replace(attack, HOSTILE + "\x01"), pl.lit(1).alias(HOSTILE))
    table.write_csv(path := tmp_path / "$x_&<b>.csv")
    return path


def test_a_models_page(cli, opened, hostile_csv, tmp_path):
    report = cli(
        "train", hostile_csv, "-o", tmp_path / "m", "--max-features", 3, "--report", tmp_path / "m.html", "--json"
    ).json
    page = opened(tmp_path / "m.html")
    drawn, text = pictures(page), page.inner_text("body")
    assert set(drawn) == {
        "confusion",
        "ROC",
        "Precision-recall",
        "features against score",
        "convergence",
        "learning curve",
    }
    assert '"><scrip' in drawn["confusion"]
    assert (
        f"{report['metrics']['macro_f1']:.4f}" in text,
        f"{HOSTILE}\\x01" in text,
        f"{HOSTILE}\tconstant" in text,
    ) == (True,) * 3


def test_a_comparisons_page(cli, opened, hostile_csv, tmp_path):
    shares = "--training-share", 0.2, "--training-share", 1
    assert (
        cli(
            "compare", hostile_csv, "--methods", "ssa", "--seeds", 2, "--evaluations", 30, *shares, "-o", tmp_path
        ).status
        == 0
    )
    page = opened(tmp_path / "report.html")
    assert page.inner_text("h1") == "Comparison on $x_&<b>"
    assert all(
        "random+knn" in pictures(page)[name]
        for name in ("box plot of macro-F1", "convergence", "learning curve", "ROC")
    )
    assert r"\$x\_\&\textless{}b\textgreater{}" in (tmp_path / "tables.tex").read_text()


def test_a_logs_page_has_a_lane_for_each_device_and_each_reason(cli, opened, tmp_path):
    assert cli("demo", "-o", tmp_path).status == 0
    assert opened(tmp_path / "report.html").locator(".track a").count() == 4
    log = (tmp_path / "eve.json").read_text()
    alerts = [record for record in map(json.loads, log.splitlines()) if "alert" in record]
    forged = json.loads(json.dumps(alerts[0]))
    forged["alert"]["metadata"] |= {
        key: [HOSTILE] for key in ("device_name", "attack", "incident", "reason", "peer_names")
    }
    (tmp_path / "eve.gz").write_bytes(gzip.compress(f'{log}{log}{{"torn\n[]\n{json.dumps(forged)}\n'.encode()))
    antlion.report(tmp_path / "eve.gz", tmp_path / "eve.html")
    page = opened(tmp_path / "eve.html")
    assert (page.locator(".track").count(), page.locator(".incident").count()) == (4, 5)
    assert all(record["alert"]["metadata"]["reason"][0] in page.inner_text("body") for record in [*alerts, forged])
    assert "2 line(s) could not be read" in page.inner_text("body")
    page.locator(".track a").last.click()
    assert "udp-flood" in page.inner_text(":target")

    antlion.report(tmp_path / "home.antlion", tmp_path / "home.html")
    assert "192.168.1.13" in opened(tmp_path / "home.html").inner_text("table")
    (tmp_path / "empty").touch()
    antlion.report(tmp_path / "empty", tmp_path / "empty.html")
    assert "There was no incident" in opened(tmp_path / "empty.html").inner_text("body")


def test_what_is_no_result_is_refused(cli, flows_csv, tmp_path):
    assert "not a model" in cli("report", flows_csv, "-o", tmp_path / "x.html").err
    assert "also an input" in cli("report", flows_csv, "-o", flows_csv).err
    (tmp_path / "results.json").write_text("{}")
    assert "damaged" in cli("report", tmp_path, "-o", tmp_path / "x.html").err


def test_a_thinned_curve_keeps_its_area(rng):
    is_attack = rng.random(50_000) < 0.3
    score = rng.normal(size=50_000) + 3 * is_attack
    roc = np.array(alarm_curves(is_attack, score)["roc"])
    assert (len(roc) <= 120, roc[0].tolist(), roc[-1].tolist()) == (True, [0, 0], [1, 1])
    assert auc(*roc.T) == pytest.approx(roc_auc_score(is_attack, score), abs=2e-4)
