"""Plays the user at a host's terminal UI, through a private tmux server.

A step is one of these, and the steps must end the host:

    {"line": TEXT}     types the text, and presses Enter
    {"type": TEXT}     only types it
    {"key": NAME}      presses a key, by its name in tmux
    {"sleep": SECONDS}
    {"kill": true}     kills the host's processes, which leaves them no time for a hook
    {"shell": COMMAND} runs a command beside the host, which must exit 0
    {"hook": EVENT}    waits for the next such hook
    {"screen": TEXT}   waits until the screen shows the text
"""

import json
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from rigs.common import Json, Place, fill_ids, read_lines

# An Enter that follows the text at once is taken for part of a paste.
ENTER_DELAY_SECONDS = 0.7


class Terminal:
    def __init__(self, command: list[str], place: Place) -> None:
        self.place = place
        self.exit_file = Path(place.env["TMPDIR"], "terminal.exit")
        self.exit_file.unlink(missing_ok=True)
        self.hooks_passed = len(read_lines(place.hooks_log))
        line = f"env -u TMUX -u TMUX_PANE {shlex.join(command)}; echo $? > {shlex.quote(str(self.exit_file))}"
        self.tmux("new-session", "-d", "-x", "120", "-y", "50", "-c", str(place.cwd), line)

    def play(self, steps: list[Json], id_of: Callable[[str], str] | None = None) -> list[str]:
        """Returns what went wrong."""
        try:
            for step in steps:
                problems = self.do(fill_ids(step, id_of) if id_of else step)
                if problems:
                    return problems
            return self.until(self.exit_file.exists, "the host's exit")
        finally:
            self.tmux("kill-server")

    def do(self, step: Json) -> list[str]:
        if "shell" in step:
            return self.place.shell(step["shell"])
        if "hook" in step:
            return self.until(lambda: self.pass_hook(step["hook"]), json.dumps(step))
        if "screen" in step:
            return self.until(lambda: step["screen"] in self.screen(), json.dumps(step))
        if "line" in step:
            self.tmux("send-keys", "-l", "--", step["line"])
            time.sleep(ENTER_DELAY_SECONDS)
            self.tmux("send-keys", "Enter")
        elif "type" in step:
            self.tmux("send-keys", "-l", "--", step["type"])
        elif "key" in step:
            self.tmux("send-keys", step["key"])
        elif "kill" in step:
            self.kill()
        else:
            time.sleep(step["sleep"])
        return []

    def kill(self) -> None:
        """The terminal's processes are one group. A node that a hook has started is not among them."""
        os.killpg(int(self.tmux("display-message", "-p", "#{pane_pid}")), signal.SIGKILL)
        self.exit_file.touch()

    def pass_hook(self, event: str) -> bool:
        """Moves past the next hook of that event, if it has come."""
        events = [payload["hook_event_name"] for payload in read_lines(self.place.hooks_log)]
        if event not in events[self.hooks_passed :]:
            return False
        self.hooks_passed = events.index(event, self.hooks_passed) + 1
        return True

    def until(self, holds: Callable[[], bool], what: str) -> list[str]:
        deadline = time.monotonic() + self.place.wait_seconds
        while not holds():
            if time.monotonic() > deadline:
                return [f"gave up waiting for {what}; the screen shows:\n{self.screen()}"]
            time.sleep(0.1)
        return []

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-J")

    def tmux(self, *args: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(self.exit_file.with_name("terminal.sock")), *args]
        return subprocess.run(command, env=self.place.env, text=True, stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout
