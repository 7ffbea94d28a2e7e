"""What must hold on the hosts of rigs/chat.py, judged by the requests that reached the model.

Most of them send the model no agent's id, so agents name themselves with the MCP tool and are addressed by name.
"""

import json
import shlex
import time
from concurrent.futures import Future, ThreadPoolExecutor

from bench import Bench, Scripts, Transcripts, expect
from cases import check_denied_once, count_edits, reserve_for_another
from rigs.chat_hosts import HOSTS
from rigs.common import Json
from steps import DONE, await_node, bash, call, case, case_on
from waking_cases import RING, awaiting, consent, flag

FINISH: Json = {"say": "Finished."}
# These hosts cannot say which of two agents has made a call, if the two calls are alike.
CANNOT_TELL_TWINS = ("qwen", "gemini")


def named(agent: str) -> Json:
    return {"mcp": "name", "args": {"name": agent}}


def step(agent: str) -> Json:
    return {"sh": f"echo {agent} works"}


def publish(bench: Bench, text: str, agent: str, *flags: str) -> str:
    return " ".join([bench.node, "notice publish", text, "--to", agent, *flags])


def by_name(nodes: list[Json]) -> dict[str, Json]:
    return {node.get("name", ""): node for node in nodes}


def write_alongside(bench: Bench, host: str, running: Future[Transcripts]) -> Transcripts | None:
    """Has Claude Code write the host's file in the other worktree, and stay until the host has been warned."""
    while not (bench.folder / "written").exists():
        if running.done():
            return None
        time.sleep(0.1)
    write = call("Write", file_path=str(bench.folder / host / "other/src/shared.txt"), content="claude\n")
    return bench.claude({"root": [write, bash(f"touch {flag(bench, 'overlaps')}"), *[bash(awaiting(bench, "warned"))] * 3, DONE]})


def check_overlap(notices: list[Json], sent: Transcripts, agent: str, conversation: str, other_worktree: str) -> None:
    warnings = [n["text"] for n in notices if n["recipient"].get("conversation") == conversation and "src/shared.txt" in n["text"]]
    expect(any(other_worktree in text for text in warnings), f"the writer who overlaps with {other_worktree} got {warnings}")
    sent.shown(warnings[0].splitlines()[0], agent)


def check_twins(host: str, sent: Transcripts, ids: dict[str, str]) -> None:
    """Each of two agents that ask who they are at the same time is told the truth, or nothing."""
    for agent, other in (("a", "b"), ("b", "a")):
        told = sent.last_turn(agent)
        expect(ids[other] not in told, f"{agent} was taken for {other}: {told}")
        expect(ids[agent] in told or host in CANNOT_TELL_TWINS, f"{agent} was not told who it is: {told}")


@case_on(HOSTS, further=False)
def basics(host: str, bench: Bench) -> None:
    """Addressing, traced MCP calls and an overlap with Claude Code, in one run because these hosts are slow to start."""
    overlap = f"touch {flag(bench, 'written')}; " + "; ".join([awaiting(bench, "overlaps")] * 3)
    scripts: Scripts = {
        "root": [named("lead"), {"spawn": ["a", "b"]}, step("root"), FINISH],
        "a": [
            named("a"),
            step("a") | {"wait": ["b is named"], "beside": publish(bench, "for-one", "b")},
            {"mcp": "publish", "args": {"to": "parent", "text": "from-below"}, "signal": "a has passed it by"},
            {"write": "src/shared.txt"},
            step("a") | {"beside": overlap},
            {"mcp": "whoami", "signal": "a is ready", "wait": ["b is ready"], "beside": f"touch {flag(bench, 'warned')}"},
            FINISH,
        ],
        "b": [
            named("b"),
            step("b") | {"signal": "b is named", "wait": ["a has passed it by"]},
            {"mcp": "whoami", "signal": "b is ready", "wait": ["a is ready"]},
            FINISH,
        ],
    }
    with bench.serving(), ThreadPoolExecutor() as pool:
        running = pool.submit(bench.chat, host, scripts, check=f"{bench.node} doctor")
        claude = write_alongside(bench, host, running)
        sent = running.result()
        notices = bench.ask("notice", "list")["notices"]
        nodes = [node for node in bench.ask("tree", "--all")["nodes"] if node["host"] == host]
        bench.ask("verify")
    assert claude  # the host's script has run to its end

    ids = {name: node["conversation"] for name, node in by_name(nodes).items()}
    parents = {node.get("name"): node.get("parent") for node in nodes}
    expect(len(nodes) == len(scripts) and parents == {"lead": None, "a": ids.get("lead"), "b": ids.get("lead")}, f"the tree is {nodes}")
    sent.shown("for-one", "b")
    sent.shown("from-below", "root")
    publishers = [notice["publisher"].get("conversation") for notice in notices if notice["text"] == "from-below"]
    expect(publishers == [ids["a"]], f"the call was traced to {publishers}")
    check_twins(host, sent, ids)
    check_overlap(notices, sent, "a", ids["a"], "other")
    check_overlap(notices, claude, "root", claude.ids["root"], "repo")


