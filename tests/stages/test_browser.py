"""One report in one browser, which is slow to start."""

import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from conftest import PATTERNS, ROOT, saved
from PIL import Image

import pipeline

pytestmark = pytest.mark.browser

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
ODD_NAME = "<img src=x onerror=alert(1)>.rle"
LONG_NAME = "no_place_to_break_" * 8 + ".rle"
WIDTHS = pytest.mark.parametrize("width", [360, 1200])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    odd = tmp_path_factory.mktemp("patterns") / ODD_NAME
    odd.write_text("bo$2bo$3o!")
    pipeline.generate("1..10", data=folder)
    pipeline.search("1..10", variant="all", data=folder)
    pipeline.simulate([odd, PATTERNS / "diehard.lif"], steps=130, data=folder)
    pipeline.simulate(PATTERNS / "r-pentomino.lif", steps=1200, data=folder)
    pipeline.simulate(saved(odd.with_name(LONG_NAME), "3o!"), rule="HighLife", data=folder)
    pipeline.simulate(PATTERNS / "lights.txt", steps=400, stuck="corners", data=folder)
    pipeline.generate("1..3", pegs=4, variant="linear,star", data=folder)
    pipeline.generate(3, variant="london", data=folder)
    pipeline.census(500, data=folder)
    pipeline.basins("4x4", data=folder)
    pipeline.simulate(soup="8x8", topology="torus", seeds="1..1500", steps=60, data=folder)
    return folder


