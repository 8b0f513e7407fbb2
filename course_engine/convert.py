"""Convert published weights for the engine: python -m course_engine.convert FROM TO"""

import shutil
import sys
from pathlib import Path

import openvino as ov
from openvino_tokenizers import convert_tokenizer
from transformers import PreTrainedTokenizerFast

from course_engine import graph


def convert(source: Path, target: Path) -> None:
    graph.save(source, target)
    # The engine needs a tokenizer of its own kind, to hold a reply to a schema.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(source, local_files_only=True)
    encoder, decoder = convert_tokenizer(
        tokenizer, with_detokenizer=True, clean_up_tokenization_spaces=False
    )
    ov.save_model(encoder, target / "openvino_tokenizer.xml")
    ov.save_model(decoder, target / "openvino_detokenizer.xml")
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(source / name, target / name)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
