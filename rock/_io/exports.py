"""What is known of the files that survey, records and shop tools export."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from rock._data.settings import MOST_HEADER_ROWS
from rock._io.grid import Grid

# One name may be chance. Two of a tool's own are not.
_FEWEST_SIGNS = 2
_JUDGED_AT_EACH_END = 500
_NOTHING = "(?!)"


@dataclass(frozen=True)
class Export:
    """One tool. A pattern matches a whole name in any case, and its spaces stand for any punctuation or none.

    Attributes
    ----------
    signature : paradata that is peculiar to the tool. Two such columns identify it.
    signs : commoner names, which can count as one of those two, and must if `needs_sign`.
    paradata : further columns that the tool records itself, under names that any table might use.
    trailing : names that are paradata only straight after other paradata, and otherwise questions.
    status : names of a form's status, which a question may have too.
    write_ins : its own names for what was typed beside an answer.
    timings : the first of the timings, which run to the last column.
    id : the column that names a response.
    header_cells : cells that stand only in the header's second or third line.
    separator : what stands between the answers of a question that takes several, if they share a cell.
    order, item : the two columns of a shop's order lines.
    """

    tool: str
    signature: str = _NOTHING
    signs: str = _NOTHING
    needs_sign: bool = False
    paradata: str = _NOTHING
    trailing: str = _NOTHING
    status: str = _NOTHING
    write_ins: str = _NOTHING
    timings: str = _NOTHING
    id: str = _NOTHING
    header_cells: str = _NOTHING
    separator: str | None = None
    order: str = _NOTHING
    item: str = _NOTHING

    @property
    def lists_orders(self) -> bool:
        return self.item != _NOTHING


_CLICKS = ".+ (first click|last click|click count)"
_QUALTRICS = (
    "duration in seconds |recorded date|response set|location (latitude|longitude|accuracy)"
    "|recipient (last name|first name|email)|external (data )?reference|distribution channel|user language"
    r"|.+ page submit|q (recaptcha|relevant id|data policy|ballot box).*|.+-\s?display order( - .+)?"
    "|display order:.+|.*meta info -.+"
)

EXPORTS = (
    Export(
        "Qualtrics",
        signature=_QUALTRICS,
        signs=_CLICKS,
        paradata=rf"{_CLICKS}|(start|end) date|status|response type|progress|finished|name|.+_do(_.+)?"
        "|q (url|language|total duration|terminate flag)|.+_(browser|version|operating system|resolution)"
        r"|.+_nps_group|sc\d+|.+ - (sentiment( score| polarity)?|(parent )?topics|topic sentiment.*)",
        write_ins=".+(_|- )text",
        id="response id",
        header_cells=rf"\{{.importid.*|(start|end) date|response id|{_CLICKS}|{_QUALTRICS}",
        separator=",",
    ),
    Export(
        "SurveyMonkey",
        signature=r"collector id|custom data \d*",
        signs="respondent id",
        paradata="(start|end) date|date (created|modified)|collector type source",
        trailing="device( type)?",
        id="respondent id",
        header_cells="(open ended )?response",
    ),
    Export(
        "Microsoft Forms",
        signature="completion time|last modified time|quiz feedback|fertigstellungszeit|hora de conclusão"
        "|heure de (fin|la dernière modification)|hora de (finalización|la última modificación)",
        signs="start time|startzeit|hora de início|adresse de messagerie|correo electrónico",
        paradata="start time|startzeit|heure de début|hora de in[ií]cio|name|nom(e|bre)?|language|langue"
        "|sprache|idioma|grade posted time|uhrzeit der notenveröffentlichung|zeitpunkt der letzten änderung"
        "|total (points|des points|de p[ou]ntos)|gesamtpunktzahl|(prüfungs|quiz) feedback"
        "|(points|punkte|feedback|p[ou]ntos|coment[aá]rios) [-–] .+",
        id="id",
        separator=";",
    ),
    Export(
        "LimeSurvey",
        signature=r"(submit date|date submitted|last page|start language|datestamp|date last action)(\..*)?"
        "|datum abgeschickt|letzte seite|start sprache|date de soumission|dernière page|langue de départ"
        "|fecha de envío|última página|lenguaje inicial",
        paradata=r"(seed|token|access code|start date|date started|ipaddr|refurl|referrer url)(\..*)?"
        "|url référente|zufallsgeneratorstartwert|ip adresse|weiterleitungs url|tête de série|semilla",
        write_ins=r".+\[\w*comment\].*",
        timings=r"(interview|total) time(\..*)?|(gesamtzeit|temps total|tiempo total) ",
        id=r"id(\..*)?|response id|antwort id|id de (la réponse|respuesta)",
    ),
    Export(
        "KoboToolbox or ODK",
        signature="_(uuid|submission time|validation status|submitted by)|__version__|meta (instance|root).*"
        "|submission date|submitter (id|name)|attachments (present|expected)|deviceid|enumerator.*",
        paradata="start|end|today|username|audit( url)?|sim serial|subscriber id|(form|formdef) version"
        "|_[a-z_]+|key|review state|edits|instance id|(start|end) time"
        r"|(.*[\W_])?(latitude|longitude|gps|geopoint)",
        trailing=r"status|duration|(.*[\W_])?(altitude|precision|accuracy)",
        id="_id|key",
        separator=" ",
    ),
    Export(
        "REDCap",
        signature=r"redcap_\w+|\w+_complete|complete\?.*|survey (identifier|timestamp).*",
        signs=r"(record|study) id|redcap_\w+|\w+___\w+",
        needs_sign=True,
        status=r"\w+_complete",
        paradata=r"\w+_timestamp|event name|repeat (instrument|instance)|data access group",
        id="(record|study|participant|subject|patient) id",
    ),
    Export(
        "SoSci Survey",
        signature=r"questnnr|lastdata|maxpage|missrel|time (sum|rsi|\d{3})|deg time|q viewer|mailsent",
        paradata="serial|ref|mode|started|finished|lastpage|missing|status|language",
        id="case",
    ),
    Export(
        "Epicollect5",
        signature=r"ec5 \w*uuid|(lat|long|accuracy|utm (northing|easting|zone))_\d+_.+",
        signs="uploaded at",
        needs_sign=True,
        paradata="(created|uploaded) (at|by)|title",
    ),
    Export(
        "Typeform",
        signature=r"(start|stage|submit) date \(utc\)|network id",
        paradata="response type|tags|ending",
        id="#",
    ),
    Export(
        "Google Forms",
        signature="timestamp|horodateur|zeitstempel|marca temporal|carimbo de data hora|tijdstempel",
        signs=r".+\?|.+\[.+\]|email address|username",
        paradata=r".+\[(score|feedback)\]",
        trailing="username|(total )?score|punktzahl|puntuación|pontuação",
    ),
    Export(
        "Shopify",
        signature="lineitem (quantity|name|price|sku)",
        signs="financial status",
        order="name|order id",
        item="lineitem name",
    ),
)

CONTACT_DETAILS = (
    r"(ip |street )?address|(first|last|full) name|(tele)?phone( number)?( \d)?|contact information –.+"
    "|e mail( address| adresse)?|adresse (e mail|de messagerie)|(dirección de )?correo electrónico"
    r"|(.*[/-]|name of (the )?)?(interviewer|enumerator)(('s)? (id|name|num|number|code))?|device id"
)
"""Paradata in the export of any tool."""

WRITE_INS = r"(.*[\W_])?(other|sonstiges|autre|otro|outro|specify)[^\w?]*(\(\d+\)|\(please \w+\))?"
"""What may have been typed beside "Other", in the export of any tool."""


def fits(pattern: str, name: str) -> bool:
    return _compiled(pattern).fullmatch(name) is not None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", r"[\W_]*"), re.IGNORECASE | re.DOTALL)


def export_named(names: Sequence[str]) -> Export | None:
    """The tool whose signature is among these names. Tools write their own columns first or last."""
    if len(names) > 2 * _JUDGED_AT_EACH_END:
        names = [*names[:_JUDGED_AT_EACH_END], *names[-_JUDGED_AT_EACH_END:]]
    for export in EXPORTS:
        own = sum(fits(export.signature, name) for name in names)
        is_enough = own >= _FEWEST_SIGNS and not export.needs_sign
        if is_enough or (own and any(fits(export.signs, name) for name in names)):
            return export
    return None


def export_at_top(grid: Grid) -> tuple[Export | None, int]:
    """The tool whose header the grid starts with, and how many lines that header is known to take."""
    found, depth = export_named(grid.texts_of(0)), 1
    for line in range(1, min(MOST_HEADER_ROWS, len(grid))):
        words = grid.words_of(line)
        # What a later line holds too is an answer.
        own = grid.uses[words] == grid.between(0, line + 1).uses[words]
        texts = grid.lexicon.texts(words[own & (words > 0)])
        for export in [found] if found else EXPORTS:
            if sum(fits(export.header_cells, text) for text in texts) >= _FEWEST_SIGNS:
                found, depth = export, line + 1
    return found, depth
