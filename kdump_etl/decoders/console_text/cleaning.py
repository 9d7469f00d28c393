"""Undoes what terminals, Docker's JSON log, web pages and string escapes do to a console's text."""

import html
import re
import unicodedata

#: Stands between the stretches of one line that once were lines of their own. Progress bars use it too.
BREAK = "\r"
#: For `Patterns`: the lines that `clean` may change. It changes no block of a progress bar, U+2580 to U+25BF.
UNCLEAN = r'</?[a-z]|\\|&#?\w+;|#0|#x1B|\*\*|\^M|^\{"log"|[\xc2-\xe1\xe3-\xf4]|\xe2[^\x96]'
_ESCAPED_COLOUR = re.compile(r"(?:\\{1,4}(?:u001[bB]|x1[bB]|033|e)|#x1B|\ufffd)\[[0-9;]{0,20}[mK]")
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,8};)")
_LINE_BREAK = re.compile(r"\\{1,4}[rn]|<br ?/?>|</(?:p|div|li|tr)>|#012|\^M|[\x85\u2028\u2029]")
_CODE_POINT = re.compile(r"\\{1,4}u((?![dD][89a-fA-F])[0-9a-fA-F]{4})")
_DOCKER_RECORD = re.compile(r'^\{"log": ?"(.*?)(?:\\r)?(?:\\n)?", ?"stream": ?"std(?:out|err)".*\}', re.MULTILINE)
_FRAME = re.compile(r"^\u2502 | *\u2502$", re.MULTILINE)
_MARKUP = re.compile(
    r"</?(?:span|div|p|code|pre|font|a|b|i|em|strong|td|tr|li)(?: [^<>\n]{0,300})?>|\*\*|[\u200b-\u200f\ufeff]"
)
_ESCAPE = re.compile(r"\\{1,4}([_\[\]()*<>'\"/=.!-])")
_SPACES = re.compile(r"(?:\\t|\t| (?= ))[ \t]*")
_WIDE = str.maketrans("。、【】", ".,[]")


def clean(text: str) -> str:
    """The same lines, in plain characters. Spaces stay as they are, since their number tells where a line wrapped."""
    text = _DOCKER_RECORD.sub(r"\1", text)
    if any(sign in text for sign in ("<", "\\", "#0", "#x1B", "**", "^M")) or not text.isascii():
        text = _CODE_POINT.sub(_character, _ESCAPED_COLOUR.sub("", text))
        text = _ESCAPE.sub(r"\1", _MARKUP.sub("", _LINE_BREAK.sub(BREAK, text)))
    if "\u2502" in text:
        text = _FRAME.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(f"&{found[1]}").replace("\n", BREAK), text)
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_WIDE)


def _character(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)).replace("\n", BREAK)


def single_spaced(text: str) -> str:
    return _SPACES.sub(" ", text).replace(" ,", ",").replace(" :", ":")


def without_spaces(data: bytes) -> bytes:
    """Without all that `single_spaced` may remove, so that a text is found however it is spaced."""
    return data.replace(b"\\t", b"").translate(None, b" \t")
