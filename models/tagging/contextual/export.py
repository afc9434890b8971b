"""Write a network as an ONNX graph, which runs without torch."""

import onnx
import safetensors.numpy
import torch
from onnx import numpy_helper

from models.tagging.bilstm.crf import as_transitions
from models.tagging.bilstm.export import bilstm_nodes
from models.tagging.contextual.network import ContextualNetwork
from models.tagging.contextual.terms import OWN

_GRAPH = """
<ir_version: 9, opset_import: ["": 18]>
tagger (
    float16[T, B, D] vectors, int64[T, B, N] terms, int64[T, B, F] flags, float[T, B, S] starter, float[T, B, K] prior,
    int64[B] lengths
) => (float[T, B, K] emissions) {{
    axis0 = Constant<value_ints = [0]>()
    axis2 = Constant<value_ints = [2]>()
    own = Constant<value_ints = [{own}]>()
    join_directions = Constant<value_ints = [0, 0, -1]>()
    exact = Cast<to = 1>(vectors)
    centred = Sub(exact, centre)
    scaled = Div(centred, spread)
    dense = Concat<axis = 2>(scaled, starter)
    dense_part = MatMul(dense, dense_weights)
    own_numbers = Slice(terms, axis0, own, axis2)
    own_vectors = Gather(own_terms, own_numbers)
    own_part = ReduceSum<keepdims = 0>(own_vectors, axis2)
    flag_vectors = Gather(flag_weights, flags)
    flag_part = ReduceSum<keepdims = 0>(flag_vectors, axis2)
    states = Sum(dense_part, own_part, flag_part)
    token_counts = Cast<to = 6>(lengths)
    {lstm}
    by_sentence = Transpose<perm = [0, 2, 1, 3]>(lstm_states)
    joined = Reshape(by_sentence, join_directions)
    projected = MatMul(joined, output_weights)
    term_votes = Gather(votes, terms)
    voted = ReduceSum<keepdims = 0>(term_votes, axis2)
    emissions = Sum(projected, bias, voted, prior)
}}
"""


@torch.no_grad()
def export_network(network: ContextualNetwork, name: str) -> dict[str, bytes]:
    """Return the files of the network that the tagger knows by `name`."""
    lstm = bilstm_nodes("lstm", "states", "token_counts", network.lstm.ahead.hidden_size)
    model = onnx.parser.parse_model(_GRAPH.format(own=OWN, lstm=lstm))
    weights = {f"lstm_{key.replace('.', '_')}": weight for key, weight in network.lstm.state_dict().items()}
    weights |= {key: getattr(network, key) for key in ("centre", "spread", "own_terms", "votes", "bias")}
    weights["dense_weights"] = torch.cat([network.projection, network.starter])
    weights["flag_weights"] = network.flags
    weights["output_weights"] = network.output_weights()
    model.graph.initializer.extend(numpy_helper.from_array(w.detach().numpy(), key) for key, w in weights.items())
    transitions = safetensors.numpy.save(as_transitions(*network.crf.scores())._asdict())
    return {f"{name}.onnx": model.SerializeToString(), f"{name}-crf.safetensors": transitions}
