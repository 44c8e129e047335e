"""vLLM behind a pipe, one JSON line each way. It imports nothing of constlint's.

vLLM cannot give its memory back, and logs to standard output. A process of its own settles both.
"""

import json
import os
import sys
from typing import Any


def answer(vllm: Any, engine: Any, request: dict[str, Any], loras: list[str]) -> dict[str, Any]:
    wanted, lora = request["tokens"], None
    if request["lora"]:
        digest, folder = request["lora"]
        if digest not in loras:  # vLLM knows an adapter by its number alone
            loras.append(digest)
        lora = vllm.lora.request.LoRARequest(digest, loras.index(digest) + 1, folder)
    prompts = [{"prompt_token_ids": tokens} for tokens, _ in request["asked"]]
    sampling = [vllm.SamplingParams(**own, logprob_token_ids=wanted) for _, own in request["asked"]]
    results = engine.generate(prompts, sampling, use_tqdm=False, lora_request=lora)
    outputs = [result.outputs[0] for result in results]
    read = sum(len(result.prompt_token_ids) - (result.num_cached_tokens or 0) for result in results)
    return {
        "used": read + sum(len(output.token_ids) for output in outputs),
        "answers": [
            [output.logprobs[0][token].logprob for token in wanted]
            if wanted
            else [list(output.token_ids), output.finish_reason == "stop"]
            for output in outputs
        ],
    }


def main() -> None:
    with os.fdopen(os.dup(1), "w") as pipe, os.fdopen(os.dup(0)) as requests:
        os.dup2(2, 1)
        try:
            import vllm

            engine = vllm.LLM(**json.loads(requests.readline()))
            limit = engine.llm_engine.model_config.max_model_len
            print(json.dumps({"limit": limit}), file=pipe, flush=True)
            loras: list[str] = []
            for request in map(json.loads, requests):
                print(json.dumps(answer(vllm, engine, request, loras)), file=pipe, flush=True)
        except Exception as error:
            print(json.dumps({"error": str(error) or repr(error)}), file=pipe, flush=True)
            sys.exit(1)


if __name__ == "__main__":
    main()
