"""What must hold on the real hosts. A case judges by the requests that reached the model, or by the screen."""

import shlex
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bench import Bench, Transcripts, expect
from rigs.common import Json
from steps import (
    ASKING,
    DONE,
    PROMPT,
    SOCKETS_ALLOWED,
    WORK,
    await_node,
    bash,
    call,
    case,
    finish,
    fresh,
    lineage_tool,
    patiently,
    spawn,
    start_node,
    until,
)


def check_probes(probes: list[Json], sent: Transcripts, spending: list[str]) -> None:
    """Every notice that a hook spent has reached its speaker alone, and these kinds of hook spent one."""
    names = {conversation: agent for agent, conversation in sent.ids.items()}
    for probe in probes:
        for text in probe["spent"]:
            sent.shown(text, names[probe["speaker"]])
    spent_on = {kind for p in probes if p["spent"] for kind in (p["event"], f"{p['event']} {p['tool']}")}
    expect(spent_on >= set(spending), f"no notice was spent on {set(spending) - spent_on}")


@case
def claude_every_event(bench: Bench) -> None:
    bench.probe_every_hook()
    steps = [bash("true"), bash("exit 3"), DONE]
    with bench.serving():
        sent = bench.claude({"root": [spawn("a", "b"), *steps], "a": [spawn("a1"), *steps], "b": steps, "a1": steps})
    check_probes(
        bench.probes(),
        sent,
        [
            "SessionStart",
            "UserPromptSubmit",
            "SubagentStart",
            "PreToolUse Bash",
            "PostToolUse Bash",
            "PostToolUseFailure",
            "PostToolBatch",
            "PreToolUse Agent",
            "PostToolUse Agent",
        ],
    )


def codex_every_event(bench: Bench, spawn_tool: str, child: Callable[[str], Json], agents: str) -> None:
    bench.probe_every_hook()
    with bench.serving():
        sent = bench.codex({"root": [WORK, child("a"), child("b"), {"wait": ["a", "b"]}, WORK], "a": [WORK], "b": [WORK]}, agents=agents)
    check_probes(
        bench.probes(),
        sent,
        [
            "SessionStart",
            "UserPromptSubmit",
            "SubagentStart",
            "PreToolUse Bash",
            "PostToolUse Bash",
            f"PreToolUse {spawn_tool}",
            f"PostToolUse {spawn_tool}",
        ],
    )


@case
def codex_v2_every_event(bench: Bench) -> None:
    codex_every_event(bench, "collaborationspawn_agent", fresh, agents="v2")


@case
def codex_v1_every_event(bench: Bench) -> None:
    codex_every_event(bench, "spawn_agent", lambda child: {"spawn": child}, agents="v1")


@case
def claude_addressing(bench: Bench) -> None:
    """No node runs until the first hook starts one."""
    publish = f"{bench.node} notice publish"
    sent = bench.claude(
        {
            "root": [bash(await_node(bench)), spawn("a", "b"), bash("true"), DONE],
            "a": [
                bash("true", wait=["b runs"]),
                bash(f"{publish} for-one --conversation {{{{id:b}}}} && {publish} for-all --root {{{{id:root}}}}"),
                spawn("a1") | {"signal": "published"},
                DONE,
            ],
            "b": [bash("true", signal="b runs"), bash("true", wait=["published"]), bash("true"), DONE],
            "a1": [bash("true"), DONE],
        },
        check=f"{bench.node} doctor",
    )
    sent.shown("for-one", "b")
    sent.shown("for-all", "root", "a", "b", "a1")


