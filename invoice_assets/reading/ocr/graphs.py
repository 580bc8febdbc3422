"""Rewriting RapidOCR's networks so that they run faster."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper, version_converter

GELU_AS_SIGMOID = 1.702


class Graph:
    def __init__(self, source: Path, scratch: Path) -> None:
        """onnxruntime first folds constants, biases and batch normalisation into the convolutions."""
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(scratch)
        options.log_severity_level = 3
        original = onnx.load(source)
        self.metadata = {entry.key: entry.value for entry in original.metadata_props}
        # Weights quantised channel by channel need opset 13.
        onnxruntime.InferenceSession(version_converter.convert_version(original, 13).SerializeToString(), options)
        self.model = onnx.load(scratch)
        self.nodes = list(self.model.graph.node)
        self.weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in self.model.graph.initializer}
        self.output = self.model.graph.output[0].name

    def of_type(self, op_type: str) -> list[onnx.NodeProto]:
        return [node for node in self.nodes if node.op_type == op_type]

    def producer(self, tensor: str) -> onnx.NodeProto:
        return next(node for node in self.nodes if tensor in node.output)

    def consumer(self, node: onnx.NodeProto) -> onnx.NodeProto:
        return next(other for other in self.nodes if node.output[0] in other.input)

    def replace(self, old: onnx.NodeProto, new: Iterable[onnx.NodeProto]) -> None:
        index = self.nodes.index(old)
        self.nodes[index : index + 1] = new

    def leading_to(self, tensor: str) -> list[onnx.NodeProto]:
        needed, nodes = {tensor}, []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        return nodes[::-1]

    def to_model(self) -> onnx.ModelProto:
        """Without whatever no longer leads to the output."""
        nodes = self.leading_to(self.output)
        needed = {name for node in nodes for name in node.input}
        for node in nodes:
            node.name = node.output[0]
        graph = helper.make_graph(
            nodes,
            "network",
            [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["count", 1, "height", "width"])],
            [helper.make_tensor_value_info(self.output, onnx.TensorProto.FLOAT, None)],
            [numpy_helper.from_array(array, name) for name, array in self.weights.items() if name in needed],
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=self.model.ir_version)


def take_grey_input(graph: Graph) -> None:
    name = graph.of_type("Conv")[0].input[1]
    graph.weights[name] = graph.weights[name].sum(axis=1, keepdims=True)


def pool_any_height(graph: Graph) -> None:
    """The recogniser was exported for strips 48 pixels high, which leave three rows to average."""
    [pool] = graph.of_type("AveragePool")
    rows = helper.make_node("ReduceMean", pool.input, ["pooled_rows"], axes=[2])
    graph.replace(
        pool, [rows, helper.make_node("AveragePool", rows.output, pool.output, kernel_shape=[1, 2], strides=[1, 2])]
    )


def detach_alphabet(graph: Graph) -> np.ndarray:
    """Removes the recogniser's last layer and returns it, as `Alphabet` takes it."""
    product = graph.of_type("MatMul")[-1]
    [bias] = [graph.weights[name] for name in graph.consumer(product).input if name in graph.weights]
    graph.output = product.input[0]
    return np.ascontiguousarray(np.c_[graph.weights[product.input[1]].T, bias])


def use_int8_operators(graph: Graph) -> None:
    """Swaps operators that have no int8 form for ones that have."""
    for mean in graph.of_type("ReduceMean"):
        if list(helper.get_node_attr_value(mean, "axes")) == [2, 3]:
            graph.replace(mean, [helper.make_node("GlobalAveragePool", mean.input, mean.output)])
    for erf in graph.of_type("Erf"):
        _gelu_as_sigmoid(graph, erf)


def _gelu_as_sigmoid(graph: Graph, erf: onnx.NodeProto) -> None:
    """GELU(x) is close to x * sigmoid(kx). The factor k goes into the convolution before, and out in the one after."""
    before = graph.producer(graph.producer(erf.input[0]).input[0])
    last = graph.consumer(graph.consumer(graph.consumer(erf)))
    after = graph.consumer(last)
    for name in before.input[1:]:
        graph.weights[name] = graph.weights[name] * np.float32(GELU_AS_SIGMOID)
    graph.weights[after.input[1]] = graph.weights[after.input[1]] / np.float32(GELU_AS_SIGMOID)
    gate = helper.make_node("Sigmoid", before.output, [f"{before.output[0]}_gate"])
    graph.replace(last, [gate, helper.make_node("Mul", [before.output[0], gate.output[0]], last.output)])
