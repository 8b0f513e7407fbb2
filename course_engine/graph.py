"""Build OpenVINO's graph of a Llama-like model straight from its safetensors.

The usual exporter traces the model with torch, which is a download of gigabytes. The
architecture is short enough to write out: each layer is attention, then a gated
feed-forward network. It covers SmolLM3, SmolLM2 and Granite 3.
"""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (lets numpy read bfloat16)
import numpy as np
import openvino as ov
import openvino.opset13 as op
from openvino.op.util import Variable, VariableInfo
from safetensors import safe_open
from tqdm import tqdm

from course_engine import CONTEXT

ROWS_AT_ONCE = 4096  # of a matrix, so that no 32-bit copy of all of it is ever made


def quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Eight bits for each weight, with a zero point and a scale for each row.

    At four bits SmolLM3 cannot tell `<tool_call>` from its other special tokens.
    """
    stored = np.empty(matrix.shape, np.uint8)
    zeros = np.empty((len(matrix), 1), np.uint8)
    scales = np.empty((len(matrix), 1), np.float16)
    for start in range(0, len(matrix), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        rows = matrix[part].astype(np.float32)
        low = rows.min(axis=1, keepdims=True, initial=0)
        high = rows.max(axis=1, keepdims=True, initial=0)
        scales[part] = np.maximum((high - low) / 255, 1e-7)
        zeros[part] = np.rint(-low / scales[part]).clip(0, 255)
        rows /= scales[part]
        rows += zeros[part]
        stored[part] = np.rint(rows, out=rows).clip(0, 255, out=rows)
    return stored, zeros, scales


def number(value: Any) -> ov.Node:
    """A constant that is broadcast over a batch of tokens."""
    return op.constant(np.array(value, np.float32).reshape(1, 1, -1))


def whole(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


class Graph:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self.heads = self.config["num_attention_heads"]
        self.shared_heads = self.config["num_key_value_heads"]
        self.head_size = self.config["hidden_size"] // self.heads
        self.shard_of: dict[str, Path] = {}
        for shard in folder.glob("*.safetensors"):
            with safe_open(shard, "numpy") as tensors:
                self.shard_of |= dict.fromkeys(tensors.keys(), shard)
        self.inputs: list[ov.Node] = []
        self.tokens = self.input("input_ids", [-1, -1], np.int64)
        self.input("attention_mask", [-1, -1], np.int64)  # the engine expects one
        self.positions = self.input("position_ids", [-1, -1], np.int64)
        self.beams = self.input("beam_idx", [-1], np.int32)
        self.stores: list[ov.Node] = []  # what writes the cache of keys and values

    def input(self, name: str, shape: list[int], kind: type) -> ov.Node:
        node = op.parameter(shape, kind, name=name)
        node.output(0).set_names({name})
        self.inputs.append(node)
        return node

    def tensor(self, name: str) -> np.ndarray:
        with safe_open(self.shard_of[f"{name}.weight"], "numpy") as tensors:
            return tensors.get_tensor(f"{name}.weight")

    def unpacked(self, constants: list[ov.Node]) -> ov.Node:
        """The engine knows this pattern, and computes on the eight bits directly."""
        stored, zeros, scales = constants
        centred = op.subtract(op.convert(stored, "f16"), op.convert(zeros, "f16"))
        return op.convert(op.multiply(centred, scales), "f32")

    def packed(self, name: str) -> list[ov.Node]:
        return [op.constant(array) for array in quantise(self.tensor(name))]

    def linear(self, x: ov.Node, name: str) -> ov.Node:
        return op.matmul(x, self.unpacked(self.packed(name)), False, True)

    def norm(self, x: ov.Node, name: str) -> ov.Node:
        mean_square = op.reduce_mean(op.power(x, number(2)), whole(-1), True)
        size = op.sqrt(op.add(mean_square, number(self.config["rms_norm_eps"])))
        scaled = op.multiply(x, op.power(size, number(-1)))
        return op.multiply(number(self.tensor(name)), scaled)

    def scaled(self, x: ov.Node, setting: str, power: int = 1) -> ov.Node:
        """Granite multiplies by a constant in a few places. The others do not."""
        if setting not in self.config:
            return x
        return op.multiply(x, number(self.config[setting] ** power))

    def angles(self) -> tuple[ov.Node, ov.Node]:
        """The cosine and sine by which each position turns a query or a key."""
        exponents = np.arange(0, self.head_size, 2) / self.head_size
        speeds = np.tile(float(self.config["rope_theta"]) ** -exponents, 2)
        places = np.arange(CONTEXT)[:, None] * speeds
        # Tables, since an angle that was computed at 16 bits would be far off.
        tables = (np.cos(places), np.sin(places))
        cos, sin = (
            op.gather(op.constant(table.astype(np.float32)), self.positions, 0)
            for table in tables
        )
        return op.unsqueeze(cos, whole(1)), op.unsqueeze(sin, whole(1))

    def turned(self, x: ov.Node, angles: tuple[ov.Node, ov.Node]) -> ov.Node:
        half, end = whole(self.head_size // 2), whole(np.iinfo(np.int64).max)
        first = op.slice(x, whole(0), half, whole(1), whole(3))
        second = op.slice(x, half, end, whole(1), whole(3))
        swapped = op.concat([op.multiply(second, np.float32(-1)), first], -1)
        return op.add(op.multiply(x, angles[0]), op.multiply(swapped, angles[1]))

    def in_heads(self, x: ov.Node, heads: int) -> ov.Node:
        split = op.reshape(x, whole(0, 0, heads, self.head_size), True)
        return op.transpose(split, whole(0, 2, 1, 3))

    def remembered(self, new: ov.Node, name: str) -> ov.Node:
        """Keys or values, after those of earlier tokens, with one for each head."""
        info = VariableInfo()
        info.data_shape = ov.PartialShape([-1, self.shared_heads, -1, self.head_size])
        info.data_type = ov.Type.f32
        info.variable_id = name
        cache = Variable(info)
        empty = np.zeros((1, self.shared_heads, 0, self.head_size), np.float32)
        past = op.gather(op.read_value(op.constant(empty), cache), self.beams, 0)
        both = op.concat([past, new], 2)
        self.stores.append(op.assign(both, cache))
        copies = whole(1, 1, self.heads // self.shared_heads, 1, 1)
        spread = op.unsqueeze(both, whole(2))
        spread = op.broadcast(spread, copies, broadcast_spec="BIDIRECTIONAL")
        return op.reshape(spread, whole(0, self.heads, -1, self.head_size), True)

    def attention(self, x: ov.Node, name: str, angles: Any) -> ov.Node:
        query = self.in_heads(self.linear(x, f"{name}.q_proj"), self.heads)
        key = self.in_heads(self.linear(x, f"{name}.k_proj"), self.shared_heads)
        value = self.in_heads(self.linear(x, f"{name}.v_proj"), self.shared_heads)
        if angles:
            query, key = self.turned(query, angles), self.turned(key, angles)
        scale = self.config.get("attention_multiplier", self.head_size**-0.5)
        mixed = op.scaled_dot_product_attention(
            query,
            self.remembered(key, f"past_key_values.{name}.key"),
            self.remembered(value, f"past_key_values.{name}.value"),
            op.constant(np.float32(0)),
            op.constant(np.float32(scale)),
            causal=True,
        )
        joined = op.transpose(mixed, whole(0, 2, 1, 3))
        joined = op.reshape(joined, whole(0, 0, self.config["hidden_size"]), True)
        return self.linear(joined, f"{name}.o_proj")

    def feed_forward(self, x: ov.Node, name: str) -> ov.Node:
        gate = op.swish(self.linear(x, f"{name}.gate_proj"))
        gated = op.multiply(gate, self.linear(x, f"{name}.up_proj"))
        return self.linear(gated, f"{name}.down_proj")

    def layer(self, x: ov.Node, name: str, angles: Any) -> ov.Node:
        seen = self.norm(x, f"{name}.input_layernorm")
        change = self.attention(seen, f"{name}.self_attn", angles)
        x = op.add(x, self.scaled(change, "residual_multiplier"))
        seen = self.norm(x, f"{name}.post_attention_layernorm")
        change = self.feed_forward(seen, f"{name}.mlp")
        return op.add(x, self.scaled(change, "residual_multiplier"))

    def model(self) -> ov.Model:
        embeddings = self.packed("model.embed_tokens")  # also the output layer
        x = op.gather(self.unpacked(embeddings), self.tokens, 0)
        x = self.scaled(x, "embedding_multiplier")
        angles = self.angles()
        layers = self.config["num_hidden_layers"]
        # Every fourth layer of SmolLM3 is not told the positions.
        positioned = self.config.get("no_rope_layers", [1] * layers)
        for n in tqdm(range(layers), "Converting", unit="layer"):
            x = self.layer(x, f"model.layers.{n}", angles if positioned[n] else None)
        x = self.scaled(self.norm(x, "model.norm"), "logits_scaling", power=-1)
        logits = op.matmul(x, self.unpacked(embeddings), False, True)
        logits.output(0).set_names({"logits"})
        return ov.Model([op.result(logits)], self.stores, self.inputs)


def save(source: Path, target: Path) -> None:
    model = Graph(source).model()
    ov.save_model(model, target / "openvino_model.xml", compress_to_fp16=False)