@case_on(HOSTS)
def denied(host: str, bench: Bench) -> None:
    """The programs lie under the home here, so that setup writes their paths relative to it."""
    write: Json = {"write": "src/new.txt"}
    first, second = ({"sh": count_edits(label, "src/new.txt")} for label in ("first", "second"))
    script = [write | {"beside": reserve_for_another(bench, "src")}, first, write, second, FINISH]
    with bench.serving():
        check_denied_once(bench, bench.chat(host, {"root": script}, home=str(bench.folder)))


@case_on(["copilot", "qwen", "pi", "gemini"])
def held(host: str, bench: Bench) -> None:
    """A notice comes while a subagent writes its report, and another while the root does."""
    consent(bench)

    def report_twice(agent: str) -> list[Json]:
        first = {"say": "first-report", "beside": publish(bench, f"more-for-{agent}", agent, "--wake")}
        return [first, {"mcp": "inbox"}, {"say": f"whole-report-of-{agent}"}]

    with bench.serving():
        sent = bench.chat(host, {"root": [named("lead"), {"spawn": ["a"]}, *report_twice("lead")], "a": [named("a"), *report_twice("a")]})
    sent.shown("more-for-a", "a")
    sent.shown("more-for-lead", "root")
    sent.shown("whole-report-of-a", "root")


def idles(bench: Bench, last_words: str) -> list[Json]:
    return [{"screen": last_words}, {"shell": f"{bench.node} wait lead --until idle --timeout 60s"}]


def note_token(bench: Bench) -> None:
    """Adds a hook to the project that writes down the token which the rig's Qwen gives its hooks."""
    hook = {"type": "command", "command": f"printenv QWEN_CODE_MESSAGING_TOKEN > {flag(bench, 'token')}"}
    settings = json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})
    bench.setup += f" && mkdir .qwen && echo {shlex.quote(settings)} > .qwen/settings.json"


def check_token_is_not_kept(bench: Bench) -> None:
    token = (bench.folder / "token").read_bytes().strip()
    expect(bool(token), "the host gave no token")
    keeping = [str(file) for file in bench.home.rglob("*") if file.is_file() and token in file.read_bytes()]
    expect(not keeping, f"the host's token is in {keeping}")


@case_on(["qwen", "opencode", "kilo", "pi"])
def woken(host: str, bench: Bench) -> None:
    """Twice. No node runs until the first hook starts one."""
    consent(bench)
    script = [named("lead") | {"beside": await_node(bench)}, FINISH]
    if host == "qwen":
        note_token(bench)
    steps = idles(bench, FINISH["say"])
    texts = ["wake-up", "once-more"]
    for text in texts:
        if host == "qwen":  # no prompt hook follows its ring
            script.append({"mcp": "inbox"})
        script.append({"say": f"Awake-{len(script)}."})
        steps += [{"sleep": 1}, {"shell": publish(bench, text, "lead", "--wake")}, *idles(bench, script[-1]["say"])]
    sent = bench.chat(host, {"root": script}, terminal=[*steps, {"line": HOSTS[host].leave}], check=f"{bench.node} verify")
    for text in texts:
        sent.shown(text, "root")
    rings = sent.text["root"].count(RING)
    expect(rings == len(texts), f"it was rung {rings} times")
    if host == "qwen":
        check_token_is_not_kept(bench)


