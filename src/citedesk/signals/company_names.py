"""This module works out what the press calls a company, and finds those names in a text."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress

from citedesk.signals.phrases import COMPANY, PhraseFinder, plain, split_words, word_file

TICKER_TAG = re.compile(r"\(\s*(?:[A-Za-z ]{2,14}:\s*([A-Z0-9]{1,6})|([A-Z]{1,5}))(?:[.-][A-Z]{1,2})?\s*\)")
"""This is a symbol in brackets, such as `(NKE)` or `( NYSE:NKE )`."""
_NAME_BEFORE_TAG = re.compile(r"(?:[A-Z0-9&][\w&.'’-]*,? +){1,5}$")
_LONGEST_NAME = 60
_MOST_NAME_WORDS = 3
_TAGGED = "TaggedSymbol"
"""This word stands in for the company's own symbol in brackets."""
_NAME_ENDINGS = frozenset("inc incorporated corp corporation co cos company companies ltd plc group".split())
_WORDS_LIKE_TICKERS = frozenset(
    "AI US UK EU IT ON TV PC EV CEO CFO IPO ETF EPS GDP USA ALL NOW ARE FOR NEW".split()
)
_LONG_ENOUGH_TO_EXTEND = 9
"""A word that starts with a name this long is taken for it, as UnitedHealthcare is for UnitedHealth."""


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(word_file("company_words")[name].split())


@cache
def minor_words() -> frozenset[str]:
    """Return the words that say nothing of what a headline is about."""
    return frozenset(word_file("headline_words")["grammar"]["minor"].split())


@cache
def _other_senses() -> PhraseFinder:
    return PhraseFinder({"other": word_file("company_words")["other_senses"]})


