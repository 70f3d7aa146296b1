"""The exports of survey, records and shop tools, under the column names that those tools write."""

import random

import pytest

from rock import Settings, read
from tests.reading.samples import baskets, csv, facts, item_sets, roles
from tests.reading.test_every_line import saved

ROWS = 30
ANSWERS = {"Which drink?": ["Tea", "Coffee"], "Which pet?": ["Cat", "Dog", "Fish"]}
MACHINERY = {
    "Qualtrics": "Status,IPAddress,Progress,Duration (in seconds),Finished,LocationLatitude,UserLanguage,"
    "T1_First Click,T1_Click Count,Q3_DO_1,Meta_Operating System",
    "SurveyMonkey": "Respondent ID,Collector ID,Start Date,IP Address,Email Address,Custom Data 1",
    "Google Forms": "Timestamp,Email Address,Score",
    "Microsoft Forms": "Start time,Completion time,Email,Name,Total points,Points - Which pet?",
    "LimeSurvey": "submitdate,lastpage,startlanguage,seed,ipaddr,refurl",
    "KoboToolbox or ODK": "start,deviceid,enumerator_num,_place_latitude,_status,_submitted_by,__version__",
    "REDCap": "redcap_event_name,redcap_data_access_group,intake_timestamp,intake_complete",
    "Typeform": "Response Type,Start Date (UTC),Submit Date (UTC),Network ID",
}


def answers(rows=ROWS):
    rng = random.Random(0)
    return [[rng.choice(options) for options in ANSWERS.values()] for _ in range(rows)]


def export(machinery):
    """The machinery has few values, so nothing but its names can leave it out."""
    names, rng = machinery.split(","), random.Random(1)
    return [[*names, *ANSWERS], *([*rng.choices("123", k=len(names)), *row] for row in answers())]


PLAIN = item_sets(read(csv([list(ANSWERS), *answers()])))


@pytest.mark.parametrize("tool", MACHINERY)
def test_only_the_answers_form_clusters(tool):
    dataset = read(csv(export(MACHINERY[tool])))
    assert item_sets(dataset) == PLAIN
    assert facts(dataset, "known export")["tool"] == tool


@pytest.mark.parametrize(
    "machinery",
    [
        "Response Type,Recorded Date,Location Latitude,FL_3 - Block Randomizer - Display Order",
        "Hora de inicio,Hora de finalización,Correo electrónico,Nombre",
        "Heure de début,Heure de fin,Adresse de messagerie,Nom,Grade posted time",
        "Hora de início,Hora de conclusão,Email,Nome,Total de pontos,Pontos – Which pet?",
        "Antwort ID,Datum Abgeschickt,Letzte Seite,Start-Sprache,Zufallsgeneratorstartwert",
        "ID de la réponse,Date de soumission,Dernière page,Langue de départ,Tête de série",
        "_uuid,_submission_time,Name of enumerator",
    ],
)
def test_exports_under_their_wordings_and_in_other_languages(machinery):
    assert item_sets(read(csv(export(machinery)))) == PLAIN


def test_a_timetable_is_no_form():
    assert set(roles(read(csv(export("Hora de inicio,Hora de finalización,Nombre")))).values()) == {
        "category"
    }


def test_machinery_can_be_used():
    data = csv(export(MACHINERY["Qualtrics"]))
    assert roles(read(data, columns={"UserLanguage": "category"}))["UserLanguage"] == "category"


def test_common_names_alone_are_no_export():
    dataset = read(
        csv(
            export(
                "Status,Progress,Name,start,deviceid,Score,a_complete,b_complete,ad_click_count,ad_last_click"
            )
        )
    )
    assert set(roles(dataset).values()) == {"category"}


def test_the_timings_of_limesurvey_run_to_the_end():
    lines = [line[::-1] for line in export("Q1Time,groupTime7,interviewtime,freeTime,lastpage,submitdate")]
    used = [name for name, role in roles(read(csv(lines))).items() if role == "category"]
    assert used == ["Which pet?", "Which drink?", "freeTime"]


