"""Personal columns are known by their shape, under any heading and however often people answer."""

import numpy as np
import pandas as pd
import pytest

from rock import Settings, read

PEOPLE = 60


def made(firsts, lasts, form="{} {}"):
    firsts, lasts = firsts.split(), lasts.split()
    return [form.format(firsts[i % len(firsts)], lasts[i // len(firsts)]) for i in range(PEOPLE)]


def numbered(form, every=1):
    return [form.format(i + 100) if i % every == 0 else "" for i in range(PEOPLE)]


PERSONAL = {
    "english": made("Anna Tom Mary Oliver Nina Bert Cleo Ida Gus Pia", "Ash Birch Cole Dunn Eld Fry"),
    "lower case": made("anna tom mary oliver nina bert cleo ida gus pia", "ash birch cole dunn eld fry"),
    "unknown names": made("Oyin Tafa Kesi Jomo Nia Zuri Ayo Femi Sefu Imani", "Oke Ade Juma Bello Eze Musa"),
    "russian": made("Иван Олег Анна Юлия Глеб Зоя Лев Яна Ольга Фома", "Ким Цой Бут Шур Гук Рак"),
    "arabic": made("محمد علي سارة ليلى نور هدى زيد سعد رنا منى", "النجار الحداد الخطيب السيد العطار الصباغ"),
    "chinese": made("王 李 张 刘 陈 杨 黄 赵 吴 周", "伟 芳 秀英 建国 丽 强", "{}{}"),
    "korean": made("김 이 박 최 정 강 조 윤 장 임", "민준 서연 지훈 하은 도윤 수아", "{}{}"),
    "e-mail": numbered("p{}@example.org"),
    "prize draw": numbered("p{}@example.org", 25),
    "international": numbered("+49 30 5550{}"),
    "american": numbered("(202) 555-0{}"),
    "french": [f"06 39 98 {i + 10} {i + 20}" for i in range(PEOPLE)],
    "digits alone": numbered("13800138{}7"),
    "indian": numbered("98{0} 54{0}"),
    "russian number": numbered("8 916 {}-45-67"),
    "spanish number": numbered("612 {} 678"),
    "handle": numbered("@owl_{}"),
    "network": numbered("192.0.2.{}"),
    "street": numbered("{} Mill Road, Ashby"),
    "postcode": numbered("Havenkade {}, 1011 AB Amsterdam"),
    "few comments": numbered("My manager on ward {} never listens", 14),
    "strasse": numbered("Lindenstraße {}"),
    "japanese address": numbered("東京都港区芝{}-2-8"),
    "comment": numbered("My manager on ward {} never listens", 3),
    "chinese comment": numbered("我在{}号病房的经理从来不听我说话", 3),
    "other box": [
        text or ("none", "nothing", "")[i % 3] for i, text in enumerate(numbered("Ask at desk {} there", 11))
    ],
}
ORDINARY = {
    "countries": "France|Spain|United Kingdom|South Africa|"
    "Peru|Japan|Chad|Mali|Cuba|Iran|New Zealand|Fiji|Oman|Laos",
    "jobs": "Bus Driver|Head Teacher|Staff Nurse|Shop Owner|Web Designer|Tax Adviser|"
    "Dog Walker|Crane Operator"
    "|Bank Clerk|Line Cook|Park Ranger|Tour Guide|Taxi Driver|Care Worker",
    "products": "|".join(f"Pack of {n} paper cups" for n in range(2, 30)),
    "chinese towns": "北京|上海|广州|深圳|郑州|苏州|唐山|杭州|成都|武汉|西安|南京|天津|重庆",
    "long answers": "I would never do such a thing|I might do it once in a while|I do it nearly every day",
    "candidates": "Anna Birch|Tom Cole|Mary Dunn|Oliver Fry",
    "branches": "12 Mill Road|3 High Street|77 Park Lane",
    "bands": "10000-19999|20 000 - 29 999|100.000-149.999|1 000 000",
    "versions": "10.2.1.4|10.2.3.1|11.0.0.1",
    "years": "1990-1994|1995-2001|2002-2013",
}


def survey(repeats, seed=0, **columns):
    """`repeats` says which person gave each row."""
    rng = np.random.default_rng(seed)
    answers = {f"q_{j}": rng.integers(1, 6, len(repeats)) for j in range(1, 5)}
    return pd.DataFrame(answers | {name: np.array(texts)[repeats] for name, texts in columns.items()})


def csv(table):
    return table.to_csv(index=False).encode()


REPEATS = {
    "once": np.arange(PEOPLE),
    "two waves": np.tile(np.arange(PEOPLE), 2),
    "visits": np.random.default_rng(1).integers(0, PEOPLE, 3 * PEOPLE),
    "diary": np.repeat(np.arange(PEOPLE), 20),
}


@pytest.mark.parametrize(
    "repeats", [name if name == "visits" else pytest.param(name, marks=pytest.mark.slow) for name in REPEATS]
)
@pytest.mark.parametrize("kind", PERSONAL)
def test_a_personal_column_neither_forms_nor_describes(kind, repeats):
    content = csv(survey(REPEATS[repeats], v9=PERSONAL[kind]))
    for data in (read(content), read(content, hold_back=["v9"])):
        assert data.items.vocabulary.attributes == ("q_1", "q_2", "q_3", "q_4")
        assert data.held_back.columns.empty
        told = " ".join([*data.notes, str(data.settings)])
        assert not [text for text in PERSONAL[kind] if len(text) > 7 and text in told]
        assert data.original["v9"].tolist() == np.array(PERSONAL[kind])[REPEATS[repeats]].tolist()


@pytest.mark.parametrize("rows", [150, pytest.param(1_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_category_stays(kind, rows):
    texts = np.random.default_rng(2).choice(ORDINARY[kind].split("|"), rows)
    assert "v9" in read(csv(survey(np.arange(rows), v9=texts))).items.vocabulary.attributes


@pytest.mark.parametrize(
    ("heading", "texts", "stays"),
    [
        ("Who would you vote for? Candidate name", ORDINARY["candidates"], True),
        ("Name of your main bank", "Charles Dunn|Ash Mutual|Cole Savings|Eld Trust|Fry Capital", True),
        ("Phone price", "|".join(str(100_000 * n) for n in range(10, 150)), True),
        ("Agent name", ORDINARY["candidates"], False),
        ("Interviewer", ORDINARY["candidates"], False),
        ("v9", ORDINARY["candidates"].lower(), False),
    ],
)
def test_values_that_many_share_are_options_unless_they_name_staff(heading, texts, stays):
    table = survey(np.arange(400), **{heading: np.random.default_rng(2).choice(texts.split("|"), 400)})
    assert (heading in read(csv(table)).items.vocabulary.attributes) == stays


def test_capitalised_options_of_a_multi_select_are_no_names():
    rng, options = np.random.default_rng(2), np.array(["Precio", "Color", "Marca", "Tacto", "Olor", "Forma"])
    texts = [", ".join(options[rng.random(6) < 0.4]) for _ in range(100)]
    assert read(csv(survey(np.arange(100), v9=texts))).columns[-1].role == "multi-select"


def test_a_shuffled_diary_is_counted_by_its_people():
    rng = np.random.default_rng(3)
    table = survey(
        rng.integers(0, PEOPLE, 1_200),
        a=PERSONAL["e-mail"],
        b=PERSONAL["comment"],
        c=numbered("owl{}"),
        d=rng.choice(ORDINARY["countries"].split("|"), PEOPLE),
        e=rng.choice(ORDINARY["long answers"].split("|"), PEOPLE),
    )
    assert read(csv(table)).items.vocabulary.attributes == ("d", "e", "q_1", "q_2", "q_3", "q_4")


@pytest.mark.parametrize("kind", ["english", "unknown names", "chinese", "street", "postcode", "american"])
def test_a_diary_in_any_order_with_nothing_else_about_its_people(kind):
    table = survey(np.random.default_rng(3).integers(0, PEOPLE, 1_200), v9=PERSONAL[kind])
    assert read(csv(table)).columns[-1].role == "left out"


def test_only_a_role_or_use_brings_one_back():
    content = csv(survey(REPEATS["two waves"], v9=PERSONAL["english"]))
    assert "personal not held back" in [note.kind for note in read(content, hold_back=["v9"]).notes]
    assert "v9" not in read(content, read(content).settings, hold_back=["v9"]).held_back
    assert "v9" in read(content, columns={"v9": "held back"}).held_back
    for data in (read(content, use=["v9"]), read(content, columns={"v9": "category"})):
        assert "v9" in data.items.vocabulary.attributes
        assert data.columns[-1].is_personal
        assert "v9" in read(content, Settings.from_json(data.settings.to_json())).items.vocabulary.attributes


def test_write_ins_beside_a_questions_options_reach_no_setting_or_note():
    texts = ["Agree", "Disagree", "Strongly agree"] * 100
    texts[:4] = ["Ask Quill on ward 4", "ask quill on ward 4", "quill@example.org", "Anna Quill"]
    content = (
        b"Kept by Anna Quill\n\n" + csv(survey(np.arange(300), v9=texts)) + b"\nSource: quill@example.org\n"
    )
    data = read(content, classes=b"row,class\n1,a\n2,a\n3,b\n4,b\n")
    assert "v9" in data.items.vocabulary.attributes
    assert {"lines above", "lines below"} <= {note.kind for note in data.notes}
    assert "quill" not in " ".join([*data.notes, data.settings.to_json()]).lower()


def test_a_files_own_levels_of_names_reach_no_setting():
    table = survey(REPEATS["two waves"], v9=PERSONAL["english"])
    data = read(table.assign(v9=pd.Categorical(table["v9"], ordered=True)))
    assert "Birch" not in data.settings.to_json()


def test_an_address_before_each_basket_is_no_item():
    rng = np.random.default_rng(4)
    baskets = (rng.choice(list("abcdefgh"), rng.integers(1, 6), replace=False) for _ in range(120))
    content = "\n".join(f"p{i % 30}@example.org,{','.join(basket)}" for i, basket in enumerate(baskets))
    assert list(read(content.encode(), layout="baskets").items.vocabulary.labels) == list("abcdefgh")
