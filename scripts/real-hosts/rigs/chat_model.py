"""A scripted stand-in for OpenAI's chat completions and Gemini's generateContent.

The first [[agent:NAME]] in a prompt picks the script, which is a list of turns. A turn is one of these:

    {"sh": COMMAND}
    {"write": PATH}                 creates that file of the repository
    {"mcp": TOOL, "args": {...}}    calls a tool of our MCP server
    {"spawn": [NAME, ...]}          starts subagents on those scripts, and waits for them
    {"say": TEXT}                   ends the agent's turn

Before it is answered, in this order, it may have:

    signal  a name that it announces
    wait    names that must be announced
    beside  a command that the rig runs beside the host, which must exit 0
"""

import json
import re
import threading
import time
import uuid
from dataclasses import dataclass
from email.message import Message

from rigs.chat_hosts import Host, ToolCall
from rigs.common import Json, Place, Response, append_line, json_response

MARKER = re.compile(r"\[\[agent:([\w.-]+)\]\]")


@dataclass(frozen=True)
class Request:
    # The messages that are not the model's own, and how many are.
    heard: list[Json]
    turns_taken: int
    tools: list[str]

    def agent(self) -> str | None:
        """The agent that takes a turn, or None for a request that the host makes on the side."""
        found = MARKER.search(json.dumps([message for message in self.heard if message.get("role") == "user"]))
        return found[1] if found and self.tools else None


def read_request(body: Json) -> Request:
    if "contents" in body:
        messages = [{"parts": body.get("systemInstruction")}, *body["contents"]]
        tools = [declaration["name"] for tool in body.get("tools", []) for declaration in tool.get("functionDeclarations", [])]
    else:
        messages = body["messages"]
        tools = [tool[tool["type"]]["name"] for tool in body.get("tools") or []]
    heard = [message for message in messages if message.get("role") not in ("assistant", "model")]
    return Request(heard, len(messages) - len(heard), tools)


class Model:
    def __init__(self, host: Host, scripts: dict[str, list[Json]], place: Place) -> None:
        self.host = host
        self.scripts = scripts
        self.place = place
        self.turns_taken = dict.fromkeys(scripts, 0)
        self.signals: set[str] = set()
        self.changed = threading.Condition()
        self.failures: list[str] = []

    def problems(self) -> list[str]:
        return self.failures + [
            f"{agent} took {self.turns_taken[agent]} of {len(script)} turns"
            for agent, script in self.scripts.items()
            if self.turns_taken[agent] < len(script)
        ]

    def answer(self, path: str, _headers: Message, body: Json) -> Response:
        if ":countTokens" in path:
            return json_response({"totalTokens": 100})
        request = read_request(body)
        turn = self.next_turn(request)
        text, calls = turn.get("say", ""), self.calls(turn, request.tools)
        if "contents" in body:
            return encode_gemini(text, calls, streams=":stream" in path)
        return encode_openai(text, calls, streams=body.get("stream", False))

    def next_turn(self, request: Request) -> Json:
        agent = request.agent()
        if agent is None:
            return {"say": "Nothing to add."}
        left = self.scripts[agent][request.turns_taken :]
        turn = left[0] if left else {"say": "Nothing more to do."}
        with self.changed:
            append_line(self.place.logs / "requests.ndjson", {"agent": agent, "heard": request.heard, "at": time.time()})
            self.turns_taken[agent] = request.turns_taken + 1
            if "signal" in turn:
                self.signals.add(turn["signal"])
                self.changed.notify_all()
            if not self.changed.wait_for(lambda: self.signals.issuperset(turn.get("wait", [])), self.place.wait_seconds):
                self.failures.append(f"{agent} gave up waiting for {turn['wait']}")
        if "beside" in turn:
            self.failures.extend(self.place.shell(turn["beside"]))
        return turn

    def calls(self, turn: Json, tools: list[str]) -> list[ToolCall]:
        if "sh" in turn:
            return [(self.host.shell_tool, {"command": turn["sh"], "description": "Run a command"})]
        if "write" in turn:
            tool, path_key, text_key = self.host.write_tool
            return [(tool, {path_key: str(self.place.cwd / turn["write"]), text_key: "edited\n"})]
        if "mcp" in turn:
            return [(self.host.mcp_prefix + turn["mcp"], turn.get("args", {}))]
        if "spawn" in turn:
            return [self.host.spawn(f"[[agent:{child}]] Do your part.") for child in turn["spawn"]]
        report = self.host.report(turn["say"], tools)
        return [report] if report else []


def new_id() -> str:
    return "call_" + uuid.uuid4().hex[:16]


def data_stream(chunks: list[str]) -> Response:
    return Response("text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in chunks))


def encode_openai(text: str, calls: list[ToolCall], streams: bool) -> Response:
    message: Json = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {"index": index, "id": new_id(), "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
            for index, (name, args) in enumerate(calls)
        ]
    head = {"id": new_id(), "created": int(time.time()), "model": "scripted"}
    ending = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    if not streams:
        return json_response({**head, "object": "chat.completion", "choices": [{**ending, "message": message}], "usage": usage})
    head["object"] = "chat.completion.chunk"
    first = {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
    last = {**head, "choices": [{**ending, "delta": {}}], "usage": usage}
    return data_stream([json.dumps(first), json.dumps(last), "[DONE]"])


def encode_gemini(text: str, calls: list[ToolCall], streams: bool) -> Response:
    parts: list[Json] = [{"functionCall": {"id": new_id(), "name": name, "args": args}} for name, args in calls]
    reply = {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts or [{"text": text}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110},
    }
    return data_stream([json.dumps(reply)]) if streams else json_response(reply)
