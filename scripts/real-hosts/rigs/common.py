"""What the rigs share: isolation, a model's HTTP server, logs and a repository."""

import contextlib
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Environment = dict[str, str]

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
RUN_SECONDS = 120


def enter_namespace() -> None:
    """Brings up loopback. Refuses to go on where a host could reach a network, or outlive the rig."""
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"] or os.getpid() != 1:
        sys.exit("refusing to run: this is not the first process of a loopback-only namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def replace_tmp(stage: Path, keep: list[Path]) -> None:
    """Swaps /tmp, in this mount namespace, for an empty one that shows only the given folders."""
    stage.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", stage], check=True)
    for folder in sorted(keep):
        if folder.is_relative_to("/tmp"):
            target = stage / folder.relative_to("/tmp")
            target.mkdir(parents=True, exist_ok=True)
            subprocess.run(["mount", "--bind", folder, target], check=True)
    subprocess.run(["mount", "--rbind", stage, "/tmp"], check=True)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def append_line(path: Path, value: object) -> None:
    with path.open("a") as log:
        log.write(json.dumps(value) + "\n")


def read_lines(path: Path) -> list[Json]:
    """Leaves out a last line that is still being written. A log that nobody has begun is empty."""
    if not path.exists():
        return []
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def fill_ids(step: Json, id_of: Callable[[str], str]) -> Json:
    """Replaces each {{id:NAME}} with that agent's conversation id."""
    text = re.sub(r"\{\{id:([\w.-]+)\}\}", lambda found: id_of(found[1]), json.dumps(step))
    filled: Json = json.loads(text)
    return filled


def fill_notice(step: Json, heard: list[Json]) -> Json:
    """Replaces {{notice}} with the id of the last notice that the agent was shown."""
    ids = ["unknown", *re.findall(r"(n-[0-9a-f]{8}) from ", json.dumps(heard))]
    filled: Json = json.loads(json.dumps(step).replace("{{notice}}", ids[-1]))
    return filled


def git(folder: Path, *args: str) -> None:
    subprocess.run(["git", "-c", "user.name=demo", "-c", "user.email=demo@example.com", *args], cwd=folder, check=True)


def make_repository(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        write(folder / name, text)
    git(folder, "init", "-qb", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "init")


@dataclass(frozen=True)
class Place:
    """Where a rig runs its commands, and the folder of its logs."""

    cwd: Path
    env: Environment
    logs: Path
    run_seconds: int = RUN_SECONDS

    @property
    def wait_seconds(self) -> int:
        """The limit for one step of a run."""
        return self.run_seconds // 2

    @property
    def hooks_log(self) -> Path:
        return self.logs / "hooks.ndjson"

    def recorder(self) -> str:
        """The command of a hook that adds its payload to the log."""
        return shlex.join([sys.executable, "-IS", str(Path(__file__).with_name("record.py")), str(self.hooks_log)])

    def run(self, command: list[str], stdin: str = "") -> list[str]:
        """Runs a command to its end, and returns what went wrong."""
        with (self.logs / "output.log").open("a") as log:
            try:
                done = subprocess.run(
                    command, cwd=self.cwd, env=self.env, input=stdin.encode(), stdout=log, stderr=log, timeout=self.run_seconds, check=False
                )
            except subprocess.TimeoutExpired:
                return [f"{shlex.join(command)} did not end"]
        return [f"{shlex.join(command)} exited {done.returncode}"] if done.returncode else []

    def shell(self, command: str) -> list[str]:
        return self.run(["/bin/sh", "-c", command])


@dataclass(frozen=True)
class Response:
    content_type: str
    text: str
    status: int = 200


def json_response(value: Json, status: int = 200) -> Response:
    return Response("application/json", json.dumps(value), status)


def event_stream(events: list[Json]) -> Response:
    return Response("text/event-stream", "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events))


def serve(answer: Callable[[str, Message, Json], Response]) -> str:
    """Answers each POST from its path, headers and body until the rig ends. Returns the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def log_message(self, *_: object) -> None:
            pass

        def handle(self) -> None:
            # A host drops idle connections, and those of an interrupted turn.
            with contextlib.suppress(ConnectionError):
                super().handle()

        def do_GET(self) -> None:
            self.reply(json_response({}, status=404))

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.reply(answer(self.path, self.headers, body))

        def reply(self, response: Response) -> None:
            data = response.text.encode()
            self.send_response(response.status)
            self.send_header("content-type", response.content_type)
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def run_rig(play: Callable[[Json], list[str]]) -> None:
    """Plays the scenario that the command line names, and exits 1 if anything went wrong."""
    scenario = json.loads(Path(sys.argv[1]).read_text())
    enter_namespace()
    problems = play(scenario)
    for problem in problems:
        print("PROBLEM:", problem)
    sys.exit(1 if problems else 0)
