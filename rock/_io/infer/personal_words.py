"""Words that hint at personal data, in the larger languages. They only add to a column's shape."""

import re
import unicodedata


def plain(text: str) -> str:
    """In lower case, and without the accents of Latin letters."""
    apart = unicodedata.normalize("NFD", text.casefold())
    return unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", apart))


def heading(name: str) -> str:
    """``finalWeight_2`` is ``final weight 2``."""
    return plain(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)).strip()


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d]+", heading(name))


def _any_of(words: str, unspaced: str) -> re.Pattern[str]:
    """Whole `words`, or what is `unspaced` anywhere: compounds, and scripts without spaces."""
    return re.compile(rf"(?<![^\W\d_])({words})(?![^\W\d_])|{unspaced}")


PERSON = _any_of(
    r"(first|last|full|given|family|middle|maiden|sur|fore|nick|user|f|l) ?names?|your name|(vor|nach)name"
    r"|prenom|apellidos?|cognome|sobrenome|(voor|achter)naam|nazwisko|imie|soyadi?|фио|фамилия|имя",
    "姓名|氏名|お名前|성명",
)
NAME = _any_of(
    r"names?|nom|nome|nombre|naam|navn|namn|nimi|nama|ad|isim|ονομα|όνομα", "名前|이름|اسم|שם|नाम|ชื่อ"
)
ROLE = _any_of(
    r"respondent|participant|patient|customer|client|cliente|kunde|member|person|employee|student|contact"
    r"|interviewer|manager",
    "teilnehmer",
)
CHOICE = _any_of(r"candidates?|vote|voted|favou?rite|prefer(red)?|which|candidat[oa]?", "kandidat|кандидат")
"""The answer is one of the names that the question offers."""
PERSON_ID = re.compile(
    r"(respondent|participant|patient|customer|member|person|subject|user|panell?ist|resp|p)? ?id"
    r"|respondent|participant|subject"
)
THING = _any_of(
    r"brands?|products?|items?|models?|shop|store|company|team|category|type|segment|title|job|occupation"
    r"|version|sku|ean|isbn|barcode|amount|revenue|sales|income|turnover|population|price|cost|value"
    r"|profession|industry|department|country|nation|state|region|province|county|district|town|city|village"
    r"|marke|produkt|artikel|beruf|land|stadt|(wohn)?ort|marque|produit|metier|pays|ville|marca|producto"
    r"|produto|prodotto|pais|paese|ciudad|cidade|citta|ocupacion|город|страна|товар|бренд|профессия",
    "城市|国家|品牌|商品|产品|职业|職業|都市|都道府県|도시|직업|مدينة",
)
TELEPHONE = _any_of(
    r"tel|cell|mobile?|handy|fax|whatsapp|celular|movil|portable",
    "phone|telef|телефон|电话|手机|電話|전화|هاتف",
)
ADDRESS = _any_of(
    r"addr|street|stra(ss|ß)e|rue|calle",
    "ad+res|anschrift|direccion|endereco|indirizzo|адрес|地址|住所|주소|عنوان",
)
WRITE_IN = _any_of(
    r"other|specify|comments?|remarks?|notes?|verbatim|open|text|autres?|otr[oa]s?|outr[oa]s?|altro|anders",
    "sonstig|[ck]om+enta|anmerkung|precise|especifi|друго|коммент|其他|その他|自由|기타|أخرى",
)

