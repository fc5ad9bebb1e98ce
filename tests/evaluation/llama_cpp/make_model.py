"""Downloads a small model and converts it for llama.cpp: make_model.py OUT.gguf [MODEL ...]

It takes the first of the models that the hub serves. llama.cpp's own converter needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2")
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
CONTEXT = 8192
Types = gguf.GGMLQuantizationType


def download(models):
    for model in models:
        try:
            paths = [hf_hub_download(model, name) for name in FILES]
            return model, Path(paths[0]).parent
        except (HfHubHTTPError, LocalEntryNotFoundError) as error:
            print(f"{model} is not served: {error}", file=sys.stderr)
    sys.exit("none of the models could be downloaded")


def read_tensors(folder):
    for name, stored in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        values = gguf.dequantize(np.frombuffer(stored["data"], np.uint8), Types[stored["dtype"]])
        yield name, values.reshape(stored["shape"])


def as_llama(writer, config, tensors):
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_pre("smollm")
    for name, tensor in tensors:
        # GGUF interleaves the two rotary halves of each attention head.
        if count := heads.get(name.split(".")[-2]):
            halves = tensor.reshape(count, 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        yield name, tensor


def as_gpt2(writer, config, tensors):
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    writer.add_tokenizer_pre("gpt-2")
    for name, tensor in tensors:
        if name.endswith("wpe.weight"):
            # No maze fits in its 1,024 positions. Repeating them serves a test of the server.
            yield name, np.resize(tensor, (CONTEXT, tensor.shape[1]))
        elif ".c_" in name:  # its layers keep their weights transposed
            yield name, np.ascontiguousarray(tensor.T)
        elif not name.endswith(".attn.bias"):  # the causal mask
            yield name, tensor


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    added = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def convert(model, folder, output):
    config = json.loads((folder / "config.json").read_bytes())
    kind, layers = config["model_type"], config.get("n_layer") or config["num_hidden_layers"]
    writer = gguf.GGUFWriter(output, kind)
    writer.add_name(model)
    writer.add_block_count(layers)
    writer.add_context_length(CONTEXT)
    add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], layers)
    adapt = {"llama": as_llama, "gpt2": as_gpt2}[kind]
    for name, tensor in adapt(writer, config, read_tensors(folder)):
        kept_as = Types.Q8_0 if tensor.ndim == 2 else Types.F32
        name = names.get_name(name, try_suffixes=(".weight", ".bias"))
        writer.add_tensor(name, gguf.quantize(tensor, kept_as), raw_dtype=kept_as)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    output = Path(sys.argv[1])
    model, folder = download(sys.argv[2:] or MODELS)
    convert(model, folder, unfinished := output.with_suffix(".part"))
    unfinished.replace(output)
    print(f"{output} holds {model}")
