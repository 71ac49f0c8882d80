"""A model provider on the loopback interface. It enforces the rules, and replies from a script."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

from core.requests.rules import Rejected, check

PATHS = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic"}


class Provider(HTTPServer):
    """A step of `script` is an answer, a list of calls as (id, name, arguments), or a status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.bodies, self.sizes = [], [], []


def client_for(api, url):
    if api == "openai":
        import openai as sdk

        kind, url = sdk.OpenAI, f"{url}/v1"
    else:
        import anthropic as sdk

        kind = sdk.Anthropic
    import httpx2

    direct = httpx2.Client(trust_env=False)
    return kind(base_url=url, api_key="dummy", max_retries=0, http_client=direct)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        api, body = PATHS[self.path], json.loads(raw)
        try:
            check(api, body)
        except Rejected as error:
            return self._send(400, {"error": {"message": str(error)}})
        self.server.bodies.append(body)
        self.server.sizes.append(len(raw))
        step = self.server.script.pop(0)
        if isinstance(step, int):
            return self._send(step, {"error": {"message": "overloaded"}})
        text, calls = (step, []) if isinstance(step, str) else (None, step)
        return self._send(200, (_openai if api == "openai" else _anthropic)(text, calls))

    def _send(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _openai(text, calls):
    asked = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for id, name, given in calls
    ]
    message = {"role": "assistant", "content": text, "tool_calls": asked or None}
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    return {"choices": [{"index": 0, "message": message}], "usage": usage}


def _anthropic(text, calls):
    asked = [
        {"type": "tool_use", "id": i, "name": name, "input": given} for i, name, given in calls
    ]
    content = asked or [{"type": "text", "text": text}]
    usage = {"input_tokens": 11, "output_tokens": 7}
    return {"type": "message", "role": "assistant", "content": content, "usage": usage}
