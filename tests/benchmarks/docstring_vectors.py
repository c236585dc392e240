"""Real text vectors for gate_rates.py: the first lines of installed libraries' docstrings, embedded.

    pip install onnxruntime 'tokenizers<1' huggingface_hub
    python tests/benchmarks/docstring_vectors.py text.npz

The model is all-MiniLM-L6-v2 in its ONNX form. The vectors are mean-pooled and not normalised, so that
the cosine and the Euclidean metric differ. The rows are shuffled, and a row's label is its library.
"""

import ast
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
LIBRARIES = ["sklearn", "scipy", "matplotlib", "pandas", "networkx", "pygments", "_pytest", "statsmodels"]
EACH = 490
BATCH = 64


def first_lines(library):
    lines = {}
    for path in sorted(Path(find_spec(library).origin).parent.rglob("*.py")):
        if "tests" in path.parts:
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                line = (ast.get_docstring(node) or "").partition("\n")[0].strip()
                if len(line.split()) >= 5:
                    lines[line] = None
    return list(lines)


def embed(texts):
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.enable_padding()  # to the longest of a batch
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    for start in range(0, len(texts), BATCH):
        encoded = tokenizer.encode_batch(texts[start : start + BATCH])
        ids = np.array([text.ids for text in encoded])
        mask = np.array([text.attention_mask for text in encoded])
        tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        yield (tokens * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    rows = [(line, name) for name in LIBRARIES for line in rng.permutation(first_lines(name))[:EACH]]
    texts, labels = rng.permutation(rows).T
    np.savez(sys.argv[1], X=np.vstack(list(embed(texts.tolist()))).astype(np.float32), labels=labels)