def qualtrics(rows=ROWS):
    return [
        ["StartDate", "ResponseId", "Q1", "Q2"],
        ["Anfangsdatum", "Antwort-ID", "Which drink?\nPick one. - Selected Choice", "Pet"],
        [f'{{"ImportId":"{name}"}}' for name in ("startDate", "_recordId", "QID1", "QID2")],
        *([f"2031-03-01 08:{i:02}:00", f"R_{i}x", *row] for i, row in enumerate(answers(rows))),
    ]


@pytest.mark.parametrize("rows", [3, ROWS])
@pytest.mark.parametrize("header_rows", [None, 3])
def test_the_three_header_lines_of_qualtrics(rows, header_rows):
    dataset = read(saved(qualtrics(rows)), header_rows=header_rows)
    assert (len(dataset), dataset.row_names[1]) == (rows, "R_1x")
    assert [column.label for column in dataset.columns[2:]] == ["Which drink? Pick one.", "Pet"]


def test_a_blank_line_inside_a_known_header_makes_no_titles():
    lines = qualtrics()
    assert item_sets(read(saved([*lines[:2], [], *lines[2:]]))) == item_sets(read(saved(lines)))


def test_joined_exports_repeat_all_their_header_lines():
    assert len(read(saved(qualtrics() * 2))) == 2 * ROWS


def test_a_model_of_a_tidied_file_reads_the_raw_export():
    tidied = read(saved([qualtrics()[0], *qualtrics()[3:]]))
    assert item_sets(read(saved(qualtrics(9)), tidied.settings)) == item_sets(tidied)[:9]


def test_the_old_form_of_qualtrics_names_its_machinery_on_the_second_line():
    second, *rows = export("ResponseSet,Status,Finished,Timing-First Click")
    dataset = read(csv([["V1", "V2", "V3", "Q1_1", "Q2", "Q3"], second, *rows]))
    assert (len(dataset), dataset.items.vocabulary.attributes) == (ROWS, ("Q2", "Q3"))


@pytest.mark.parametrize("header_rows", [None, 2])
def test_the_two_header_lines_of_surveymonkey(header_rows):
    rng, options = random.Random(0), ["Plums", "Figs", "Limes", "Dates", "Pears"]
    header = [["Where?", "Fruit?", "", "", "", "", "Size?"], ["Response", *options, "Response"]]
    rows = [
        [rng.choice("ab"), *(o * rng.randint(0, 1) for o in options), rng.choice("SL")] for _ in range(24)
    ]
    dataset = read(csv(header + rows), header_rows=header_rows)
    assert (len(dataset), list(dataset.original)[:2]) == (24, ["Where?", "Fruit? – Plums"])


def test_a_response_to_treatment_is_an_answer():
    rows = [["Response", "Response"], *[["None", "Response"], ["Response", "None"]] * 5]
    assert len(read(csv([["week 1", "week 2"], *rows]))) == 11


def with_ticks(chosen):
    sources = ["well", "river", "rain"]
    header = ["water", *(f"water/{source}" for source in sources), *ANSWERS]
    rows = zip(chosen * ROWS, answers(), strict=False)
    return csv([header, *([" ".join(own), *(int(s in own) for s in sources), *rest] for own, rest in rows)])


def test_a_question_given_whole_and_as_ticks_counts_once():
    several = read(with_ticks([["well"], ["rain", "well"], ["river"], []]))
    assert list(roles(several).values())[:4] == ["left out", "category", "category", "category"]
    single = read(with_ticks([["well"], ["rain"], ["river"]]))
    assert list(roles(single).values())[:4] == ["category", "left out", "left out", "left out"]