@case
def codex_addressing(bench: Bench) -> None:
    publish = f"{bench.node} notice publish"
    meet: list[Json] = [{"barrier": name, "n": 2} for name in ("both run", "published")]
    sent = bench.codex(
        {
            "root": [patiently(await_node(bench)), fresh("a"), fresh("b"), {"wait": ["a", "b"]}, WORK],
            "a": [meet[0], patiently(f"{publish} for-one --to b && {publish} for-all --root $CODEX_SESSION_ID"), meet[1], WORK],
            "b": [*meet, WORK, WORK],
        },
        config=SOCKETS_ALLOWED,
        check=f"{bench.node} doctor",
    )
    sent.shown("for-one", "b")
    sent.shown("for-all", "root", "a", "b")


@case
def codex_fork_inherits(bench: Bench) -> None:
    """This is the host's doing, and the docs say so."""
    with bench.serving():
        sent = bench.codex(
            {
                "root": [
                    patiently(f"{bench.node} notice publish for-root --conversation $CODEX_THREAD_ID"),
                    WORK,
                    {"spawn": "forked"},
                    fresh("fresh"),
                    {"wait": ["forked", "fresh"]},
                ],
                "forked": [WORK],
                "fresh": [WORK],
            },
            config=SOCKETS_ALLOWED,
        )
    sent.shown("for-root", "root", "forked")


@case
def codex_sandbox(bench: Bench) -> None:
    with bench.serving():
        sent = bench.codex({"root": [patiently(f"{bench.node} tree")]})
    sent.shown("use the lineage MCP tools", "root")


def check_traced(bench: Bench, sent: Transcripts) -> None:
    sent.shown("from-below", "a")
    with bench.serving():
        publishers = [notice["publisher"]["conversation"] for notice in bench.ask("notice", "list")["notices"]]
    expect(publishers == [sent.ids["a1"]], f"the call was traced to {publishers}")


@case
def claude_mcp(bench: Bench) -> None:
    """One server process, started before any node, takes the calls of the whole tree."""
    check_traced(
        bench,
        bench.claude(
            {
                "root": [spawn("a", "b"), bash("true"), DONE],
                "a": [spawn("a1"), bash("true"), DONE],
                "b": [bash("true"), DONE],
                "a1": [*lineage_tool("publish", to="parent", text="from-below"), DONE],
            }
        ),
    )


@case
def codex_mcp(bench: Bench) -> None:
    """The sandbox is closed, and the node is not in the usual home."""
    check_traced(
        bench,
        bench.codex(
            {
                "root": [fresh("a"), {"wait": ["a"]}, WORK],
                "a": [fresh("a1"), {"wait": ["a1"]}, WORK],
                "a1": [{"mcp": "lineage.publish", "args": {"to": "parent", "text": "from-below"}}],
            }
        ),
    )


@case
def overlap_across_hosts(bench: Bench) -> None:
    flags = bench.work / "tmp"
    theirs = str(bench.work / "wt-b/src/shared.txt")
    patch = "*** Begin Patch\n*** Update File: src/shared.txt\n@@\n-two\n+codex\n*** End Patch\n"
    with bench.serving(), ThreadPoolExecutor() as pool:
        running = pool.submit(
            bench.codex,
            {
                "root": [{"patch": patch}, {"sh": f"touch {flags}/patched"}, *[patiently(until(f"test -e {flags}/edited"))] * 3, WORK],
            },
            runs=[{"task": "root", "cwd": "wt-a"}],
        )
        claude = bench.claude(
            {
                "root": [
                    *[bash(until(f"test -e {flags}/patched"))] * 3,
                    call("Read", file_path=theirs),
                    call("Edit", file_path=theirs, old_string="two", new_string="claude"),
                    bash(f"touch {flags}/edited"),
                    DONE,
                ]
            }
        )
        codex = running.result()
        notices = bench.ask("notice", "list")["notices"]
    for sent, other in ((claude, "wt-a"), (codex, "wt-b")):
        warnings = [n for n in notices if n["recipient"].get("conversation") == sent.ids["root"] and n["priority"] != "high"]
        expect(
            len(warnings) == 1 and "src/shared.txt" in warnings[0]["text"] and other in warnings[0]["text"],
            f"the writer who overlaps with {other} got {warnings}",
        )
        sent.shown(warnings[0]["text"].splitlines()[0], "root")


