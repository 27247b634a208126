"""This module writes a digest as a message: a subject, plain text, an email's HTML, and a short form for chats."""

from citedesk.i18n import Phrase, translate
from citedesk.present.digest.entries import Entry, NoteLine
from citedesk.present.digest.outline import IN_BRIEF, IN_FULL, Outline, left_out, outline_of
from citedesk.present.pages import render
from citedesk.records.delivery import Message
from citedesk.records.digest import Digest
from citedesk.text.formatting import format_day, one_line, without_controls

LARGEST_EMAIL = 72_000
"""Gmail clips a message at 102 KB, and encoding for the mail adds up to a third to these bytes."""
LONGEST_CHAT = 2_700
"""Slack takes 3,000 characters and Telegram 4,096 UTF-16 units, with the subject and any escapes."""
_REASONS_IN_A_CHAT, _PROBLEMS_IN_A_CHAT, _LONGEST_IN_A_CHAT = 3, 3, 240


def message(digest: Digest, language: str = "en") -> Message:
    """Return the digest in every form that is sent. None of them names a folder of this machine."""
    outline = outline_of(digest, language)
    return Message(
        subject=without_controls(_subject(digest, outline, language)),
        text=without_controls(_text(outline, language)),
        html=_email(digest, language),
        short=without_controls(_short(outline, language)),
    )


def _subject(digest: Digest, outline: Outline, language: str) -> str:
    """The news comes first, since an inbox cuts the end. The date keeps two quiet weeks out of one thread."""
    news = outline.headline
    if outline.problem_count:
        problems = Phrase.plural("{count:,} problem", "{count:,} problems", outline.problem_count)
        news += f"; {translate(problems, language)}"
    about = format_day(digest.as_of, language)
    if digest.watchlist or digest.subject == "holdings":
        about = f"{outline.title}, {about}"
    # A mail program decodes what stands between "=?" and "?=", and that could be a line break.
    return f"{news} ({about})".replace("=?", "= ?")


def _email(digest: Digest, language: str) -> str:
    """Show fewer stocks until the email is small enough to arrive whole."""
    in_full, in_brief = IN_FULL, IN_BRIEF
    while True:
        outline = outline_of(digest, language, in_full=in_full, in_brief=in_brief)
        html = render("digest_email.html", language, outline=outline)
        if len(html.encode()) <= LARGEST_EMAIL or not in_full:
            return html
        in_full = in_full * 3 // 4
        if in_full < IN_FULL // 4:
            in_brief //= 2


def _text(outline: Outline, language: str) -> str:
    blocks = [f"{outline.title} · {outline.dateline}\n{outline.headline}\n{outline.period}"]
    blocks.append(_problems(outline.problems, language))
    for entry in outline.entries:
        lines = [" ".join(filter(None, [entry.ticker, entry.name]))]
        figures = [f"{figure.label}: {figure.value}" for figure in entry.figures]
        lines.append(" · ".join(filter(None, [entry.close, _move(entry), *figures])))
        for line in entry.lines:
            lines.append(f"- {line.text}")
            lines += [f"    {source.text}: {source.link}" for source in line.sources if source.link]
            lines.append("    " + "; ".join(source.text for source in line.sources if not source.link))
        if entry.note:
            lines.append(f"- {_note(entry.note)}")
        blocks.append("\n".join(line for line in lines if line.strip()))
    briefly = [
        " ".join(filter(None, ["-", entry.ticker, entry.move, *(line.text for line in entry.lines[:1])]))
        for entry in outline.brief_entries
    ]
    notes = [f"- {note.ticker} · {_note(note)}" for note in outline.other_notes]
    blocks += ["\n".join(briefly), outline.left_out, "\n".join([*notes, outline.cost])]
    blocks += [_quiet(outline.quiet, language), outline.small_print]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _short(outline: Outline, language: str) -> str:
    """Take as many whole stocks as fit, and count the others."""
    problems = [one_line(problem, _LONGEST_IN_A_CHAT) for problem in outline.problems[:_PROBLEMS_IN_A_CHAT]]
    if others := outline.problem_count - len(problems):
        more = Phrase.plural("And {count:,} more problem.", "And {count:,} more problems.", others)
        problems.append(translate(more, language))
    opening = [f"{outline.dateline}. {outline.period}", _problems(problems, language)]
    closing = [outline.cost, _quiet(outline.quiet, language)]
    stocks = [_stock_in_short(entry) for entry in outline.entries]
    while True:
        rest = translate(left_out(outline.pressing_count - len(stocks)), language)
        text = "\n\n".join(filter(None, [*opening, *stocks, rest, *closing]))
        if len(text.encode("utf-16-le")) // 2 <= LONGEST_CHAT:
            return text
        if stocks:
            stocks.pop()
        else:
            closing.pop()


def _stock_in_short(entry: Entry) -> str:
    lines = [" ".join(filter(None, [entry.ticker, _move(entry)]))]
    lines += [f"• {one_line(line.text, _LONGEST_IN_A_CHAT)}" for line in entry.lines[:_REASONS_IN_A_CHAT]]
    if entry.note:
        lines.append(f"• {one_line(_note(entry.note), _LONGEST_IN_A_CHAT)}")
    return "\n".join(lines)


def _move(entry: Entry) -> str:
    return f"{entry.move} ({entry.market})" if entry.market else entry.move


def _note(note: NoteLine) -> str:
    return f"{note.label}. {note.text}".rstrip()


def _problems(problems: list[str], language: str) -> str:
    if not problems:
        return ""
    return "\n".join([translate(Phrase("Problems"), language), *(f"! {problem}" for problem in problems)])


def _quiet(tickers: str, language: str) -> str:
    heading = translate(Phrase("Quiet"), language)
    return f"{heading}: {tickers}" if tickers else ""
