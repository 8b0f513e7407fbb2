"""Can the engine run on this processor? Try a tiny model, before any download.

It runs as a program of its own, since the answer may be a crash.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import openvino as ov
import openvino_genai as genai
from safetensors.numpy import save_file

from course_engine import batcher, graph

WIDTH = 256
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "num_hidden_layers": 1,
    "rms_norm_eps": 1e-6,
    "rope_theta": 10_000,
}
SHAPES = {
    "embed_tokens": (WIDTH, WIDTH),
    "norm": (WIDTH,),
    "layers.0.input_layernorm": (WIDTH,),
    "layers.0.post_attention_layernorm": (WIDTH,),
    "layers.0.self_attn.q_proj": (WIDTH, WIDTH),
    "layers.0.self_attn.k_proj": (WIDTH // 2, WIDTH),
    "layers.0.self_attn.v_proj": (WIDTH // 2, WIDTH),
    "layers.0.self_attn.o_proj": (WIDTH, WIDTH),
    "layers.0.mlp.gate_proj": (WIDTH, WIDTH),
    "layers.0.mlp.up_proj": (WIDTH, WIDTH),
    "layers.0.mlp.down_proj": (WIDTH, WIDTH),
}


def run(folder: Path) -> None:
    random = np.random.default_rng(0)
    tensors = {
        f"model.{name}.weight": random.standard_normal(shape, np.float32)
        for name, shape in SHAPES.items()
    }
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG), encoding="utf-8")
    graph.save(folder, folder)
    config = genai.GenerationConfig(max_new_tokens=3, eos_token_id=0, ignore_eos=True)
    config.num_assistant_tokens = config.max_ngram_size = 1
    pipeline = batcher.load(folder)
    handle = pipeline.add_request(0, ov.Tensor(np.array([[1, 2, 3]], np.int64)), config)
    while pipeline.has_non_finished_requests():
        pipeline.step()
    if not handle.can_read():
        raise RuntimeError("The engine wrote nothing.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        run(Path(scratch))
