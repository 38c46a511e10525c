import pytest

from onbar.core.diagnostics import did_you_mean

TA = "sma ema wma rma stdev rsi atr adx highest lowest macd bollinger stochastic vwap pivotHigh pivotLow"
OTHERS = "hma tr dema tema vwma smma kama alma zlema adr adxr tsi rvi stochRsi twap dev highestbars mom cci"


@pytest.mark.parametrize("name", OTHERS.split())
def test_another_indicator_is_never_offered(name):
    assert did_you_mean(name, TA.split()) is None


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *[("EMA", "ema"), ("eam", "ema"), ("rsi14", "rsi"), ("stddev", "stdev"), ("higest", "highest")],
        *[("bolinger", "bollinger"), ("bollingerBands", "bollinger"), ("stoch", "stochastic")],
        ("pivot_high", "pivotHigh"),
    ],
)
def test_a_misspelling_is_still_corrected(name, meant):
    assert did_you_mean(name, TA.split()) == f'did you mean "{meant}"?'


def test_check_lists_the_functions_for_an_indicator_that_there_is_not(runtime):
    text = 'meta({ kind: "flow" });\nexport function onBar(ctx) { ctx.ta.kama(9); }'
    (issue,) = runtime.check({"main.js": text}).issues
    assert issue.help.startswith("compute it yourself with series.declare")
