"""Runs the real Copilot CLI, Qwen Code, OpenCode, Kilo, Pi or Gemini CLI in an empty /tmp. The keys of its scenario:

host           its name in chat_hosts.py
modules, node  the node_modules that hold it, and the Node.js that starts it
logs           a folder for the logs
keep           folders under /tmp that stay visible
work           a new folder for the repository `repo` and its worktree `other`
home           the scratch home
env            more variables for the host
scripts        each agent's turns (chat_model.py)
setup, check   shell commands: before the host runs, and after
terminal       steps at its terminal UI (terminal.py); without them the run is headless
continues      whether a second headless run continues the first
asks           whether it asks before it runs a command
"""

import json
from pathlib import Path

from rigs.chat_hosts import HOSTS
from rigs.chat_model import Model
from rigs.common import SYSTEM_PATH, Environment, Json, Place, git, make_repository, replace_tmp, run_rig, serve, write
from rigs.terminal import Terminal

PROMPT = "[[agent:root]] Please get started."
# Kilo takes minutes on a busy machine.
RUN_SECONDS = 400


def environment(home: Path, node: Path) -> Environment:
    return {
        "PATH": f"{node.parent}:{SYSTEM_PATH}",
        "HOME": str(home),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "TMPDIR": "/tmp",
        "DO_NOT_TRACK": "1",
    }


def play(scenario: Json) -> list[str]:
    host = HOSTS[scenario["host"]]
    modules, node, logs, work, home = (Path(scenario[key]) for key in ("modules", "node", "logs", "work", "home"))
    asks = scenario.get("asks", False)
    replace_tmp(logs / "stage", [modules, node.parents[1], *map(Path, scenario["keep"])])
    place = Place(work / "repo", environment(home, node) | scenario["env"], logs, RUN_SECONDS)
    model = Model(host, scenario["scripts"], place)
    model_url = serve(model.answer)
    place.env.update(host.environment(model_url))

    make_repository(place.cwd, {"README.md": "# demo\n", "src/app.txt": "alpha\n"})
    git(place.cwd, "worktree", "add", "-qb", "other", "../other")
    for name, content in host.files(model_url, place.cwd, modules, asks).items():
        write(home / host.folder / name, content if isinstance(content, str) else json.dumps(content, indent=1))

    if problems := place.shell(scenario["setup"]):
        return problems
    command = [str(modules / host.program), *(host.asking if asks else host.allowing)]
    if "terminal" in scenario:
        problems = Terminal([*command, *host.terminal, PROMPT], place).play(scenario["terminal"])
    else:
        problems = place.run([*command, *host.headless, PROMPT])
    if scenario.get("continues"):
        problems += place.run([*command, *host.headless, "Go on.", "--continue"])
    return problems + place.shell(scenario["check"]) + model.problems()


if __name__ == "__main__":
    run_rig(play)
