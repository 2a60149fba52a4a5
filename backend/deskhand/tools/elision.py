"""Models shorten a rewrite with "... rest unchanged", which would delete the rest."""

import re

from deskhand.core.errors import ToolError

_DOTS = r"(\.\.\.|…)"
_KEPT = r"(rest\b|remain|unchanged|existing|same as|as before|omitted|previous)"
_OLD = r"(existing|previous|original|remaining|other|same|old|rest of( the)?)"
_STUFF = r"(code|contents?|text|file|lines|body|logic|implementation|methods|functions|class|imports|tests|sections)"
_STAYS = r"(unchanged|same|as before|as is|omitted|here)"
# A comment or an aside, with no code on its line. `...rest,` is JavaScript.
_REMARK = re.compile(
    rf"""\s*(pass\s+)?(#|//|\{{?/\*|<!--|--|;|%|[\[(<*_]+(?!["'])|{_DOTS}(?!\w+\W*$)|(the )?(rest|remainder) of )""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    rf"(\s*pass)?\W*({_DOTS}.{{0,40}}{_KEPT}|(the )?(rest|remainder) of .{{0,40}}({_STAYS}|{_DOTS})"
    rf"|(keep |your )?(the )?{_OLD} (\w+ )?{_STUFF}( \w+){{0,2}} ?({_STAYS}|{_DOTS})\W*$)",
    re.IGNORECASE,
)
_HINT = re.compile(
    rf"{_OLD} (\w+ )?{_STUFF}\b|unchanged|as before|omitted|{_KEPT}.*{_DOTS}|^\W+{_DOTS}\W*$", re.IGNORECASE
)


def refuse_elision(old: str, new: str, instead: str) -> None:
    """A plain placeholder is refused if content is lost. A remark that only may be one, if most of it is."""
    before, after = old.splitlines(), new.splitlines()
    known, kept = set(before), set(after)
    mostly_lost = sum(len(line) for line in before if line not in kept) > max(len(old) // 2, 80)
    for line in after:
        if line in known or not _REMARK.match(start := line[:200]):
            continue
        left = len(new) - len(line)
        is_placeholder = _PLACEHOLDER.match(start) and (left < len(old) or mostly_lost)
        if is_placeholder or (left < len(old) // 2 and _HINT.search(start)):
            raise ToolError(f"Nothing was changed: {line.strip()!r} would replace real content. {instead}")
