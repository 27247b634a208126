"""This module decides which posts count, and which way each leans."""

import polars as pl

from citedesk.market.schema import MOST_CASHTAGS
from citedesk.settings.signals import SignalOptions

YOUNGEST_ACCOUNT_DAYS = 60
POST_FIELDS = ("text", "account_age_days", "tags", "first_tag")

_TERMS = {
    "words": (
        "buy,buying,bought,bull,bullish,long,calls,breakout,breaking out,strong,higher,rally,upgrade,upgraded,"
        "undervalued,loading,holding,adding,moon,soaring,beat,beats,compra,comprando,alcista,sube,rompe,"
        "cargando,aguantando,me gusta,fuerte",
        "sell,selling,sold,bear,bearish,short,shorting,puts,breakdown,breaking down,weak,lower,crash,dump,"
        "downgrade,downgraded,overvalued,avoid,bleeding,dead cat,tanking,miss,misses,vende,vendo,vendido,"
        "bajista,cae,a pique,cuidado,pierde,débil",
    ),
    "substrings": (
        "bien,cargando,rompe,gusta,compra,aguantando,sorpresa,buenos,strong,loading,breaking out,holding,buy,higher",
        "pique,vendido,cuidado,pierde,castigo,levanta,weak,shorting,sold,dead cat,breaking down,avoid,bleeding",
    ),
}


def counted_posts(posts: pl.DataFrame, options: SignalOptions) -> pl.DataFrame:
    """Return the posts that belong to their company and come from an established account, with their `lean`."""
    belongs = pl.col("first_tag") if options.post_company == "first" else pl.col("tags") <= MOST_CASHTAGS
    established = (pl.col("account_age_days") > YOUNGEST_ACCOUNT_DAYS).fill_null(True)
    text = pl.col("text").str.to_lowercase()

    def present(terms: str) -> pl.Expr:
        if options.post_terms == "substrings":
            found = text.str.extract_many(terms.split(","), overlapping=True)
        else:
            words = text.str.replace_all(r"\$[a-z]+|\b(?:long|short)[ -]term", "")
            found = words.str.extract_all(rf"\b(?:{terms.replace(',', '|')})\b")
        return found.list.n_unique().cast(pl.Int32)

    bullish, bearish = _TERMS[options.post_terms]
    return posts.filter(belongs & established).with_columns(
        lean=(present(bullish) - present(bearish)).clip(-1, 1)
    )