@pytest.fixture(scope="module")
def index(data, tmp_path_factory):
    return pipeline.report(out=tmp_path_factory.mktemp("report"), data=data).index


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, index):
    """Opens the page offline. Anything that it logs or fails to load fails the test."""
    pages, troubles = [], []

    def open_page(width=1200, reduced_motion="reduce", **options):
        viewport = {"width": width, "height": 800}
        page = browser.new_page(
            offline=True, viewport=viewport, reduced_motion=reduced_motion, **options
        )
        for event in ("console", "pageerror", "requestfailed", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.goto(index.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


def section(page, table):
    return page.locator(f"section:has(> div > #{table})")


def column(page, table, name):
    names = page.locator(f"#{table} th").all_text_contents()
    cells = page.locator(f"#{table} td:nth-child({names.index(name) + 1})").all_text_contents()
    return [int(text.replace(",", "")) for text in cells]


def player_of(page, name):
    return page.locator(f'.player:has(canvas[aria-label$="{name}"])')


def live_count(data, name, step):
    where = f"run like '{name}-%' and step = {step}"
    return pipeline.read("life_steps", data, where=where)["live"].item()


@WIDTHS
def test_the_page_works_offline_and_nothing_lies_off_the_screen(visit, expect, width):
    page = visit(width)
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 5 and all(widths)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert ODD_NAME in page.inner_text(".contents")
    for table in page.locator("section.table").all():
        table.scroll_into_view_if_needed()
        hides = table.locator(".scroller").evaluate("e => e.scrollWidth > e.clientWidth + 1")
        expect(table.locator(".more-columns")).to_be_visible(visible=hides)
        assert not hides or width > 640


@pytest.mark.parametrize("width", [390, 1280])
def test_the_first_screen_has_three_findings_above_the_graphs(visit, width):
    page = visit(width)
    boxes = [each.bounding_box() for each in page.locator(".headlines a").all()]
    foot = boxes[-1]["y"] + boxes[-1]["height"]
    assert len(boxes) == 3 and foot < min(800, page.locator(".explorer").first.bounding_box()["y"])


def test_a_table_that_scrolls_says_so_and_pins_only_keys_that_leave_room(visit, expect):
    page, shares = visit(700), []
    pinned = """table => [...table.tHead.rows[0].cells]
        .filter(cell => getComputedStyle(cell).position === "sticky")
        .reduce((width, cell) => width + cell.offsetWidth, 0) / table.parentNode.clientWidth"""
    for table in page.locator("section.table").all():
        table.scroll_into_view_if_needed()
        hides = table.locator(".scroller").evaluate("e => e.scrollWidth > e.clientWidth + 1")
        expect(table.locator(".more-columns")).to_be_visible(visible=hides)
        shares.append(table.locator("table").evaluate(pinned))
    assert 0 < max(shares) <= 0.4
    table = page.locator("section.table").nth(shares.index(max(shares)))
    key = table.locator("td").first
    before = key.bounding_box()["x"]
    assert table.locator(".scroller").evaluate("e => (e.scrollLeft = 999, e.scrollLeft)") > 0
    assert key.bounding_box()["x"] == before


def test_on_a_phone_a_finger_scrolls_past_the_chart_and_a_tap_seeks(visit, expect):
    page = visit(390, has_touch=True, is_mobile=True)
    player = player_of(page, "diehard.lif")
    chart, touch = player.locator(".chart"), page.context.new_cdp_session(page)
    chart.scroll_into_view_if_needed()
    box, before = chart.bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, rise in [("touchStart", 0), *(("touchMove", 10 * n) for n in range(1, 9))]:
        point = {"x": x + rise / 10, "y": y - rise}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    page.wait_for_function(f"scrollY > {before}")
    expect(player.get_by_label("Step")).to_have_value("0")
    chart.tap()
    expect(player.get_by_label("Step")).to_have_value(re.compile(r"^\d\d$"))


def test_on_a_phone_a_large_graph_can_be_enlarged(visit):
    page = visit(390)
    figure = page.locator("figure", has=page.locator("img[src*=graph-london]"))
    before = figure.locator("img").bounding_box()["width"]
    figure.get_by_label("Enlarge").check()
    assert figure.locator("img").bounding_box()["width"] > 2 * before
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@WIDTHS
def test_sorting_and_filtering_cover_every_row(visit, expect, data, width):
    page = visit(width)
    expected = pipeline.read("hanoi_metrics", data)["nodes"].sort().to_list()
    graphs = section(page, "hanoi_metrics")
    for order in (expected, expected[::-1]):
        page.click("#hanoi_metrics th:has-text('nodes') button")
        assert column(page, "hanoi_metrics", "nodes") == order
    graphs.locator("input").fill("CLASS n >= 9")
    expect(graphs.get_by_role("status")).to_contain_text("2 rows matching “CLASS n >= 9”, of 37")
    assert column(page, "hanoi_metrics", "diameter") == [1023, 511]

    runs, summary = section(page, "runs"), pipeline.read("life_summary", data)
    expect(runs.get_by_role("status")).to_have_text("The first 1,000 of 1,505 rows.")
    for way in ("ascending", "descending"):
        page.click("#runs th:has-text('final') button")
        expect(runs.get_by_role("status")).to_contain_text(way)
        finals = summary["final"].sort(descending=way == "descending").to_list()
        assert column(page, "runs", "final") == finals[:1000]
    runs.get_by_text("Show more rows").click()
    assert column(page, "runs", "final") == finals
    runs.locator("input").fill("final>25")
    expect(runs.get_by_role("status")).to_contain_text("matching")
    assert len(column(page, "runs", "final")) == len(summary.filter(pl.col("final") > 25)) > 0


@WIDTHS
def test_the_player(visit, expect, data, width):
    page = visit(width)
    player = player_of(page, "diehard.lif")
    readout, field = player.locator(".readout"), player.get_by_label("Step")
    field.fill("100")
    field.press("Enter")
    expect(readout).to_have_text(f"Step 100: {live_count(data, 'diehard', 100)} live cells")
    inked = """canvas => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return copy.getImageData(0, 0, canvas.width, canvas.height).data.some(value => value);
    }"""
    page.wait_for_function(inked, arg=player.locator("canvas").element_handle())
    at_100 = player.locator(".cursor").bounding_box()["x"]
    player.get_by_label("Frame").fill("130")
    expect(readout).to_have_text("Step 130: 0 live cells")
    assert not player.locator("canvas").evaluate(inked)
    assert player.locator(".cursor").bounding_box()["x"] > at_100

    chart = player.locator(".chart")
    chart.click(position={"x": at_100 - chart.bounding_box()["x"], "y": 100})
    expect(field).to_have_value(re.compile("^(99|100)$"))
    player.get_by_text("Play", exact=True).click()
    expect(field).to_have_value("130")
    player.get_by_text("Play", exact=True).click()
    expect(field).not_to_have_value(re.compile("^(0|130)$"))
    player.get_by_text("Pause").click()
    paused = field.input_value()
    page.wait_for_timeout(300)
    assert field.input_value() == paused

    skipping = player_of(page, "r-pentomino.lif")
    expect(skipping).to_contain_text("It skips steps, and shows one in 5.")
    skipping.get_by_label("Step").fill("501")
    skipping.get_by_label("Step").press("Enter")
    at_501, at_500 = (live_count(data, "r", step) for step in (501, 500))
    told = f"Step 501: {at_501} live cells. The nearest frame is shown. Step 500: {at_500} live"
    expect(skipping.locator(".readout")).to_contain_text(told)


def test_typing_replaces_the_step_and_the_puzzles_grid_has_every_frame(visit, expect, data):
    page = visit()
    player = player_of(page, "lights.txt with stuck corners")
    expect(player).to_contain_text("Every step from 0 to 400.")
    player.get_by_label("Frame").fill("100")
    player.get_by_label("Step").click()
    page.keyboard.type("37\n")
    told = f"Step 37: {live_count(data, 'lights', 37):,} live cells"
    expect(player.locator(".readout")).to_have_text(told)
    player.get_by_label("Step").click()
    page.keyboard.type("401\n")
    expect(player.locator(".readout")).to_contain_text("The run ends at step 400.")


def test_a_filter_does_what_it_says_or_says_why_not(visit, expect, data):
    page, tallies = visit(), pipeline.read("life_tallies", data)
    moving = len(tallies.filter(pl.col("kind") != "still"))
    graphs = pipeline.read("hanoi_metrics", data)
    between = graphs["diameter"].is_between(41, 69).sum()
    for table, typed, told in [
        ("life_tallies", "kind!=still life", f"{moving} rows matching"),
        ("life_tallies", "name=long boat", "1 row matching"),
        ("life_tallies", "name = long boat cells>7", "0 rows matching"),
        ("life_tallies", 'name="long boat" still', "1 row matching"),
        ("life_tallies", "size>3", "There is no column “size”"),
        ("life_tallies", "cells=>3", "There is no operator “=>”"),
        ("life_tallies", "cells>few", "“few” is not a number"),
        ("hanoi_metrics", "one way", "10 rows matching"),
        ("hanoi_metrics", "variant=one way n<3", "2 rows matching"),
        ("hanoi_metrics", "variant=cyclic n<3", "2 rows matching"),
        ("runs", "rule=HighLife", "1 row matching"),
        ("life_tallies", "kind=oscillator blinker", "1 row matching"),
        ("life_tallies", "kind=still life beehive cells=6", "1 row matching"),
        ("life_tallies", "name=block or name=long boat", "2 rows matching"),
        ("life_tallies", "kind=gun", "No row has “kind=gun”. That column holds still life, osc"),
        ("life_tallies", "block blinker", "none has them all"),
        ("hanoi_metrics", "diameter>40 and diameter<70", f"{between} rows matching"),
        ("hanoi_metrics", "directed=true", f"{graphs['directed'].sum()} rows matching"),
        ("hanoi_metrics", "directed=no", f"{(~graphs['directed']).sum()} rows matching"),
    ]:
        section(page, table).locator("input").fill(typed)
        expect(section(page, table).get_by_role("status")).to_contain_text(told)


def test_after_back_the_controls_agree_with_what_is_shown(visit, expect, index):
    page = visit()
    section(page, "hanoi_metrics").locator("input").fill("london")
    page.locator(".explorer select").first.select_option("312")
    page.goto(min(index.parent.glob("figures/*.svg")).as_uri())
    page.go_back()
    page.wait_for_timeout(300)
    is_filtered = section(page, "hanoi_metrics").locator("input").input_value() == "london"
    expect(page.locator("#hanoi_metrics tbody tr")).to_have_count(1 if is_filtered else 37)
    chosen = page.locator(".explorer select").first.input_value()
    expect(page.locator(".explorer .chosen").first).to_have_text(chosen)


def test_a_student_plays_on_the_pegs(visit, expect):
    one_way = visit().locator(".explorer", has_text="One way").first
    for pegs, state, told in [
        ("2", "111", "Peg 2 is empty"),
        ("13", "111", "No disc may go from peg 1 to peg 3"),
        ("12", "112", "Move 1: disc 1 from peg 1 to peg 2. 20 moves to go."),
        ("12", "112", "may not lie on a smaller one"),
        ("2331", "111", "Move 3: disc 1 from peg 3 to peg 1. 21 moves to go. In all, that is 3"),
    ]:
        for peg in pegs:
            one_way.get_by_label(f"Peg {peg}").click()
        expect(one_way.get_by_role("status")).to_contain_text(told)
        expect(one_way.locator(".chosen")).to_have_text(state)
    one_way.get_by_text("Back").click()
    expect(one_way.locator(".chosen")).to_have_text("113")


def test_a_rare_object_leads_to_its_soup(visit, cli):
    tile = visit().locator("[id='500-soups'] ~ .with-commands li").first
    words = tile.locator("code").text_content().split()
    assert cli("", *words[1:]).code == 0
    [found] = pipeline.identify(words[-1]).patterns
    name = tile.locator("b").text_content().split(" × ")[1]
    assert name in {each["name"] or each["apgcode"] for each in found["objects"]}


def test_the_player_starts_by_itself_unless_motion_is_unwanted(visit, expect):
    calm, lively = (
        player_of(visit(reduced_motion=wish), "diehard.lif") for wish in ("reduce", "no-preference")
    )
    for player in (calm, lively):
        player.locator("canvas").scroll_into_view_if_needed()
    expect(lively.get_by_label("Step")).to_have_value(re.compile(r"\d\d"))
    expect(calm.get_by_label("Step")).to_have_value("0")


@WIDTHS
def test_choosing_a_state_and_stepping_through_its_solution(visit, expect, width):
    classic = visit(width).locator(".explorer").first
    expect(classic.get_by_role("status")).to_contain_text("From 111 to 333 takes 7 moves")
    classic.locator(".state", has_text="312").click()
    large, middle, small = (disc.bounding_box()["x"] for disc in classic.locator("rect").all())
    assert middle < small < large
    expect(classic.locator(".route")).to_have_count(2)
    for told in ("disc 2 from peg 1 to peg 3. 1 move to go", "Solved in 2 moves, the fewest"):
        classic.get_by_text("Next").click()
        expect(classic.get_by_role("status")).to_contain_text(told)
    expect(classic.locator(".chosen")).to_have_text("333")
    expect(classic.get_by_text("Next")).to_be_disabled()
    classic.get_by_text("Restart").click()
    expect(classic.get_by_role("status")).to_contain_text("From 111 to 333 takes 7 moves")


def test_without_scripts_and_in_the_dark(visit, expect):
    page = visit(java_script_enabled=False, color_scheme="dark")
    expect(page.locator("button:visible, input:visible, canvas:visible")).to_have_count(0)
    expect(player_of(page, "diehard.lif").locator(".stills img")).to_be_visible()
    expect(page.locator("#hanoi_metrics tbody tr")).to_have_count(37)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 23, 29)")


def test_in_the_dark_a_figure_keeps_its_dark_and_light(visit):
    def shades(scheme):
        picture = visit(color_scheme=scheme).locator("img[src*=solution-london]").first
        return np.array(Image.open(io.BytesIO(picture.screenshot())).convert("L"))[9:-9, 9:-9]

    assert np.corrcoef(shades("light").ravel(), shades("dark").ravel())[0, 1] > 0.9


def test_on_paper_no_text_is_under_6_points_and_each_run_stays_with_its_pictures(visit):
    page = visit()
    page.pdf(path="report.pdf", format="A4")
    xml = subprocess.check_output(["pdftohtml", "-xml", "-zoom", "3", "-stdout", "report.pdf"])
    sheets = ElementTree.fromstring(xml.decode(errors="replace").encode())
    points = {font.get("id"): int(font.get("size")) / 3 for font in sheets.iter("fontspec")}
    assert min(points[text.get("font")] for text in sheets.iter("text")) > 6
    words = ["".join(sheet.itertext()) for sheet in sheets.iter("page")]
    with_run = [each for each in words if "Its id is" in each]
    assert with_run and [each.count("Its id is") for each in with_run] == [
        each.count("Live cells, and the") for each in with_run
    ]


def test_paper_holds_every_row_and_column(visit):
    page = visit()
    rows = page.locator("tbody tr").all_text_contents()
    page.pdf(path="report.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-raw", "report.pdf", "-"], text=True)

    def bare(words):
        return re.sub(r"[\s-]", "", words)  # A cell may wrap, at a hyphen too.

    printed = bare(text)
    assert len(rows) > 1100 and [row for row in rows if bare(row) not in printed] == []
    assert text.count("eccentricity") > 1 and text.count("fate") > 10  # Headings, on each sheet.
    assert re.search(r"Steps 0, \d+ and 130\.", text)
    assert "The way from 1/2/3 to 2/1/3, in 8 moves" in text and "in motion" not in text


def test_the_example_study_prints_on_few_pages(browser):
    page = browser.new_page(offline=True)
    page.goto((ROOT / "reports/study/index.html").as_uri())
    page.pdf(path="study.pdf", format="A4")
    page.close()
    info = subprocess.check_output(["pdfinfo", "study.pdf"], text=True)
    assert int(re.search(r"Pages: +(\d+)", info)[1]) < 40
