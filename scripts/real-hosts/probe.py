#!/usr/bin/python3 -IS
"""Stands in for lineage-hook. It publishes a notice to the speaker just before each hook, so that one
is due on every kind of event, and notes which notices the real forwarder's answer then spent."""
import json
import os
import re
import subprocess
import sys
import uuid

here = os.path.dirname(os.path.abspath(__file__))
raw = sys.stdin.buffer.read()
payload = json.loads(raw)
speaker = payload.get("agent_id") or payload["session_id"]
subprocess.run([here + "/lineage-node", "notice", "publish", "probe-" + uuid.uuid4().hex, "--conversation", speaker],
               check=True, capture_output=True)
answer = subprocess.run([here + "/real-hook", *sys.argv[1:]], input=raw, check=True, capture_output=True).stdout.decode()
with open(here + "/probes.ndjson", "a") as log:
    print(json.dumps({"speaker": speaker, "event": payload["hook_event_name"], "tool": payload.get("tool_name"),
                      "spent": re.findall(r"probe-\w{32}", answer)}), file=log)
print(answer)