def reserve_for_another(bench: Bench, pattern: str) -> str:
    """A command that has a session without a host reserve a file of the repository that it runs in."""
    start = """printf '{"hook_event_name":"SessionStart","session_id":"holder","cwd":"%s"}' "$PWD" """
    hook = shlex.quote(str(bench.bin / "lineage-hook"))
    reserve = f"{bench.node} proximity reserve {pattern} --as holder --reason being-renamed"
    return f"{start} | {hook} --host claude && {reserve} >/dev/null"


def check_denied_once(bench: Bench, sent: Transcripts) -> None:
    sent.shown("being-renamed", "root")
    sent.shown("after-first:0", "root")
    sent.shown("after-second:1", "root")
    told = [n["text"] for n in bench.ask("notice", "list", "--conversation", "holder")["notices"]]
    expect(len(told) == 1 and "You have reserved" in told[0], f"the holder was told {told}")


def count_edits(label: str, file: str) -> str:
    return f"echo after-{label}:$(cat {file} 2>/dev/null | grep -c edited)"


@case
def claude_denied(bench: Bench) -> None:
    file = "/tmp/demo/repo/src/app.txt"
    edit = call("Edit", file_path=file, old_string="beta", new_string="edited")
    script = [bash(reserve_for_another(bench, "src")), call("Read", file_path=file)]
    with bench.serving():
        sent = bench.claude({"root": [*script, edit, bash(count_edits("first", file)), edit, bash(count_edits("second", file)), DONE]})
        check_denied_once(bench, sent)


@case
def codex_denied(bench: Bench) -> None:
    file = "src/shared.txt"
    patch = {"patch": f"*** Begin Patch\n*** Update File: {file}\n@@\n-two\n+edited\n*** End Patch\n"}
    script = [
        patiently(reserve_for_another(bench, "src")),
        patch,
        {"sh": count_edits("first", file)},
        patch,
        {"sh": count_edits("second", file)},
    ]
    with bench.serving():
        check_denied_once(bench, bench.codex({"root": script}, sandbox="danger-full-access"))


def check_worked_on(bench: Bench, sent: Transcripts) -> None:
    """The agents finished without a node, and the next node learns of them from the spool."""
    sent.shown("child-worked-2", "a")
    sent.shown("root-worked-2", "root")
    expect((bench.home / "spool/hooks.ndjson").exists(), "the node was not gone")
    with bench.serving():
        parents = {node["conversation"]: node.get("parent") for node in bench.ask("tree", "--all")["nodes"]}
    expect(parents == {sent.ids["root"]: None, sent.ids["a"]: sent.ids["root"]}, f"the tree is {parents}")


def prove(agent: str) -> str:
    return f"echo {agent}-worked-$((1 + 1))"


@case
def claude_node_killed(bench: Bench) -> None:
    bench.env["LINEAGE_AUTOSTART"] = "0"
    sent = bench.claude(
        {
            "root": [bash(start_node(bench)), bash(f"{bench.node} stop --force"), spawn("a"), bash(prove("root")), DONE],
            "a": [bash(prove("child")), DONE],
        }
    )
    check_worked_on(bench, sent)
    sent.shown("stopped the node", "root")


@case
def codex_node_killed(bench: Bench) -> None:
    bench.env["LINEAGE_AUTOSTART"] = "0"
    sent = bench.codex(
        {
            "root": [
                patiently(start_node(bench)),
                patiently(f"{bench.node} stop --force"),
                fresh("a"),
                {"wait": ["a"]},
                {"sh": prove("root")},
            ],
            "a": [{"sh": prove("child")}],
        },
        sandbox="danger-full-access",
    )
    check_worked_on(bench, sent)
    sent.shown("stopped the node", "root")


