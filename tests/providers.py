"""Each provider's limits, as a `fault` for the loopback server."""

import json

from loopback import completion, tokens_in


def refusal(status, message, **fields):
    return status, json.dumps({"error": {"message": message, **fields}})


def limit_of(body):
    return body.get("max_completion_tokens") or body.get("max_tokens")


def openai(server, body):
    """A model that gives log-probabilities once its reasoning is off."""
    if "chat_template_kwargs" in body:
        return refusal(400, "Unknown parameter: 'chat_template_kwargs'.")
    if "max_tokens" in body:
        return refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    if "top_logprobs" in body and not body.get("logprobs"):
        return refusal(400, "'top_logprobs' is only allowed when 'logprobs' is enabled.")
    if body.get("top_logprobs", 0) > 5:
        return refusal(400, "Invalid value for 'top_logprobs': must be less than or equal to 5.")
    return limit_of(body) < 4 and refusal(400, "Could not finish the message; raise max_tokens.")


def openai_reasoning(server, body):
    """One that always reasons, out of sight, within the limit."""
    for name in ("reasoning_effort", "temperature", "logprobs"):
        if name in body:
            return refusal(
                400, f"Unsupported parameter: '{name}' is not supported with this model."
            )
    thinking = limit_of(body) < 900 and completion(body, text="", finish="length")
    return openai(server, body) or thinking


def azure(server, body):
    path, headers = server.last
    if not path.endswith("/chat/completions?api-version=preview") or "api-key" not in headers:
        return refusal(404, "Resource not found")
    return openai(server, body)


def gemini(server, body):
    unknown = [name for name in ("logprobs", "seed", "chat_template_kwargs") if name in body]
    said = " ".join(f'Invalid JSON payload received. Unknown name "{name}".' for name in unknown)
    return unknown and (400, json.dumps([{"error": {"code": 400, "message": said}}]))


def openrouter(server, body):
    if limit_of(body) < 16:
        return refusal(400, "Invalid 'max_output_tokens': integer below minimum value 16.")
    if len(server.requests) % 50 == 0:
        return refusal(200, "Provider returned error", code=502)
    # Now and then, it routes to a provider that ignores them.
    return len(server.requests) % 50 == 5 and body.get("logprobs") and completion(body)


def ollama(server, body):
    """It cuts a long prompt to half of its context, and answers all the same."""
    return tokens_in(body) > 4096 and completion(body, top={"No": 0.99}, read=2050)


def lm_studio(server, body):
    """It ignores the request for log-probabilities."""
    if body.get("logprobs"):
        return completion(body, finish="length")
    return None


def anthropic(server, body):
    path, headers = server.last
    unknown = body.keys() - {"model", "system", "messages", "max_tokens"}
    if path != "/v1/messages" or not {"authorization", "anthropic-version"} <= headers.keys():
        return refusal(404, "Not found", type="not_found_error")
    if unknown or any(message["role"] == "system" for message in body["messages"]):
        return refusal(400, f"{unknown}: Extra inputs are not permitted")
    thinking = {"content": [{"type": "thinking", "thinking": "Hm."}], "stop_reason": "max_tokens"}
    return limit_of(body) < 900 and thinking
