"""What the columns of orders, people, items and money are usually called. These are only hints."""

import re

ID_SUFFIX = r"[\W_]*(id|no|nr|num|number|key|code|ref|#)?\W*"
ORDER_NAME = re.compile(
    rf"(?i)(order|transaction|trans|txn|t|invoice|basket|receipt|ticket|bill|cart){ID_SUFFIX}"
)
PERSON_NAME = re.compile(
    r"(?i)(customer|cust|member|user|client|household|person|patient|pat|subject|subj|usubj|participant"
    rf"|respondent|student|record|case|session|visit){ID_SUFFIX}"
)
PLAIN_ID = re.compile(r"(?i)(id|uid|pid|no|nr|num|number|key|ref|#)\W*")
ITEM_NAME = re.compile(
    r"(?i)(line[\W_]*)?(item|product|article|sku|stock)s?[\W_]*(name|desc|description|title|)|description"
    r"|(diagnosis|procedure|drug|medication)[\W_]*(name|desc|description|)"
)
ITEM_CODE = re.compile(rf"(?i)(item|product|article|sku|stock|diagnosis|procedure|drug|icd\d*){ID_SUFFIX}")
MONEY = re.compile(
    r"(?i)spen[dt]|cost|price|amount|amt|income|salary|wage|sales|revenue|pay|bill|value|[$€£¥]"
)
QUANTITY_NAME = re.compile(r"(?i)(lineitem )?quantity|qty|units|count")
