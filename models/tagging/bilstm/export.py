"""Write the network as an ONNX graph, and read its weights back for more training.

The graph's initializers are the torch weights under their torch names, so one file serves both uses. ONNX Runtime
folds the rearranging of them away as it loads the graph.
"""

import numpy as np
import onnx
import safetensors.numpy
import torch
from onnx import numpy_helper

from models.tagging.bilstm.crf import as_transitions
from models.tagging.bilstm.lattice import Transitions
from models.tagging.bilstm.network import BilstmNetwork
from models.tagging.crf_tagger import ENCODER, TRANSITIONS
from models.tagging.settings import Sizes

_HEADER = """
<ir_version: 9, opset_import: ["": 18]>
tagger (int64[T, B] words, int64[T, B, F] flags, int64[T, B] spellings, int64[S, W] characters, int64[B] lengths)
    => (float[T, B, K] emissions)
"""

_CHARACTER_CNN = """
    pads = Constant<value_ints = [0, 1, 0, 0, 1, 0]>()
    padded = Pad(letters, pads)
    minus_two = Constant<value_ints = [-2]>()
    far = Constant<value_ints = [1000]>()
    left = Slice(padded, axis0, minus_two, axis1)
    right = Slice(padded, axis2, far, axis1)
    trigrams = Concat<axis = 2>(left, letters, right)
    filters = Transpose(spelling_filters_weight)
    responses = MatMul(trigrams, filters)
    strongest = ReduceMax<keepdims = 0>(responses, axis1)
    shifted = Add(strongest, spelling_filters_bias)
    spelt = Tanh(shifted)
"""

_CHARACTER_LSTM = """
    present = Sign(characters)
    counts = ReduceSum<keepdims = 0>(present, axis1)
    at_least_one = Max(counts, axis1)
    letter_counts = Cast<to = 6>(at_least_one)
    letters_by_time = Transpose<perm = [1, 0, 2]>(letters)
    {lstm}
    final_states = Transpose<perm = [1, 0, 2]>(spelling_lstm_final)
    spelt = Flatten(final_states)
"""

_BODY = """
    axis0 = Constant<value_ints = [0]>()
    axis1 = Constant<value_ints = [1]>()
    axis2 = Constant<value_ints = [2]>()
    join_directions = Constant<value_ints = [0, 0, -1]>()
    letters = Gather(characters_weight, characters)
    {spelling}
    word_part = Gather(words_weight, words)
    spelling_part = Gather(spelt, spellings)
    flag_vectors = Gather(flags_weight, flags)
    flag_part = ReduceSum<keepdims = 0>(flag_vectors, axis2)
    states0 = Concat<axis = 2>(word_part, spelling_part, flag_part)
    token_counts = Cast<to = 6>(lengths)
    {layers}
    projection = Transpose(output_weight)
    projected = MatMul(states{depth}, projection)
    emissions = Add(projected, output_bias)
"""


def export_network(network: BilstmNetwork) -> dict[str, bytes]:
    """The tagger's files, by name."""
    model = onnx.parser.parse_model(f"{_HEADER} {{ {_graph_body(network.sizes)} }}")
    for name, weight in _encoder_weights(network).items():
        model.graph.initializer.append(numpy_helper.from_array(weight.cpu().numpy(), name))
    transitions = as_transitions(*network.crf.scores())
    return {ENCODER: model.SerializeToString(), TRANSITIONS: safetensors.numpy.save(transitions._asdict())}


@torch.no_grad()
def import_weights(network: BilstmNetwork, files: dict[str, bytes], tag_sources: dict[int, int]) -> None:
    """Load a saved tagger into a network of its sizes that may have more words and other tags.

    `tag_sources` gives the saved tag for each tag that had one. A new word starts as the unknown word.
    """
    initializers = onnx.load_from_string(files[ENCODER]).graph.initializer
    saved = {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in initializers}
    new, old = np.array(list(tag_sources)), np.array(list(tag_sources.values()))
    for name, weight in _encoder_weights(network).items():
        if name == "words_weight":
            weight[:] = saved[name][0]
            weight[: len(saved[name])] = saved[name]
        elif name.startswith("output"):
            weight[new] = saved[name][old]
        else:
            weight[:] = saved[name]
    start, step, end = map(torch.tensor, Transitions(**safetensors.numpy.load(files[TRANSITIONS])))
    network.crf.start_transitions[new] = start[old]
    network.crf.transitions[new[:, None], new] = step[old[:, None], old]
    network.crf.end_transitions[new] = end[old]


def _encoder_weights(network: BilstmNetwork) -> dict[str, torch.Tensor]:
    return {name.replace(".", "_"): weight for name, weight in network.state_dict().items() if name[:4] != "crf."}


def _graph_body(sizes: Sizes) -> str:
    spelling = _CHARACTER_CNN
    if sizes.character_encoder == "lstm":
        lstm = bilstm_nodes("spelling_lstm", "letters_by_time", "letter_counts", sizes.spelling // 2)
        spelling = _CHARACTER_LSTM.format(lstm=lstm)
    layers = [
        f"""{bilstm_nodes(f"layers_{depth}", f"states{depth}", "token_counts", sizes.hidden)}
        by_sentence{depth} = Transpose<perm = [0, 2, 1, 3]>(layers_{depth}_states)
        states{depth + 1} = Reshape(by_sentence{depth}, join_directions)"""
        for depth in range(sizes.layers)
    ]
    return _BODY.format(spelling=spelling, layers="\n".join(layers), depth=sizes.layers)


def bilstm_nodes(name: str, inputs: str, lengths: str, hidden: int) -> str:
    """Return the ONNX text of a `BiLstm` whose weights' names start with `name`."""
    # torch orders the gates input, forget, cell, output; ONNX orders them input, output, forget, cell.
    gates = np.arange(4 * hidden).reshape(4, hidden)[[0, 3, 1, 2]].ravel().tolist()
    lines = [f"{name}_gates = Constant<value_ints = {gates}>()"]
    for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh"):
        lines += [f"{name}_{way}_{part} = Unsqueeze({name}_{way}_{part}_l0, axis0)" for way in ("ahead", "behind")]
        lines += [
            f"{name}_both_{part} = Concat<axis = 0>({name}_ahead_{part}, {name}_behind_{part})",
            f"{name}_{part} = Gather<axis = 1>({name}_both_{part}, {name}_gates)",
        ]
    lines += [
        f"{name}_bias = Concat<axis = 1>({name}_bias_ih, {name}_bias_hh)",
        f'{name}_states, {name}_final = LSTM<direction = "bidirectional", hidden_size = {hidden}>'
        f"({inputs}, {name}_weight_ih, {name}_weight_hh, {name}_bias, {lengths})",
    ]
    return "\n".join(lines)
