"""Every strategy, by its name in `STRATEGY_TITLES`. All but the default begin at random until there is a tagger."""

from functools import partial

from models.sampling.default import choose_default
from models.sampling.modal_queries import choose_by_committee, choose_ranked_batch
from models.sampling.plain import REASONS, choose_random, choose_uncertain
from models.sampling.query import DEFAULT, Strategy

STRATEGIES: dict[str, Strategy] = {
    DEFAULT: choose_default,
    "random": choose_random,
    **{measure.replace("_", "-"): partial(choose_uncertain, measure=measure) for measure in REASONS},
    "committee": choose_by_committee,
    "ranked-batch": choose_ranked_batch,
}