@case_on(name for name, host in HOSTS.items() if host.dialog)
def permission(host: str, bench: Bench) -> None:
    steps: list[Json] = []
    for agent in ("root", "a"):
        steps += [{"screen": f"touch {agent}.txt"}, {"screen": HOSTS[host].dialog}, {"sleep": 3}, bench.snapshot(agent), {"key": "Enter"}]
    steps += [{"screen": "Root-has-finished."}, {"sleep": 3}, bench.snapshot("end"), {"line": HOSTS[host].leave}]
    scripts: Scripts = {
        "root": [{"sh": "touch root.txt", "beside": await_node(bench)}, {"spawn": ["a"]}, {"say": "Root-has-finished."}],
        "a": [{"sh": "touch a.txt"}, FINISH],
    }
    bench.chat(host, scripts, terminal=steps, asks=True)
    for snapshot, expected in (("root", [(0, "permission")]), ("a", [(1, "permission")]), ("end", [])):
        needing = [(node["depth"], node["activity"]) for node in bench.agents(snapshot).values() if node.get("needsYou")]
        expect(needing == expected, f"at {snapshot!r}, the agents of these depths needed the user: {needing}")


@case_on(HOSTS)
def killed(host: str, bench: Bench) -> None:
    """The terminal UI is killed while a subagent waits for its model, so that no hook follows."""
    scripts: Scripts = {
        "root": [named("lead") | {"beside": await_node(bench)}, {"spawn": ["a"]}],
        "a": [named("a"), FINISH | {"beside": f"touch {flag(bench, 'working')}; sleep 600"}],
    }
    steps = [
        {"shell": f"while ! test -e {flag(bench, 'working')}; do sleep 0.2; done"},
        bench.snapshot("before"),
        {"kill": True},
        {"shell": f"{bench.node} wait lead --until stopped --timeout 10s"},
        bench.snapshot("after"),
    ]
    bench.chat(host, scripts, terminal=steps)
    for snapshot, state in (("before", "live"), ("after", "stopped")):
        states = {node.get("name"): node["state"] for node in bench.agents(snapshot).values()}
        expect(states == {"lead": state, "a": state}, f"{snapshot} the kill, the agents are {states}")


@case_on(["opencode", "kilo", "pi"])
def resumed(host: str, bench: Bench) -> None:
    """The plugin of a new process has not seen the session begin. A notice has waited for it since its last words."""
    script = [named("lead"), FINISH | {"beside": publish(bench, "while-away", "lead")}, {"mcp": "whoami"}, FINISH]
    with bench.serving():
        sent = bench.chat(host, {"root": script}, continues=True)
        nodes = bench.ask("tree", "--all")["nodes"]
    sent.shown("while-away", "root")
    expect(sent.first_sent("while-away") == sent.first_sent("Go on."), "the notice did not come with the prompt")
    expect(len(nodes) == 1 and nodes[0]["conversation"] in sent.last_turn("root"), f"the tree is {nodes}")


@case
def pi_reloaded(bench: Bench) -> None:
    """The extension is loaded anew at /reload and at /new. The idle root is still woken, and the new session is no child."""
    consent(bench)
    steps = [
        *idles(bench, FINISH["say"]),
        {"line": "/reload"},
        {"screen": "Reloaded"},
        {"shell": publish(bench, "after-reload", "lead", "--wake")},
        *idles(bench, "Awake."),
        {"line": "/new"},
        {"screen": "New session"},
        {"line": "[[agent:new]] Go."},
        {"screen": "Begun-anew."},
        bench.snapshot("end"),
        {"line": "/quit"},
    ]
    scripts: Scripts = {
        "root": [named("lead") | {"beside": await_node(bench)}, FINISH, {"say": "Awake."}],
        "new": [named("new"), {"say": "Begun-anew."}],
    }
    bench.chat("pi", scripts, terminal=steps).shown("after-reload", "root")
    found = {node.get("name"): (node["depth"], node["state"]) for node in bench.agents("end").values()}
    expect(found == {"lead": (0, "stopped"), "new": (0, "live")}, f"the agents' depths and states are {found}")


@case
def copilot_with_claude_hooks(bench: Bench) -> None:
    """Copilot also runs the hooks in a project's settings for Claude Code, and drops their context."""
    bench.setup += f" && {bench.node} setup --project --host claude"
    texts = [f"notice-{number}" for number in range(3)]
    script = [named("lead"), *(step(text[-1]) | {"beside": publish(bench, text, "lead")} for text in texts), FINISH]
    with bench.serving():
        sent = bench.chat("copilot", {"root": script})
        hosts = [node["host"] for node in bench.ask("tree", "--all")["nodes"]]
    for text in texts:
        sent.shown(text, "root")
    expect(hosts == ["copilot"], f"the agents are of {hosts}")
