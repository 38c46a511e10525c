"""What a column's name says that it holds."""

from functools import lru_cache
from typing import NamedTuple

from onbar.market.words import words_of as words_of


def _spellings(text: str) -> list[str]:
    return ["".join(words_of(spelling)) for spelling in text.split()]


# Within each list, the earlier name is preferred.
_PRICES = {
    "open": _spellings(
        "open opening o first eröffnung eröffn eröffnungskurs eroeffnung erster ouverture ouv apertura "
        "abertura otwarcie открытие откр 开盘 开盘价 始値"
    ),
    "high": _spellings(
        "high highest h hi max maximum hoch höchstkurs tageshoch haut plushaut máximo máxima massimo hoog "
        "najwyższy максимум макс 最高 最高价 高値"
    ),
    "low": _spellings(
        "low lowest l lo min minimum tief tiefstkurs tagestief bas plusbas mínimo mínima laag "
        "najniższy минимум мин 最低 最低价 安値"
    ),
    "close": _spellings(
        "close closing closelast c schluss schlusskurs clôture fermeture cierre fechamento chiusura slot "
        "zamknięcie закрытие 收盘 收盘价 終値 last latest ltp zuletzt letzter dernier último цена "
        "price settle settlement"
    ),
}
_PRICE_BY_SPELLING = {
    spelling: (price, rank) for price, spellings in _PRICES.items() for rank, spelling in enumerate(spellings)
}
_NOT_A_PRICE = set(
    _spellings("time date timestamp ts at interest int prev previous prior change chg pct volume 52 52w 24h")
)
SIDES = ("mid", "bid", "ask")

_VOLUMES = _spellings(
    "volume vol v realvolume basevolume totalvolume volumefrom volumetraded volumen volumes wolumen umsatz "
    "stück объем 成交量 出来高 totaltradedquantity sharestraded quantity qty shares size "
    "quantidade cantidad quantité quantità menge"
)
_TICK_VOLUMES = _spellings("tickvol tickvolume tickqty ticks")
_NOT_A_VOLUME = set(
    _spellings("quote taker buy sell up down ma sma ema avg average weighted price change implied delta to")
)

_TIMES = set(
    _spellings(
        "time date datetime timestamp ts t unix unixtime unixtimestamp epoch dt day dtyyyymmdd tradedate "
        "opentime starttime start begin begins mts datum zeit uhrzeit zeitstempel fecha hora data ora heure "
        "hour czas tijd дата время 日期 时间 日付 時刻 日時"
    )
)
_DATES = set(_spellings("date day dtyyyymmdd tradedate datum fecha data дата 日期 日付"))
_TIME_FILLERS = set(
    _spellings("utc gmt local event bar candle period trade trading stamp ms s us ns iso at of")
)
_OPENING = {"open", "opening", "start", "begin", "begins", "opentime", "starttime"}
_CLOSING = {"close", "closing", "end", "closetime", "endtime"}
_NOT_A_TIME = set(
    _spellings("zone frame high low expiry expiration update updated modified created download export recv")
)
_SYMBOLS = _spellings(
    "symbol ticker sym symbolname tickersymbol tradingsymbol pair instrument productid code tscode stock "
    "asset coin contract security isin instrumentid name"
)


class PriceName(NamedTuple):
    price: str
    family: str
    """The rest of the name: "bid" in "BidOpen", "spy" in "SPY.Open", "adj" in "Adj Close"."""
    rank: int


@lru_cache(maxsize=4096)
def price_of(name: str) -> PriceName | None:
    words = [word for word in words_of(name) if word not in ("price", "prices", "px")] or words_of(name)
    joined = "".join(words)
    for family in ("", "adj", *SIDES):
        for spelling in (joined.removeprefix(family), joined.removesuffix(family)):
            if spelling in _PRICE_BY_SPELLING:
                price, rank = _PRICE_BY_SPELLING[spelling]
                return PriceName(price, family, rank)
    known = [word for word in words if len(word) > 2 and word in _PRICE_BY_SPELLING]
    if len(known) != 1 or len(words) > 4 or _NOT_A_PRICE.intersection(words):
        return None
    price, rank = _PRICE_BY_SPELLING[known[0]]
    return PriceName(price, " ".join(word for word in words if word != known[0]), rank)


def volume_rank(name: str, family: str, symbol: str) -> int | None:
    """A name's place in the order of preference: the base asset's volume first, a count of ticks last."""
    words = words_of(name)
    joined = "".join(words)
    if joined in _TICK_VOLUMES:
        return 200
    if joined in _VOLUMES:
        return 1 + _VOLUMES.index(joined)
    rest = [word for word in words if word not in ("volume", "vol", "volumen")]
    if len(rest) == len(words) or _NOT_A_VOLUME.intersection(rest):
        return None
    is_base_asset = "".join(words_of(symbol)).startswith("".join(rest))
    return 0 if is_base_asset or " ".join(rest) == family else 100


class TimeName(NamedTuple):
    rank: int
    """0 for an opening time, 1 for a plain name, 2 for one with unknown words in it."""
    closing: bool


def time_of(name: str) -> TimeName | None:
    words = set(words_of(name))
    if _NOT_A_TIME & words or not (words & (_TIMES | {"closetime", "endtime"}) or {"open", "at"} <= words):
        return None
    plain = words <= _TIMES | _TIME_FILLERS | _OPENING | _CLOSING
    return TimeName(2 if not plain else 0 if words & _OPENING else 1, bool(words & _CLOSING))


def names_a_date(name: str) -> bool:
    """Whether it speaks of a date and not of a time of day."""
    words = _TIMES.intersection(words_of(name))
    return bool(words) and words <= _DATES


def symbol_rank(name: str) -> int | None:
    joined = "".join(words_of(name))
    return _SYMBOLS.index(joined) if joined in _SYMBOLS else None
