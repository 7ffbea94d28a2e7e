"""Rigs that run a real host against a scripted model, with a scratch home, a dummy key and no network.

`python3 -m rigs.claude SCENARIO`, and likewise `rigs.codex` and `rigs.chat`, take a JSON file. They
must be the first process of new network, mount and PID namespaces, as `bench.py` starts them.
"""
