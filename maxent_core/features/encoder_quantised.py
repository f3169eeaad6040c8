"""Make a network with 8-bit weights give a text the same vector in any batch.

Before each product with its weights, such a network rounds the activations to 8 bits, in steps that
the largest value of the whole batch sets. Here every token gets steps of its own, which are also
finer: its activations are divided by their peak, and the product is multiplied by it again.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array

# From −1…1 to a byte.
_ROUNDING: dict[str, np.ndarray] = {
    "byte_step": np.array(1 / 127, np.float32),
    "byte_zero": np.array(128, np.uint8),
}
_RUNTIME = "com.microsoft"


def rounding_by_token(network: Path) -> bytes:
    """The network is one that ONNX Runtime's `quantize_dynamic` wrote."""
    model = onnx.load(network)
    nodes = list(model.graph.node)
    makers = {output: node for node in nodes for output in node.output}
    takers = {given: node for node in nodes for given in node.input}
    # By the first output of the node that they take the place of.
    changed: dict[str, list[NodeProto]] = {}
    for node in nodes:
        if node.op_type == "DynamicQuantizeLinear":
            changed[node.output[0]] = list(_rounded(node))
        elif node.op_type == "MatMulInteger":
            cast = takers[node.output[0]]
            scaled = takers[cast.output[0]]
            steps = makers[scaled.input[1]]
            changed |= {part.output[0]: [] for part in (node, cast, steps)}
            changed[scaled.output[0]] = list(_product(node, steps, scaled.output[0]))
    del model.graph.node[:], model.graph.value_info[:]
    model.graph.node.extend(new for node in nodes for new in changed.get(node.output[0], [node]))
    model.graph.initializer.extend(from_array(value, name) for name, value in _ROUNDING.items())
    model.opset_import.append(make_opsetid(_RUNTIME, 1))
    return model.SerializeToString()


def _rounded(node: NodeProto) -> Iterator[NodeProto]:
    """The peaks go where the batch's step went."""
    [given], (rounded, peaks, _) = node.input, node.output
    top, bottom, depth, factors, within_one = (f"{rounded}/{n}" for n in range(5))
    yield make_node("ReduceMax", [given], [top], axes=[-1])
    yield make_node("ReduceMin", [given], [bottom], axes=[-1])
    yield make_node("Neg", [bottom], [depth])
    yield make_node("Max", [top, depth], [peaks])
    yield make_node("Reciprocal", [peaks], [factors])
    yield make_node("Mul", [given, factors], [within_one])
    yield make_node("QuantizeLinear", [within_one, *_ROUNDING], [rounded])


def _product(node: NodeProto, steps: NodeProto, output: str) -> Iterator[NodeProto]:
    (rounded, weights, _, weights_zero), (peaks, weights_steps) = node.input, steps.input
    step, zero = _ROUNDING
    given = [rounded, weights, step, weights_steps, zero, weights_zero]
    yield make_node("MatMulIntegerToFloat", given, [f"{output}/0"], domain=_RUNTIME)
    yield make_node("Mul", [f"{output}/0", peaks], [output])
