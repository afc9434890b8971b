"""Move a trained model only as far as its new labels call for.

A few hundred sentences disturb the weights about as much whether or not they hold anything to learn. A blend of the
weights from before and after training keeps what was learnt and sheds the noise (Wortsman et al., 2022).
"""

from collections.abc import Callable

from torch import Tensor, nn

SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)
FULL_MOVE_COST = 5
"""The mistakes that the whole move must mend, since the odd one is as often the label's as the model's."""


def copy_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: weight.clone() for name, weight in network.state_dict().items()}


def interpolate_weights(network: nn.Module, before: dict[str, Tensor], mistakes: Callable[[], int]) -> float:
    """Leave the network at the best share of the way from `before` to its present weights, and return that share."""
    after = copy_weights(network)

    def move(share: float) -> None:
        network.load_state_dict({name: before[name].lerp(weight, share) for name, weight in after.items()})

    def cost(share: float) -> float:
        move(share)
        return mistakes() + FULL_MOVE_COST * share

    best = min(SHARES, key=cost)
    move(best)
    return best
