"""The columns that say who the segments are."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rock._analysis.pooling import for_others
from rock._analysis.profile_table import all_questions
from rock._analysis.questions import Question
from rock._base.errors import RockError
from rock._base.wording import named, quoted
from rock._data.settings import Reason
from rock._export.pages import Brief
from rock._solution.solution import Solution

# In the order in which reports give them, with surveys' usual short names. Chinese has no ends of words.
_DEMOGRAPHICS = [
    re.compile(rf"(?<![a-zà-ÿа-я])(?:pp|resp|r|hh)?(?:{words})(?![a-zà-ÿа-я])", re.I)
    for words in (
        r"gender|gndr|sex[eo]?|geschlecht|g[eéê]nero|płeć|cinsiyet\w*|sukupuoli|kelamin|"
        r"пол|стать|性[别別]|성별",
        r"age[ap]?|age(group|cat)|how old|alter|âge|edad|idade|età|wiek|"
        r"etária|ikä|yaş\w*|usia|umur|возраст|вік|年[龄齢齡代]|연령|나이",
        r"income|hinctnta|einkommen|revenu|ingresos?|renda|reddito|доход|收入|年収|소득",
        r"educ\w*|edu(lvl\w*|yrs)?|eisced|degree|bildung|escolaridade?|образование|освіта|学[历歴]|학력",
        r"regi[oó]n|country|cntry|province|city|town|urban\w*|location|регион|город|地区|都道府県|지역",
        r"employment|occupation|job|profession|beruf|ocupación|профессия|职业|職業|직업",
        r"marital|married|children|household size|familienstand|estado civil|婚姻|결혼",
        r"race|ethnic\w*|raza|etnia|民族",
    )
]
_FILLER = re.compile("what|is|are|your?|of|in|years|respondent|household|group|cat|band|level|status")
_WORDS_OF_A_FACT = 9  # A longer question that holds such a word asks for an opinion.
_MOST, _FEWEST = 6, 3


def candidates(solution: Solution) -> dict[str, Question]:
    """By name, with those that are held back first."""
    known = {*solution.dataset.schema, *solution.dataset.held_back}
    questions = sorted(all_questions(solution), key=lambda question: not question.held_back)
    return {one.attribute.name: one for one in questions if one.attribute.name in known and one.lines}


def fitting(brief: Brief, solution: Solution) -> Brief:
    """A study's brief without the describing columns that this result lacks."""
    columns = candidates(for_others(solution)) if brief.describe_by else ()
    return replace(brief, describe_by=tuple(name for name in brief.describe_by if name in columns))


def describing(solution: Solution, chosen: Sequence[str] = ()) -> list[Question]:
    """Unless the user chose: the demographics, and then the held-back columns that differ most."""
    questions, dataset = candidates(solution), solution.dataset
    for name in chosen:
        if name not in questions:
            is_in_file = any(column.name == name for column in dataset.columns)
            cause = (
                "is left out, or empty. Hold it back when you read the data"
                if is_in_file
                else "is not in the data"
            )
            some = f" Some that can: {named(list(questions))}." if questions else ""
            raise RockError(f"The column {quoted(str(name))} cannot describe the segments: it {cause}.{some}")
    if chosen:
        return [questions[name] for name in dict.fromkeys(chosen)]
    source = solution.parameters.get("column")  # That of given segments would only repeat them.
    told = [question for name, question in questions.items() if question.told_lines and name != source]
    found = [next((one for one in told if _asks(one, pattern)), None) for pattern in _DEMOGRAPHICS]
    columns = list(dict.fromkeys(filter(None, found)))
    classes = None if dataset.classes is None else str(dataset.classes.name)
    echoes = {column.name for column in dataset.settings.columns if column.reason == Reason.RECODE}
    others = [
        one for one in told if one.held_back and one not in columns and one.attribute.name not in echoes
    ]
    for question in sorted(others, key=lambda one: (one.attribute.name != classes, -one.separation)):
        if len(columns) < (_MOST if differs(question) else _FEWEST) or question.attribute.name == classes:
            columns.append(question)
    return columns


def differs(question: Question) -> bool:
    return any(line.marks.any() for line in question.lines)


def _asks(question: Question, pattern: re.Pattern[str]) -> bool:
    attribute = question.attribute
    if attribute.battery or attribute.is_set:
        return False
    for text in filter(pattern.search, (attribute.name, attribute.wording)):
        rest = re.findall(r"[^\W\d_]+", pattern.sub(" ", text.casefold()))
        # A word or two beside it may make it a topic, as in “education spending”.
        is_plain = question.held_back or all(map(_FILLER.fullmatch, rest)) or "?" in text
        if is_plain and len(rest) < (_WORDS_OF_A_FACT if question.held_back else _WORDS_OF_A_FACT - 2):
            return True
    return False
