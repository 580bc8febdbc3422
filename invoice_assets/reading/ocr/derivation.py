"""Deriving the fast networks from RapidOCR's files, once on each machine. Run as a program, given a folder to fill."""

import json
import sys
from collections.abc import Callable, Iterable
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static
from PIL import Image

from invoice_assets.reading.ocr import graphs
from invoice_assets.reading.ocr.networks import Alphabet, Session, network_input, open_session
from invoice_assets.reading.ocr.recognition import Recognizer, text_of
from invoice_assets.reading.ocr.samples import sample_pages, sample_strips
from invoice_assets.reading.ocr.strips import FAST_HEIGHT_PX, read_fast

INT8_OPERATORS = ["Conv", "Add", "Mul", "Sigmoid", "Relu", "GlobalAveragePool", "MaxPool", "Concat", "Resize"]
# Below this, x * sigmoid(x) is as good as zero, so no int8 levels are spent there.
LOWEST_GATE_INPUT = -7.0
MAX_STRIPS_LOST = 2
MIN_DETECTION_OVERLAP = 0.85


class _Inputs(CalibrationDataReader):
    def __init__(self, images: Iterable[np.ndarray]) -> None:
        self.inputs = ({"x": network_input(image)} for image in images)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.inputs, None)


def derive(folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        _derive_recognizer(folder, Path(scratch) / "scratch.onnx")
        _derive_detector(folder, Path(scratch) / "scratch.onnx")


def _stock_graph(name: str, scratch: Path) -> graphs.Graph:
    graph = graphs.Graph(Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}"))), scratch)
    graphs.take_grey_input(graph)
    return graph


def _derive_recognizer(folder: Path, scratch: Path) -> None:
    graph = _stock_graph("PP-OCRv6_rec_small.onnx", scratch)
    [pool] = graph.of_type("AveragePool")
    graphs.pool_any_height(graph)
    alphabet = Alphabet(graphs.detach_alphabet(graph), ["", *graph.metadata["character"].splitlines(), " "])
    np.save(folder / "alphabet.npy", alphabet.weights)
    (folder / "alphabet.json").write_text(json.dumps(alphabet.letters))
    exact = graph.to_model().SerializeToString()

    def strips_right(session: Session) -> int:
        recognizer = Recognizer(session, alphabet)
        return sum(text_of(read_fast(recognizer, strip)) == text for text, strip in sample_strips(16, seed=2))

    needed = strips_right(open_session(exact)) - MAX_STRIPS_LOST
    strips = [_at_height(strip, FAST_HEIGHT_PX) for _, strip in sample_strips(32, seed=1)]
    fast = _int8(graph, pool.input[0], strips, scratch, lambda session: strips_right(session) >= needed)
    (folder / "recognizer.onnx").write_bytes(fast or exact)


def _derive_detector(folder: Path, scratch: Path) -> None:
    graph = _stock_graph("PP-OCRv6_det_small.onnx", scratch)
    exact = graph.to_model().SerializeToString()

    def text_mask(session: Session) -> np.ndarray:
        return np.array([session.run(None, {"x": network_input(page)})[0] > 0.3 for page in sample_pages(2, seed=2)])

    expected = text_mask(open_session(exact))

    def agrees(session: Session) -> bool:
        found = text_mask(session)
        return bool((found & expected).sum() >= MIN_DETECTION_OVERLAP * (found | expected).sum())

    end = graph.of_type("ConvTranspose")[0].input[0]
    fast = _int8(graph, end, list(sample_pages(6, seed=1)), scratch, agrees)
    (folder / "detector.onnx").write_bytes(fast or exact)


def _at_height(strip: np.ndarray, height: int) -> np.ndarray:
    return np.asarray(Image.fromarray(strip).resize((strip.shape[1] * height // strip.shape[0], height)))


def _int8(
    graph: graphs.Graph, end: str, images: list[np.ndarray], scratch: Path, passes: Callable[[Session], bool]
) -> bytes | None:
    """Quantises everything up to the tensor `end`. None if the result does not pass its test on this processor."""
    graphs.use_int8_operators(graph)
    model = graph.to_model()
    nodes = [node for node in graph.leading_to(end) if node.op_type in INT8_OPERATORS]
    gate_inputs = [node.input[0] for node in nodes if node.op_type == "Sigmoid"]
    # Processors without VNNI overflow on full-range weights, so seven bits are tried next.
    for reduce_range in (False, True):
        quantize_static(
            onnx.load_from_string(model.SerializeToString()),
            scratch,
            _Inputs(images),
            quant_format=QuantFormat.QDQ,
            per_channel=True,
            reduce_range=reduce_range,
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
            op_types_to_quantize=INT8_OPERATORS,
            nodes_to_quantize=[node.name for node in nodes],
            extra_options={
                "TensorQuantOverrides": {name: [{"rmin": np.float32(LOWEST_GATE_INPUT)}] for name in gate_inputs}
            },
        )
        if passes(open_session(scratch)):
            return scratch.read_bytes()
    return None


if __name__ == "__main__":
    derive(Path(sys.argv[1]))
