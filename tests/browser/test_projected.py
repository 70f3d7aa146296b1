import re

from playwright.sync_api import expect

from rock.projected import make_projected

_MARKED = """({data: [, dots], layout}) => layout.yaxis.ticktext.map((name, cluster) =>
    dots.x.filter((x, dot) => dots.y[dot] === cluster).map(x => layout.xaxis.ticktext[x]))"""


def test_harp_finds_the_planted_attributes_of_an_uploaded_table(dashboard, tmp_path):
    table, planted = make_projected("mixed", n_rows=300, n_attributes=12, n_classes=3, relevant=5)
    table.round(4).to_csv(tmp_path / "mixed.csv", index=False)
    dashboard.open("projected")
    dashboard.upload(tmp_path / "mixed.csv")
    dashboard.select("class_column", "class")
    dashboard.type("projected-k", 3)

    heat_map = dashboard.part("projected-relevance").locator(".js-plotly-plot")
    expect(heat_map.locator(".scatterlayer .point")).to_have_count(15)
    assert sorted(heat_map.evaluate(_MARKED)) == sorted(planted)
    figures = dashboard.figures("result-projected")
    assert figures["Clusters"] == "3"
    assert float(figures["Adjusted Rand index"]) > 0.9
    assert dashboard.counts("result-beside")["Total"][-1] == 300

    dashboard.click("Others")
    expect(dashboard.page.get_by_test_id("stMain")).to_contain_text("dense regions")
    dashboard.click("Describe and export these clusters")
    expect(dashboard.page).to_have_url(re.compile("/clusters"))
    expect(dashboard.page.get_by_test_id("stMain")).to_contain_text("CLIQUE")