def test_follow_up_questions_are_not_ticks_of_their_filter():
    rng = random.Random(0)
    rows = [[rng.choice("ab"), rng.randint(0, 1), 1 - i % 7 // 6] for i in range(ROWS)]
    assert "left out" not in roles(read(csv([["Q1", "Q1_a", "Q1_b"], *rows]))).values()


def test_microsoft_forms_ends_each_answer_with_a_semicolon():
    header, *rows = export(MACHINERY["Microsoft Forms"])
    dataset = read(
        saved([[*header, "Travel"], *([*row, ["Bus;", "Bus;Car;"][i % 2]] for i, row in enumerate(rows))])
    )
    assert {"Travel = Bus", "Travel = Car"} < item_sets(dataset)[1]


def test_a_shops_export_is_order_lines_however_wide():
    header = ["Name", "Email", "Lineitem quantity", "Lineitem name", *(f"Tax {j}" for j in range(70))]
    lines = [
        [f"#{1001 + i}", "a@b.c", 1, item, *[""] * 70] for i, own in enumerate(baskets()) for item in own
    ]
    assert item_sets(read(csv([header, *lines]))) == list(map(set, baskets()))


def diagnoses(*more):
    lines = [(f"p-{i:03}x", item) for i, own in enumerate(baskets(10)) for item in own]
    rows = (
        [f"2031-01-{n % 28 + 1:02}", patient, f"e-{n}f", item[:3].upper(), item, *("ab"[n % 2] for _ in more)]
        for n, (patient, item) in enumerate(lines)
    )
    return csv([["START", "PATIENT", "ENCOUNTER", "CODE", "DESCRIPTION", *more], *rows])


@pytest.mark.parametrize("layout", [None, "long"])
def test_diagnoses_are_gathered_by_patient(layout):
    assert item_sets(read(diagnoses(), layout=layout)) == list(map(set, baskets(10)))


def test_repeated_patients_in_a_wide_table_are_questioned_and_the_remedy_works():
    data = diagnoses("ward", "shift", "payer")
    (question,) = [note for note in read(data).notes if note.kind == "repeated ids"]
    (remedy,) = (part for part in question.parts if not isinstance(part, str))
    assert (question.facts.column, question.facts["ids"]) == ("PATIENT", 10)
    assert len(read(data, Settings(**{remedy.name: remedy.value}))) == 10
    assert facts(read(data, layout="table"), "repeated ids") is None


def test_the_repeated_records_of_redcap_are_questioned():
    rows = ([1 + i // 15, ["bp", "lab"][i % 2], *row] for i, row in enumerate(answers()))
    dataset = read(csv([["record_id", "redcap_repeat_instrument", *ANSWERS], *rows]))
    assert facts(dataset, "repeated ids").column == "record_id"


def test_school_subjects_and_ratings_are_no_ids():
    rows = (
        [["Art", "Maths", "Music", "Sport", "Latin"][i % 5], 1 + i % 7, *row]
        for i, row in enumerate(answers())
    )
    assert facts(read(csv([["subject", "visit", *ANSWERS], *rows])), "repeated ids") is None


def test_what_is_typed_beside_other_forms_no_clusters():
    header, *rows = export("RecordedDate,UserLanguage,Q5_NPS_GROUP")
    typed = ([*row, f"idea {i}" if i < 4 else "", i % 3] for i, row in enumerate(rows))
    dataset = read(csv([[*header, "Q3_4_TEXT", "Q4_1_TEXT"], *typed]))
    assert set(dataset.items.vocabulary.attributes) == {*ANSWERS, "Q4_1_TEXT"}


def test_other_is_left_out_only_where_it_was_typed():
    header, *rows = export(MACHINERY["Typeform"])
    more = {
        "Other": ["tram", "ferry", "tram"],
        "Uses – Other": ["Other"],
        "Rate [Bus]": ["good", "bad"],
        "Rate [Other]": ["bad", "good"],
        "Do you see each other?": ["often", "never"],
    }
    lines = ([*row, *(own[i % len(own)] * (i < 9) for own in more.values())] for i, row in enumerate(rows))
    used = set(read(csv([[*header, *more], *lines])).items.vocabulary.attributes)
    assert used == {*ANSWERS, *more} - {"Other"}


def test_a_question_named_like_machinery_is_kept():
    dataset = read(csv(export("_uuid,_submission_time,at-Latitude,at-Accuracy,pet,scale_accuracy,status")))
    assert set(dataset.items.vocabulary.attributes) == {*ANSWERS, "pet", "scale_accuracy", "status"}


def test_a_ranking_keeps_its_order():
    header, *rows = export(MACHINERY["Microsoft Forms"])
    ranks = ["Bus;Car;Foot;", "Car;Foot;Bus;", "Foot;Bus;Car;"]
    dataset = read(saved([[*header, "Rank"], *([*row, ranks[i % 3]] for i, row in enumerate(rows))]))
    assert "Rank = Car;Foot;Bus;" in item_sets(dataset)[1]
