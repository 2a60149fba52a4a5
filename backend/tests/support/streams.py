"""One scripted reply, as each protocol streams it."""

import base64
import json
import struct
import zlib


def pieces(text, size=7):
    return [text[start : start + size] for start in range(0, len(text), size)]


def sse(event, name=None):
    data = event if isinstance(event, str) else json.dumps(event)
    return (f"event: {name}\n" if name else "").encode() + f"data: {data}\n\n".encode()


def delta(finish=None, **fields):
    return sse({"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})


def chat(reply):
    yield delta(role="assistant", content="")
    yield from (delta(reasoning_content=piece) for piece in pieces(reply.thought))
    yield from (delta(content=piece) for piece in pieces(reply.text))
    for index, call in enumerate(reply.calls):
        opening = {"index": index, "id": call.id, "type": "function", "function": {"name": call.name, "arguments": ""}}
        yield delta(tool_calls=[opening])
        for piece in pieces(call.arguments, max(7, len(call.arguments) // 50)):
            yield delta(tool_calls=[{"index": index, "function": {"arguments": piece}}])
    yield delta("length" if reply.cut_off else "tool_calls" if reply.calls else "stop")
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 400}}
    yield sse({"choices": [], "usage": usage})
    yield sse("[DONE]")


def responses(reply):
    def event(kind, **fields):
        return sse({"type": f"response.{kind}", **fields}, f"response.{kind}")

    yield event("created", response={"status": "in_progress"})
    if reply.thought:
        item = {"type": "reasoning", "id": "rs_1", "summary": []}
        yield event("output_item.added", item=item | {"encrypted_content": "unfinished"})
        yield from (event("reasoning_summary_text.delta", delta=piece) for piece in pieces(reply.thought))
        summary = [{"type": "summary_text", "text": reply.thought}]
        yield event("output_item.done", item=item | {"summary": summary, "encrypted_content": reply.signature})
    yield from (event("output_text.delta", delta=piece) for piece in pieces(reply.text))
    for call in reply.calls:
        item = {"type": "function_call", "id": "fc_1", "call_id": call.id, "name": call.name}
        yield event("output_item.added", item=item | {"arguments": ""})
        yield from (event("function_call_arguments.delta", delta=piece) for piece in pieces(call.arguments))
        yield event("output_item.done", item=item | {"arguments": call.arguments})
    usage = {"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": {"cached_tokens": 400}}
    if reply.cut_off:
        yield event("incomplete", response={"usage": usage, "incomplete_details": {"reason": "max_output_tokens"}})
    else:
        yield event("completed", response={"usage": usage, "incomplete_details": None, "error": None})


def claude_stop(reply):
    return "max_tokens" if reply.cut_off else "tool_use" if reply.calls else "end_turn"


def anthropic(reply):
    def event(kind, **fields):
        return sse({"type": kind, **fields}, kind)

    blocks = []
    if reply.thought:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(reply.thought)]
        blocks.append(
            ({"type": "thinking", "thinking": ""}, [*deltas, {"type": "signature_delta", "signature": reply.signature}])
        )
    if reply.redacted:
        blocks.append(({"type": "redacted_thinking", "data": reply.redacted}, []))
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in pieces(reply.text)]))
    for call in reply.calls:
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(call.arguments)]
        blocks.append(({"type": "tool_use", "id": call.id, "name": call.name, "input": {}}, deltas))
    usage = {"input_tokens": 600, "output_tokens": 1, "cache_read_input_tokens": 400}
    yield event("message_start", message={"role": "assistant", "content": [], "usage": usage})
    yield event("ping")
    for index, (start, deltas) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block=start)
        yield from (event("content_block_delta", index=index, delta=each) for each in deltas)
        yield event("content_block_stop", index=index)
    yield event("message_delta", delta={"stop_reason": claude_stop(reply)}, usage={"output_tokens": 50})
    yield event("message_stop")


def ndjson(event):
    return json.dumps(event, ensure_ascii=False).encode() + b"\n"


def ollama(reply):
    def part(**fields):
        return ndjson({"message": {"role": "assistant", "content": "", **fields}, "done": False})

    yield from (part(thinking=piece) for piece in pieces(reply.thought))
    yield from (part(content=piece) for piece in pieces(reply.text))
    for call in reply.calls:
        yield part(tool_calls=[{"function": {"name": call.name, "arguments": json.loads(call.arguments)}}])
    reason = "length" if reply.cut_off else "stop"
    yield ndjson({"done": True, "done_reason": reason, "prompt_eval_count": 1000, "eval_count": 50})


def aws_frame(kind, payload, message_type="event"):
    """application/vnd.amazon.eventstream: lengths, a checksum, string headers, the payload, another checksum."""
    named = {":message-type": message_type, f":{message_type}-type": kind, ":content-type": "application/json"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in named.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def bedrock(reply):
    blocks = []
    if reply.thought:
        thoughts = [*({"text": piece} for piece in pieces(reply.thought)), {"signature": reply.signature}]
        blocks.append((None, [{"reasoningContent": thought} for thought in thoughts]))
    if reply.redacted:
        data = base64.b64encode(reply.redacted.encode()).decode()
        blocks.append((None, [{"reasoningContent": {"redactedContent": data}}]))
    if reply.text:
        blocks.append((None, [{"text": piece} for piece in pieces(reply.text)]))
    for call in reply.calls:
        start = {"toolUse": {"toolUseId": call.id, "name": call.name}}
        blocks.append((start, [{"toolUse": {"input": piece}} for piece in pieces(call.arguments)]))
    yield aws_frame("messageStart", {"role": "assistant"})
    for index, (start, deltas) in enumerate(blocks):
        if start:
            yield aws_frame("contentBlockStart", {"contentBlockIndex": index, "start": start})
        yield from (aws_frame("contentBlockDelta", {"contentBlockIndex": index, "delta": each}) for each in deltas)
        yield aws_frame("contentBlockStop", {"contentBlockIndex": index})
    yield aws_frame("messageStop", {"stopReason": claude_stop(reply)})
    usage = {"inputTokens": 600, "outputTokens": 50, "totalTokens": 1050, "cacheReadInputTokens": 400}
    yield aws_frame("metadata", {"usage": usage, "metrics": {"latencyMs": 1}})


# The end of each protocol's path, its stream, and its content type.
PROTOCOLS = {
    "/chat/completions": (chat, "text/event-stream"),
    "/responses": (responses, "text/event-stream"),
    "/v1/messages": (anthropic, "text/event-stream"),
    "/api/chat": (ollama, "application/x-ndjson"),
    "/converse-stream": (bedrock, "application/vnd.amazon.eventstream"),
}
