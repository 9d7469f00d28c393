"""Undoes what terminals, web pages and string escapes do to a console's text."""

import html
import re
import unicodedata

#: Stands between the stretches of one line that once were lines of their own. Progress bars use it too.
BREAK = "\r"
_ESCAPED_COLOUR = re.compile(r"(?:\\{1,4}(?:u001[bB]|x1[bB]|033|e)|#x1B|\ufffd)\[[0-9;]{0,20}[mK]")
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,8};)")
_LINE_BREAK = re.compile(r"\\{1,4}[rn]|<br ?/?>|</(?:p|div|li|tr)>|#012")
_MARKUP = re.compile(
    r"</?(?:span|div|p|code|pre|font|a|b|i|em|strong|td|tr|li)(?: [^<>\n]{0,300})?>|\*\*|[\u200b-\u200f\ufeff]"
)
_ESCAPE = re.compile(r"\\{1,4}([_\[\]()*<>'\"/=.!-])")
_SPACES = re.compile(r"(?:\\t|\t| (?= ))[ \t]*")
_WIDE = str.maketrans("。、【】", ".,[]")


def clean(text: str) -> str:
    """The same lines, in plain characters. Spaces stay as they are, since their number tells where a line wrapped."""
    if "<" in text or "\\" in text or "#0" in text or "**" in text or not text.isascii():
        text = _ESCAPE.sub(r"\1", _MARKUP.sub("", _LINE_BREAK.sub(BREAK, _ESCAPED_COLOUR.sub("", text))))
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}").replace("\n", BREAK), text)
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_WIDE)


def single_spaced(text: str) -> str:
    return _SPACES.sub(" ", text).replace(" ,", ",").replace(" :", ":")
