"""Write SmolLM3's published safetensors as one GGUF file, which Ollama can import.

It keeps 8 bits: at 4, the model cannot tell `<tool_call>` from other special tokens.
"""

import json
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (lets numpy read bfloat16)
import numpy as np
from safetensors import safe_open
from tqdm import tqdm


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    writer = gguf.GGUFWriter(target, "smollm3", use_temp_file=True)
    _add_shape(writer, config)
    _add_tokenizer(writer, source)
    _add_tensors(writer, source, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_name("SmolLM3-3B")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_rope_dimension_count(
        config["hidden_size"] // config["num_attention_heads"]
    )
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    tokens = {
        i: (text, gguf.TokenType.NORMAL)
        for text, i in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        kind = (
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        )
        tokens[added["id"]] = (added["content"], kind)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list([tokens[i][0] for i in range(len(tokens))])
    writer.add_token_types([tokens[i][1] for i in range(len(tokens))])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def _add_tensors(writer: gguf.GGUFWriter, source: Path, config: dict) -> None:
    heads = {
        "q_proj.weight": config["num_attention_heads"],
        "k_proj.weight": config["num_key_value_heads"],
    }
    layers = config["num_hidden_layers"]
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, layers)
    kinds = gguf.GGMLQuantizationType
    for shard in sorted(source.glob("*.safetensors")):
        with safe_open(shard, "numpy") as tensors:
            for name in tqdm(tensors.keys(), f"Converting {shard.name}", unit="tensor"):
                weights = tensors.get_tensor(name).astype(np.float32)
                if count := heads.get(name.split("self_attn.")[-1]):
                    weights = _interleaved(weights, count)
                kind = kinds.F32 if weights.ndim == 1 else kinds.Q8_0
                stored = gguf.quants.quantize(weights, kind)
                new_name = names[name.removesuffix(".weight")] + ".weight"
                writer.add_tensor(new_name, stored, raw_dtype=kind)


def _interleaved(weights: np.ndarray, heads: int) -> np.ndarray:
    """Put the rows that rotate together side by side, as GGUF wants them."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)