STREET = _any_of(
    r"st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|close|court|place|square|terrace|crescent|blvd"
    r"|boulevard|apt|flat|str|rue|chemin|impasse|calle|avenida|av|avda|plaza|paseo|carrera|rua|via|viale"
    r"|piazza|corso|ul|ulica|sokak|sok|cad|caddesi|jalan|jl|duong|ул|улица|вул|пр|проспект|пер|οδός",
    r"(strasse|str|weg|gasse|platz|allee|straat|laan|gatan|vagen|vej|gade|veien|katu)\b"
    r"|丁目|番地|[市区區町村].*\d|[路街道巷].*\d+[号號]|[로길] ?\d|شارع|רחוב|मार्ग|ถนน",
)
NOTHING_TO_SAY = re.compile(
    r"\W*(no|none|nope|nothing( else)?|nil|no comments?|n/?a|ok|thanks|anonymous|nein|nichts|keine?|non"
    r"|rien|ras|aucun|nada|ningun[oa]|nao|nenhuma?|niente|nessuno|nee|geen|niets|nej|nie|brak|yok|нет"
    r"|ничего|无|没有|(特に)?なし|없음|لا)?\W*"
)
_PARTICLES = "van von der den de del della di da dos das du la le bin ibn binti al el y e zu ter"
_GIVEN_NAMES = """
aaron adam adrian agnieszka ahmad ahmed aisha alan albert alejandro alessandro alex alexander ali alice
alicia amanda amelia amir amit amy ana anders andrea andreas andrew andrzej angela anil anita ann anna anne
anthony antonio arjun ashley ayse barbara ben benjamin beth betty bob brian bruno camille carl carla carlos
carmen carol caroline catherine charles chiara chloe chris christian christina christine christopher claire
clara claudia cristina daniel daniela dave david deborah dennis diana diego dmitri donald donna edward elena
elisabeth elizabeth ella emily emma eric erik eva eve fatima fatma felix fernando francesca francesco
francisco francois frank gabriel gary george giovanni giulia giuseppe grace greg hannah hans harry hassan
heike helen helena henry hiroshi hugo ian ibrahim igor ines ingrid irene isabel isabella isabelle ivan jack
jacob jacques james jan jane janet jason javier jean jeffrey jennifer jens jessica jim joao joe johan
johannes john jonas jonathan jorge jose joseph joshua juan julia julie jurgen karen karin karl katarzyna
kate katherine kenji kenneth kevin kim klaus lars laura lea lena leo leon liam linda lisa louis louise luca
lucas lucia lucy luis lukas manuel marc marco margaret maria marie mario mark marta martin mary matteo
matthew matthias max mehmet melissa mia michael michel michelle miguel mike mohamed mohammed monica monika
muhammad mustafa nancy natalia nathalie nicolas nicole nina noah olga oliver olivia omar oscar pablo paolo
patricia patrick paul paula pedro peter petra philip philippe pierre piotr priya rachel rafael rahul raj
ravi rebecca richard robert roberto rosa ruth ryan sabine sam samuel sandra sara sarah scott sergio sharon
silvia simon sofia sophia sophie stefan stephanie stephen steve steven sunil susan susanne sven takashi
teresa thomas tim timothy tom tomasz ursula victor walter wei william wolfgang yuki yusuf zoe
александр алексей анастасия андрей анна владимир дмитрий екатерина елена иван ирина мария михаил
наталья николай олег ольга павел петр пётр светлана сергей татьяна юлия γιώργος γιάννης δημήτρης
ελένη μαρία νίκος محمد أحمد احمد علي علی حسن حسين خالد عمر يوسف فاطمة مريم سارة عائشة ليلى דוד משה
יוסף שרה רחל अमित राहुल राम सुनील प्रिया पूजा अनीता
"""
PARTICLES, GIVEN_NAMES = frozenset(_PARTICLES.split()), frozenset(_GIVEN_NAMES.split())
FAMILY_NAME_FIRST = re.compile(
    "([王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林高罗羅郑鄭梁谢謝宋唐许許韩韓冯邓曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈]"
    "|[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남]"
    "|佐藤|鈴木|高橋|田中|伊藤|渡辺|山本|中村|小林|加藤|吉田|山田|佐々木|山口|松本|井上|木村|斎藤|清水|山崎)"
    r"\s?[\u3041-\u30ff\u4e00-\u9fff\uac00-\ud7a3]{1,3}"
)
"""The commonest Chinese, Korean and Japanese family names, before a given name."""
