"""What cases are made of: their register, and the steps of each host's scripts."""

from collections.abc import Callable, Iterable
from functools import partial

from bench import Bench
from rigs.common import Json

Case = Callable[[Bench], None]
HostCase = Callable[[str, Bench], None]
ALL: dict[str, Case] = {}
# The cases that run only when they are asked for, since they take too long together.
FURTHER: set[str] = set()


def case(function: Case) -> Case:
    ALL[function.__name__.replace("_", "-")] = function
    return function


def case_on(hosts: Iterable[str], further: bool = True) -> Callable[[HostCase], HostCase]:
    """Registers a case once for each host, whose name it is given."""

    def register(function: HostCase) -> HostCase:
        for host in hosts:
            name = f"{host}-{function.__name__.replace('_', '-')}"
            ALL[name] = partial(function, host)
            if further:
                FURTHER.add(name)
        return function

    return register


# Claude Code's turns.

DONE: Json = {"text": "Done."}
PROMPT = "Go. [[agent:root]]"
ASKING = ["--permission-mode", "default"]


def call(tool: str, /, **arguments: object) -> Json:
    return {"tools": [{"name": tool, "input": arguments}]}


def bash(command: str, **turn: object) -> Json:
    return {**call("Bash", command=command), **turn}


def spawn(*children: str) -> Json:
    return {
        "tools": [
            {"name": "Agent", "input": {"description": child, "prompt": f"Work. [[agent:{child}]]", "run_in_background": False}}
            for child in children
        ]
    }


def lineage_tool(tool: str, **arguments: object) -> list[Json]:
    return [call("ToolSearch", query=f"select:mcp__lineage__{tool}"), call(f"mcp__lineage__{tool}", **arguments)]


# Codex's steps.

WORK: Json = {"sh": "true"}
SOCKETS_ALLOWED = ["sandbox_workspace_write.network_access = true"]


def fresh(child: str) -> Json:
    return {"spawn": child, "args": {"fork_turns": "none"}}


# Shell commands, and steps at a terminal.


def finish(bench: Bench, leave: str) -> list[Json]:
    """Waits until the node has the root idle, and ends the host."""
    idle = f"{bench.node} wait {{{{id:root}}}} --until idle --timeout 20s"
    return [{"hook": "Stop"}, {"shell": await_node(bench)}, {"shell": idle}, bench.snapshot("end"), {"line": leave}]


def until(command: str) -> str:
    return f"for _ in $(seq 100); do {command} >/dev/null 2>&1 && break; sleep 0.2; done"


def await_node(bench: Bench) -> str:
    return until(f"{bench.node} status")


def start_node(bench: Bench) -> str:
    return f"setsid {bench.node} serve </dev/null >/dev/null 2>&1 & {await_node(bench)}"


def patiently(command: str) -> Json:
    return {"sh": command, "args": {"yield_time_ms": 30000}}