class CompanyNames:
    """These are the ways of writing one company's name. Spaces, hyphens and accents do not count."""

    def __init__(self, symbols: Iterable[str], names: Iterable[str], texts: Sequence[str] = ()) -> None:
        """The `texts` are the company's stories. They show its namesakes, and its name if none is given."""
        self._symbols = {re.split(r"[.\-=]", symbol.lstrip("^"))[0] for symbol in symbols}
        own_tags, other_tags = self._tagged_names(texts)
        known = [words for name in names if (words := _core(_plain_words(name)))]
        known = known or _learnt_name(own_tags, texts, self._symbols)
        self.whole = list(dict.fromkeys(" ".join(words) for words in known))
        """These are the names in plain words, without a legal form."""
        self._own_words = {word for words in known for word in words}
        self._names = {short for words in known for short in _short_names(words)}
        self._capitals = self._symbols | {short for words in known for short in _abbreviations(words)}
        self.spellings = sorted({*self._names, *map(" ".join, known)})
        """These are its name without a legal form and its short names, in lower case."""
        self._openings = {name[:length] for name in self._names for length in range(1, len(name) + 1)}
        self._long = tuple(name for name in self._names if len(name) >= _LONG_ENOUGH_TO_EXTEND)
        self._namesake_marks = (_listed("namesake_marks") | self._marks_in(other_tags)) - self._own_words
        self._may_start_mention = cache(
            partial(_starts_like_name, self._capitals, self._openings, self._long)
        )
        self.is_everyday_word = not self._names.isdisjoint(_listed("everyday"))
        self.is_broker = not self._own_words.isdisjoint(_listed("brokers"))

    def marked(self, text: str) -> list[str]:
        """Return the text's plain words, with `@` for each mention of the company."""
        written = split_words(TICKER_TAG.sub(self._own_symbol, text) if "(" in text else text)
        words = list(map(plain, written))
        marked: list[str] = []
        done = 0
        for at in compress(range(len(written)), map(self._may_start_mention, written)):
            if at >= done and (end := self._mention_end(written, words, at, shouted=text.isupper())):
                if at > done or not marked:
                    marked += [*words[done:at], COMPANY]
                done = end
        return marked + words[done:]

    def may_be_in(self, text: str) -> bool:
        """Say quickly whether the text could name the company. If it says no, the text does not."""
        return any(map(self._may_start_mention, split_words(text)))

    def _own_symbol(self, tag: re.Match[str]) -> str:
        return f" {_TAGGED} " if (tag[1] or tag[2]) in self._symbols else " "

    def _mention_end(self, written: list[str], words: list[str], start: int, *, shouted: bool) -> int | None:
        """Return where the company's name or symbol ends, if it starts at this word."""
        if written[start] == _TAGGED or (
            written[start] in self._capitals and _is_symbol(written[start], shouted)
        ):
            return start + 1
        end = self._name_end(words, start)
        if end is None:
            return None
        if written[start].islower() and not written[0].islower():
            return None  # in a text that has capitals, "best buy" is two ordinary words
        if (
            end - start == 1
            and words[start] in _listed("everyday")
            and _has_other_sense(written, words, start)
        ):
            return None
        if end < len(words) and words[end] in self._namesake_marks and not written[end].islower():
            return None
        while end < len(words) and words[end] in _NAME_ENDINGS and not written[end].islower():
            end += 1
        return end

    def _name_end(self, words: Sequence[str], start: int) -> int | None:
        joined, end = "", None
        for at in range(start, len(words)):
            joined += words[at]
            if joined in self._names or (at == start and joined.startswith(self._long)):
                end = at + 1
            if joined not in self._openings:
                break
        return end

    def _tagged_names(self, texts: Sequence[str]) -> tuple[Counter[str], Counter[str]]:
        """Count the capitalised words that come before the company's symbol in brackets, and before others'."""
        own, others = Counter[str](), Counter[str]()
        for text in texts:
            for tag in TICKER_TAG.finditer(text):
                before = text[max(tag.start() - _LONGEST_NAME, 0) : tag.start()]
                (own if (tag[1] or tag[2]) in self._symbols else others)[before] += 1
        return own, others

    def _marks_in(self, tagged: Iterable[str]) -> set[str]:
        """Return the words that make this name another's, as "Consolidated" in "Coca-Cola Consolidated (COKE)"."""
        marks = set()
        for text in tagged:
            last_part = re.split(r"[,:;?] (?!Inc)| - ", text)[-1]
            words = _core(_plain_words(last_part))
            end = self._name_end(words, 0)
            if end and 0 < len(words) - end <= 2:
                following = words[end]
                # A word such as "backs" or "and" shows a sentence about two companies.
                if not following.endswith("s") and following not in minor_words():
                    marks.add(following)
        return marks


def companies_tagged(texts: Iterable[str], known_symbols: Collection[str]) -> dict[str, str]:
    """Return the symbols that the texts give in brackets, each with the name before it, or "" if that is unclear.

    Brackets also hold abbreviations, so a symbol counts only if it is known or comes with its exchange.
    """
    tagged: dict[str, Counter[str]] = {}
    for text in texts:
        for tag in TICKER_TAG.finditer(text):
            if tag[1] or tag[2] in known_symbols:
                before = text[max(tag.start() - _LONGEST_NAME, 0) : tag.start()]
                tagged.setdefault(tag[1] or tag[2], Counter())[before] += 1
    names = {}
    for symbol, befores in tagged.items():
        words = next(iter(_learnt_name(befores, (), {symbol})), [])
        is_clear = 0 < len(words) <= _MOST_NAME_WORDS and words[0].startswith(symbol[0].lower())
        names[symbol] = " ".join(words).title() if is_clear else ""
    return names


def _has_other_sense(written: list[str], words: list[str], at: int) -> bool:
    """Say whether an everyday word is plainly not a company here, as in "price target" or "student visa"."""
    if at + 1 < len(words) and (written[at + 1] == _TAGGED or words[at + 1] in _NAME_ENDINGS):
        return False
    return bool(_other_senses().find(words[max(at - 1, 0) : at + 2]))


