"""Runs the real Claude Code in an empty /tmp. The keys of its scenario:

program  the host's native program
logs     a folder for the logs
keep     folders under /tmp that stay visible
env      more variables for the host
allow    the tools that need no permission
scripts  each agent's turns (claude_model.py)
runs     in order, each a `shell` command, a headless `prompt`, or `terminal` steps (terminal.py)
         with more `args` for the host
"""

import json
from pathlib import Path

from rigs.claude_model import Model
from rigs.common import SYSTEM_PATH, Json, Place, make_repository, replace_tmp, run_rig, serve, write
from rigs.terminal import Terminal

SCRATCH = Path("/tmp/demo")
HOME = SCRATCH / "home"
DUMMY_KEY = "dummy-key"
RECORDED_EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Notification", "SubagentStop", "Stop"]


def environment(model_url: str) -> dict[str, str]:
    return {
        "PATH": SYSTEM_PATH,
        "HOME": str(HOME),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TMPDIR": str(SCRATCH / "tmp"),
        "CLAUDE_CODE_TMPDIR": str(SCRATCH / "tmp"),
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": model_url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def prepare(place: Place, allow: list[str]) -> None:
    Path(place.env["TMPDIR"]).mkdir(parents=True)
    hooks = {event: [{"hooks": [{"type": "command", "command": place.recorder()}]}] for event in RECORDED_EVENTS}
    write(HOME / ".claude/settings.json", json.dumps({"permissions": {"allow": allow}, "hooks": hooks}, indent=1))
    first_run_answers = {
        "mcpServers": {},
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "projects": {str(place.cwd): {"hasTrustDialogAccepted": True}},
        "customApiKeyResponses": {"approved": [DUMMY_KEY], "rejected": []},
    }
    write(HOME / ".claude.json", json.dumps(first_run_answers))
    make_repository(place.cwd, {"README.md": "# demo\n", "src/app.txt": "alpha\nbeta\ngamma\n"})


def play(scenario: Json) -> list[str]:
    program = Path(scenario["program"])
    logs = Path(scenario["logs"])
    replace_tmp(logs / "stage", [Path(__file__).resolve().parent, logs, program.parent, *map(Path, scenario["keep"])])
    model = Model(scenario["scripts"], logs / "requests.ndjson")
    place = Place(SCRATCH / "repo", environment(serve(model.answer)) | scenario["env"], logs)
    prepare(place, scenario["allow"])

    host = [str(program), "--permission-mode", "acceptEdits", "--debug-file", str(logs / "debug.log")]
    problems: list[str] = []
    for run in scenario["runs"]:
        if "shell" in run:
            problems += place.shell(run["shell"])
        elif "terminal" in run:
            problems += Terminal([*host, *run.get("args", [])], place).play(run["terminal"], model.id_of)
        else:
            problems += place.run([*host, "-p", "--output-format", "stream-json", "--verbose"], stdin=run["prompt"])
    return problems + model.problems()


if __name__ == "__main__":
    run_rig(play)