def answer_dialogs(bench: Bench, question: str, approve: str) -> list[Json]:
    """Saves the tree a second into the dialog of each of two agents, and approves."""
    steps: list[Json] = []
    for agent in ("root", "a"):
        steps += [{"screen": f"touch {agent}.txt"}, {"screen": question}, {"sleep": 1}, bench.snapshot(agent), {"key": approve}]
    return steps


def check_dialogs(bench: Bench, sent: Transcripts) -> None:
    for agent in ("root", "a"):
        needing = {conversation: node["activity"] for conversation, node in bench.agents(agent).items() if node.get("needsYou")}
        expect(needing == {sent.ids[agent]: "permission"}, f"while {agent} asked, {needing} needed the user")


@case
def claude_permission(bench: Bench) -> None:
    steps = [*answer_dialogs(bench, "Do you want to", "Enter"), {"hook": "SubagentStop"}, *finish(bench, "/exit")]
    scripts = {"root": [bash("touch root.txt"), spawn("a"), DONE], "a": [bash("touch a.txt"), DONE]}
    check_dialogs(bench, bench.claude(scripts, run={"terminal": steps, "args": [*ASKING, PROMPT]}, allow=["Agent"]))


@case
def codex_permission(bench: Bench) -> None:
    escalated = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
    steps = [*answer_dialogs(bench, "Would you like to run", "y"), *finish(bench, "/quit")]
    sent = bench.codex(
        {
            "root": [{"sh": "touch root.txt", "args": escalated}, fresh("a"), {"wait": ["a"]}],
            "a": [{"sh": "touch a.txt", "args": escalated}],
        },
        runs=[{"task": "root", "terminal": steps}],
        config=['approval_policy = "on-request"'],
    )
    check_dialogs(bench, sent)


@case
def claude_killed(bench: Bench) -> None:
    """It is killed at a subagent's dialog, in a conversation that /clear has begun."""
    steps: list[Json] = [
        {"hook": "SessionStart"},
        {"screen": "manual mode on"},
        {"sleep": 2},
        {"line": "/clear"},
        {"hook": "SessionStart"},
        {"line": PROMPT},
        {"screen": "Do you want to"},
        {"sleep": 1},
        {"key": "Enter"},
        {"screen": "touch a.txt"},
        {"screen": "Do you want to"},
        {"shell": await_node(bench)},
        bench.snapshot("before"),
        {"shell": "kill -KILL $(cat ~/pid)"},
        {"shell": f"{bench.node} wait {{{{id:root}}}} --until stopped --timeout 10s"},
        bench.snapshot("after"),
    ]
    sent = bench.claude(
        {"root": [bash("echo $CLAUDE_PID > ~/pid"), spawn("a")], "a": [bash("touch a.txt")]},
        run={"terminal": steps, "args": ASKING},
        allow=["Agent"],
    )
    for snapshot, state in (("before", "live"), ("after", "stopped")):
        states = [bench.agents(snapshot)[sent.ids[agent]]["state"] for agent in ("root", "a")]
        expect(states == [state, state], f"{snapshot} the kill, the agents are {states}")


@case
def codex_killed(bench: Bench) -> None:
    """A headless run has a process of its own. Its command kills it, so that no hook follows."""
    run = f"{shlex.quote(str(bench.tools.codex))} exec 'Go. [[task:root]]'; {bench.node} wait $(cat ~/thread) --until stopped --timeout 10s"
    kill = f"{await_node(bench)}; echo $CODEX_THREAD_ID > ~/thread; kill -KILL $PPID"
    bench.codex({"root": [patiently(kill)]}, runs=[], check=run, sandbox="danger-full-access")


@case
def claude_named(bench: Bench) -> None:
    steps = finish(bench, "/exit")
    sent = bench.claude({"root": [DONE]}, run={"terminal": steps, "args": ["--name", "payments", PROMPT]})
    root = bench.agents("end")[sent.ids["root"]]
    expect(root.get("name") == "payments", f"the root is {root}")
