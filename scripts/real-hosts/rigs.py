"""Runs a scenario through a host's rig, on a scratch home that `lineage-node setup` has prepared."""
import json
import shlex
import shutil
import subprocess
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path

Tools = namedtuple("Tools", "programs rigs claude codex")

# Whatever a case starts, a node included, ends with its namespaces.
CONTAINED = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]


class Failure(Exception):
    """A case has found something wrong."""


def expect(holds, problem):
    if not holds:
        raise Failure(problem)


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


class Transcripts:
    """What each agent's model was sent last, leaving out the model's own words."""

    def __init__(self):
        self.text, self.ids = {}, {}

    def add(self, agent, conversation, messages):
        self.text[agent], self.ids[agent] = "\n".join(strings_in(messages)), conversation

    def shown(self, text, *agents):
        """Exactly these agents were shown the text, each once."""
        counts = {agent: sent.count(text) for agent, sent in self.text.items() if text in sent}
        expect(counts == dict.fromkeys(agents, 1), f"{text!r} was shown to {counts}, and not once to each of {agents}")


class Bench:
    """The folder of one case, with its own copy of the programs and its own node."""

    def __init__(self, tools, folder):
        self.tools, self.folder = tools, folder
        self.bin = folder / """it's "my" \\bin"""  # the hosts must take its paths as one argument
        self.bin.mkdir(parents=True)
        for program in ("lineage-node", "lineage-hook"):
            shutil.copy(tools.programs / program, self.bin)
        self.node = shlex.quote(str(self.bin / "lineage-node"))
        self.home = folder / "state"
        self.work = folder / "codex"
        self.env = {"LINEAGE_HOME": str(self.home), "LINEAGE_NATS_ADDR": "127.0.0.1:0", "LINEAGE_HTTP_ADDR": "127.0.0.1:0"}

    def probe_every_hook(self):
        (self.bin / "lineage-hook").rename(self.bin / "real-hook")
        shutil.copy(Path(__file__).with_name("probe.py"), self.bin / "lineage-hook")
        return lambda: read_lines(self.bin / "probes.ndjson")

    def ask(self, *args):
        done = subprocess.run([self.bin / "lineage-node", *args, "--json"], env=self.env, capture_output=True, text=True)
        expect(done.returncode == 0, f"lineage-node {' '.join(args)}: {done.stdout}")
        return json.loads(done.stdout)

    @contextmanager
    def serving(self):
        """Runs the node outside the rigs, for as long as a case needs it."""
        env = {**self.env, "HOME": str(self.folder), "PATH": "/usr/bin:/bin"}
        with subprocess.Popen([self.bin / "lineage-node", "serve"], env=env, stderr=subprocess.PIPE, text=True) as node:
            try:
                expect(any("msg=ready" in line for line in node.stderr), "the node did not start")
                yield
            finally:
                node.terminate()

    def rig(self, host, scenario, *args, prefix=()):
        file, out = self.folder / f"{host}.json", self.folder / f"{host}-logs"
        file.write_text(json.dumps(scenario, indent=1))
        env = [f"--env={name}={value}" for name, value in self.env.items()]
        done = subprocess.run([*prefix, "/usr/bin/python3", self.tools.rigs / host / "rig.py", file, "--out", out, *env, *args],
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
        expect(done.returncode == 0, f"the {host} rig failed:\n{done.stdout}")
        return read_lines(out / "requests.ndjson")

    def claude(self, agents, check="true"):
        """Runs the agent "root" between setup and its undoing, which must restore the settings."""
        settings = "~/.claude/settings.json"
        scenario = {
            "agents": agents,
            "permissions": {"allow": ["Bash", "Read", "Edit", "Agent", "mcp__lineage"]},
            "runs": [
                {"shell": f"cp {settings} ~/before && {self.node} setup"},
                {"prompt": "Go. [[agent:root]]"},
                {"shell": check},
                {"shell": f"{self.node} setup --undo && cmp {settings} ~/before && ! grep lineage-node ~/.claude.json"},
            ],
        }
        sent = Transcripts()
        for request in self.rig("claude", scenario, "--claude", self.tools.claude, "--keep", self.folder):
            if request["kind"] in ("step", "idle"):
                sent.add(request["agent"], request["conversation"], [m for m in request["body"]["messages"] if m["role"] != "assistant"])
        return sent

    def codex(self, scripts, check="true", **scenario):
        """Likewise. The rig trusts the hooks after setup, as a user would."""
        hooks, config = "$CODEX_HOME/hooks.json", "$CODEX_HOME/config.toml"
        args = ["--codex", self.tools.codex, "--work", self.work,
                "--setup", f"cp {hooks} ~/before && {self.node} setup",
                "--check", f"{check} && {self.node} setup --undo && cmp {hooks} ~/before && ! grep mcp_servers.lineage {config}"]
        sent = Transcripts()
        for request in self.rig("codex", {"scripts": scripts, **scenario}, *args, prefix=CONTAINED):
            heard = [i for i in request["body"]["input"] if i.get("role") != "assistant" and not i.get("type", "").endswith("_call")]
            sent.add(request["agent"], request["thread"], heard)
        return sent
