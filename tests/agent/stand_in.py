"""A server on loopback that answers as three provider APIs do, from a script."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def chat_completion(step, id):
    if isinstance(step, str):
        message, reason = {"content": step}, "stop"
    else:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        message, reason = {"tool_calls": [{"id": id, "type": "function", "function": function}]}, "tool_calls"
    choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", **message}}
    return {"object": "chat.completion", "created": 1, "choices": [choice]}


def response(step, id):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    else:
        item = {"type": "function_call", "call_id": id, "name": step[0], "arguments": json.dumps(step[1])}
    return {"object": "response", "created_at": 1, "status": "completed", "output": [{"id": id, **item}]}


def anthropic_events(step, id):
    """Its client streams any request whose answer may be long."""
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block, reason = {"type": "tool_use", "id": id, "name": step[0], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": id, "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    events = {
        "message_start": {"message": message},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": reason}, "usage": usage},
        "message_stop": {},
    }
    return "".join(
        f"event: {type}\ndata: {json.dumps({'type': type, **rest})}\n\n" for type, rest in events.items()
    )


FORMS = {
    "/v1/chat/completions": chat_completion,
    "/v1/responses": response,
    "/v1/messages": anthropic_events,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        step, id = server.steps[0], f"id_{len(server.requests)}"
        if isinstance(step, int):
            # It stays, since the clients try again by themselves.
            status, body = step, {"error": {"type": "error", "message": f"stand-in says {step}"}}
        else:
            form = FORMS[self.path.partition("?")[0]]
            status, body = 200, form(server.steps.pop(0), id)
        is_stream = isinstance(body, str)
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write((body if is_stream else json.dumps({"id": id, "model": "m", **body})).encode())

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    """Set its `steps` to text, calls as (name, arguments) and HTTP statuses; read its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.steps, server.requests = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
