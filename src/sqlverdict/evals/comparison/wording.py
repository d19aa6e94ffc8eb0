"""What a comparison shows, in words."""

from sqlverdict.evals.comparison.paired import CHANGES_NEEDED, Conclusion, PairedRates
from sqlverdict.evals.comparison.pairing import Exclusion

EXCLUSIONS = {
    Exclusion.ONLY_IN_A: "Only in A.",
    Exclusion.ONLY_IN_B: "Only in B.",
    Exclusion.CHANGED: "The question or what is expected has changed. To compare, use eval --regrade A.",
    Exclusion.BROKEN: "Broken in A or B.",
    Exclusion.UNDECIDED: "Undecided in A or B. To try again, use eval --resume.",
}


def conclusion(rates: PairedRates, strict: bool) -> str:
    counts = f"{rates.fixed:,} fixed, {rates.regressed:,} regressed" + " in strict accuracy" * strict
    test = "exact McNemar test" if rates.attempts == 1 else "exact sign-flip test"
    match rates.conclusion:
        case Conclusion.TOO_FEW_CASES:
            return f"{counts}: too few cases to tell. It takes at least {CHANGES_NEEDED} that change."
        case Conclusion.NO_SIGNIFICANT_DIFFERENCE:
            return f"{counts}: no significant difference ({test})."
        case _:
            return f"{counts}: B is significantly {rates.conclusion} ({test})."
