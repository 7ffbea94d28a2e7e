"""Runs a scenario through a host's rig, on a scratch home that `lineage-node setup` has prepared."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rigs.chat_hosts import HOSTS
from rigs.common import SYSTEM_PATH, Json, read_lines, strings_in

HERE = Path(__file__).resolve().parent
# A rig has no network, and whatever it starts, a node included, ends with its namespaces.
CONTAINED = ["unshare", "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]

Scripts = dict[str, list[Json]]


@dataclass(frozen=True)
class Tools:
    programs: Path
    claude: Path
    codex: Path
    modules: Path
    node: Path


class CaseError(Exception):
    """A case has found something wrong."""


def expect(holds: bool, problem: str) -> None:
    if not holds:
        raise CaseError(problem)


class Transcripts:
    """What each agent's model was sent last, leaving out the model's own words."""

    def __init__(self, requests: list[Json]) -> None:
        self.requests = requests
        self.text = {request["agent"]: "\n".join(strings_in(request["heard"])) for request in requests}
        self.ids: dict[str, str] = {request["agent"]: request["conversation"] for request in requests if "conversation" in request}

    def shown(self, text: str, *agents: str) -> None:
        """Exactly these agents were shown the text, each once."""
        counts = {agent: sent.count(text) for agent, sent in self.text.items() if text in sent}
        expect(counts == dict.fromkeys(agents, 1), f"{text!r} was shown to {counts}, and not once to each of {agents}")

    def last_turn(self, agent: str) -> str:
        """What was new in the last request of an agent."""
        *_, earlier, last = (request["heard"] for request in self.requests if request["agent"] == agent)
        return "\n".join(strings_in(last[len(earlier) :]))

    def first_sent(self, text: str) -> float:
        """When a model was first sent the text."""
        times: list[float] = [request["at"] for request in self.requests if text in "\n".join(strings_in(request["heard"]))]
        expect(bool(times), f"no model was sent {text!r}")
        return times[0]


class Bench:
    """The folder of one case, with its own copy of the programs and its own node."""

    def __init__(self, tools: Tools, folder: Path) -> None:
        self.tools = tools
        self.folder = folder
        self.bin = folder / """it's "my" \\bin"""  # the hosts must take its paths as one argument
        self.bin.mkdir(parents=True)
        for program in ("lineage-node", "lineage-hook"):
            shutil.copy(tools.programs / program, self.bin)
        self.node = shlex.quote(str(self.bin / "lineage-node"))
        self.setup = f"{self.node} setup"
        self.home = folder / "state"
        self.work = folder / "codex"
        self.env = {"LINEAGE_HOME": str(self.home), "LINEAGE_NATS_ADDR": "127.0.0.1:0", "LINEAGE_HTTP_ADDR": "127.0.0.1:0"}

    def probe_every_hook(self) -> None:
        (self.bin / "lineage-hook").rename(self.bin / "real-hook")
        shutil.copy(HERE / "probe.py", self.bin / "lineage-hook")

    def probes(self) -> list[Json]:
        return read_lines(self.bin / "probes.ndjson")

    def ask(self, *args: str) -> Json:
        done = subprocess.run([self.bin / "lineage-node", *args, "--json"], env=self.env, capture_output=True, text=True, check=False)
        expect(done.returncode == 0, f"lineage-node {' '.join(args)}: {done.stdout}")
        reply: Json = json.loads(done.stdout)
        return reply

    def snapshot(self, name: str) -> Json:
        """A terminal step that saves the tree, for `agents`."""
        return {"shell": f"{self.node} tree --all --json > {shlex.quote(str(self.folder / name))}"}

    def agents(self, snapshot: str) -> dict[str, Json]:
        return {node["conversation"]: node for node in json.loads((self.folder / snapshot).read_text())["nodes"]}

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Runs the node outside the rigs, for as long as a case needs it."""
        env = {**self.env, "HOME": str(self.folder), "PATH": SYSTEM_PATH}
        with subprocess.Popen([self.bin / "lineage-node", "serve"], env=env, stderr=subprocess.PIPE, text=True) as node:
            try:
                expect(any("msg=ready" in line for line in node.stderr or []), "the node did not start")
                yield
            finally:
                node.terminate()

    def rig(self, name: str, scenario: Json) -> Transcripts:
        logs = self.folder / f"{name}-logs"
        logs.mkdir()
        file = logs / "scenario.json"
        file.write_text(json.dumps({"logs": str(logs), "env": self.env, **scenario}, indent=1))
        command = [*CONTAINED, sys.executable, "-B", "-m", f"rigs.{name}", str(file)]
        done = subprocess.run(command, cwd=HERE, env={"PATH": SYSTEM_PATH}, capture_output=True, text=True, timeout=900, check=False)
        expect(done.returncode == 0, f"the {name} rig failed:\n{done.stdout}{done.stderr}")
        return Transcripts(read_lines(logs / "requests.ndjson"))

    def claude(self, scripts: Scripts, check: str = "true", run: Json | None = None, **more: object) -> Transcripts:
        """Runs the agent "root" between setup and its undoing, which must restore the settings."""
        settings = "~/.claude/settings.json"
        scenario = {
            "program": str(self.tools.claude),
            "keep": [str(self.folder)],
            "scripts": scripts,
            "allow": ["Bash", "Read", "Edit", "Write", "Agent", "mcp__lineage"],
            "runs": [
                {"shell": f"cp {settings} ~/before && {self.setup}"},
                run or {"prompt": "Go. [[agent:root]]"},
                {"shell": check},
                {"shell": f"{self.node} setup --undo && cmp {settings} ~/before && ! grep lineage-node ~/.claude.json"},
            ],
        }
        return self.rig("claude", {**scenario, **more})

    def codex(self, scripts: Scripts, check: str = "true", **more: object) -> Transcripts:
        """Likewise. The rig trusts the hooks after setup, as a user would."""
        hooks = "$CODEX_HOME/hooks.json"
        scenario = {
            "program": str(self.tools.codex),
            "node": str(self.tools.node),
            "work": str(self.work),
            "scripts": scripts,
            "setup": f"cp {hooks} ~/before && {self.setup}",
            "runs": [{"task": "root"}],
            "check": f"{check} && {self.node} setup --undo && cmp {hooks} ~/before && ! grep mcp_servers.lineage $CODEX_HOME/config.toml",
        }
        return self.rig("codex", {**scenario, **more})

    def chat(self, host: str, scripts: Scripts, check: str = "true", **more: object) -> Transcripts:
        """Likewise, on one of the other hosts. Some rewrite their settings, so the undoing need only leave nothing of ours."""
        scenario = {
            "host": host,
            "modules": str(self.tools.modules),
            "node": str(self.tools.node),
            "keep": [str(self.folder)],
            "work": str(self.folder / host),
            "home": str(self.folder / "home"),
            "scripts": scripts,
            "setup": f"{self.setup} && grep -rl lineage- ~/{HOSTS[host].folder} > ~/installed",
            "check": f"{check} && {self.node} setup --undo && ! xargs cat < ~/installed 2>/dev/null | grep lineage-",
        }
        return self.rig("chat", {**scenario, **more})