def _is_symbol(word: str, shouted: bool) -> bool:
    """Say whether a symbol without brackets can be taken for one. Letters, numbers and words cannot."""
    return len(word) > 1 and not shouted and not word.isdigit() and word not in _WORDS_LIKE_TICKERS


def _plain_words(text: str) -> list[str]:
    return [plain(word) for word in split_words(text)]


def _core(words: list[str]) -> list[str]:
    """Return a name without "The" and its legal form."""
    words = words[1:] if words[:1] == ["the"] else words[:]
    if len(words) > 2 and words[-2:] in (["s", "a"], ["n", "v"]):
        del words[-2:]
    while len(words) > 1 and words[-1] in _listed("legal_forms"):
        words.pop()
    return words


def _short_names(words: list[str]) -> Iterator[str]:
    """Yield a name and its usual short forms, each without spaces."""
    whole = "".join(words)
    yield whole
    for start, nicknames in word_file("company_words")["nicknames"].items():
        if whole.startswith(start):
            yield from ("".join(_plain_words(nickname)) for nickname in nicknames.split(","))
    if len(words) == 3 and words[1] in ("and", "of"):
        yield words[0][0] + words[1] + words[2][0]  # P&G, BofA
    for length in range(1, len(words)):
        opening = words[:length]
        if length > 1 and opening[-1] not in minor_words() and not _listed("shared").issuperset(opening):
            yield "".join(opening)
    first = words[1] if len(words) > 1 and words[0] in _listed("given_names") else words[0]
    if first not in _listed("shared") and (len(first) > 2 or _listed("trades").issuperset(words[1:])):
        yield first


def _abbreviations(words: list[str]) -> Iterator[str]:
    """Yield the short forms that count only with their own capitals, such as IBM and AmEx."""
    if len(words) > 2 and {"and", "of", "de", "s"}.isdisjoint(words):
        yield "".join(word[0] for word in words).upper()
    if len(words) == 2:
        yield words[0][:2].title() + words[1][:2].title()


def _learnt_name(tagged: Counter[str], texts: Sequence[str], symbols: set[str]) -> list[list[str]]:
    """Return the name that the stories put before the symbol, or else their commonest capitalised word."""
    votes = Counter[tuple[str, ...]]()
    for before, count in tagged.items():
        if found := _NAME_BEFORE_TAG.search(before.rstrip() + " "):
            words = _core(_plain_words(found[0]))
            for start in range(len(words)):
                if words[start] not in minor_words():
                    votes[tuple(words[start:])] += count
    if votes:
        # The last word of a name has the most votes, so take the longest name that has nearly as many.
        most = max(votes.values())
        usual = [name for name, count in votes.items() if count > most / 2]
        initials = tuple(symbol[:1].lower() for symbol in symbols)
        return [list(max(usual, key=lambda name: (name[0].startswith(initials), len(name), name)))]
    return _commonest_name(texts, symbols)


def _commonest_name(texts: Sequence[str], symbols: set[str]) -> list[list[str]]:
    """Return the word that is never in lower case and is in the most texts. One like the symbol counts treble."""
    counts = Counter(word for text in texts for word in dict.fromkeys(split_words(text)))
    initials = tuple(symbol[:1] for symbol in symbols)
    votes = {
        word: count * (3 if word.startswith(initials) else 1)
        for word, count in counts.items()
        if word != word.lower()
        and word.lower() not in counts
        and word not in symbols
        and word not in _WORDS_LIKE_TICKERS
        and plain(word) not in minor_words()
    }
    return [[plain(max(votes, key=votes.__getitem__))]] if votes else []


def _starts_like_name(capitals: set[str], openings: set[str], long_names: tuple[str, ...], word: str) -> bool:
    if word == _TAGGED or word in capitals:
        return True
    return plain(word) in openings or plain(word).startswith(long_names)
