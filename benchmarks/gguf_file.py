"""Save SmolLM2 or SmolLM3 in llama.cpp's format. Its packages bring no converter."""

import json
from pathlib import Path

import gguf
import torch
from safetensors import safe_open

_KINDS = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe"),
}


def save_gguf(folder: Path, path: Path, precision: str) -> Path:
    """`precision` is one of llama.cpp's, such as F32 or Q8_0."""
    config = json.loads((folder / "config.json").read_bytes())
    architecture, splitter = _KINDS[config["model_type"]]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, config["model_type"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])
    _add_tokenizer(writer, folder, splitter)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for file in sorted(folder.glob("*.safetensors")):
        with safe_open(file, "pt") as tensors:
            for name in tensors.offset_keys():
                weight = tensors.get_tensor(name).float()
                if count := heads.get(name.split(".")[-2]):
                    weight = _interleaved(weight, count)
                # llama.cpp's own quantiser spares the embeddings too.
                own = "Q8_0" if precision == "Q4_0" and "embed_tokens" in name else precision
                kind = gguf.GGMLQuantizationType[own if weight.ndim == 2 else "F32"]
                stored = gguf.quants.quantize(weight.numpy(), kind)
                writer.add_tensor(names.get_name(name, (".weight",)), stored, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    added = {each["content"]: each["id"] for each in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | added
    tokens = sorted(numbers, key=numbers.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    kinds = (gguf.TokenType.CONTROL if each in added else gguf.TokenType.NORMAL for each in tokens)
    writer.add_token_types(list(kinds))
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def _interleaved(weight: torch.Tensor, heads: int) -> torch.Tensor:
    """transformers rotates a head's two halves against each other, and llama.cpp its neighbours."""
    return weight.view(heads, 2, -1, weight.shape[1]).transpose(1, 2).reshape(weight.shape)
