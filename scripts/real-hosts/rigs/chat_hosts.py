"""What differs between the hosts of chat.py: program, settings, command line and tools."""

from abc import ABC, abstractmethod
from pathlib import Path

from rigs.common import Environment, Json

ToolCall = tuple[str, Json]
DESCRIPTION = "Part of the job"


class Host(ABC):
    # Its npm package at the tested version, and its program under node_modules.
    package: str
    program: str
    # Its folder of settings, under the home.
    folder: str
    # What comes before the name of a tool of our MCP server.
    mcp_prefix: str
    shell_tool = "bash"
    # The tool that creates a file, and its arguments for the path and the text.
    write_tool: tuple[str, str, str]
    # The arguments that allow everything, and those that have it ask before a command.
    allowing: tuple[str, ...] = ()
    asking: tuple[str, ...] = ()
    # What comes before the prompt.
    headless: tuple[str, ...] = ("-p",)
    terminal: tuple[str, ...] = ("-i",)
    # What its dialog for a permission says, and the command that ends its terminal UI.
    dialog = ""
    leave = "/exit"

    @abstractmethod
    def environment(self, model_url: str) -> Environment: ...

    @abstractmethod
    def files(self, model_url: str, repository: Path, modules: Path, asks: bool) -> dict[str, Json | str]:
        """What a user would have in its folder before setup."""

    @abstractmethod
    def spawn(self, prompt: str) -> ToolCall: ...

    def report(self, text: str, tools: list[str]) -> ToolCall | None:
        """The call with which an agent ends, if its words do not do that."""
        return None


class Copilot(Host):
    package = "@github/copilot@1.0.102"
    program = ".bin/copilot"
    folder = ".copilot"
    mcp_prefix = "lineage-"
    write_tool = ("create", "path", "file_text")
    allowing = ("--allow-all",)
    dialog = "Do you want to run"

    def environment(self, model_url: str) -> Environment:
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": model_url + "/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "scripted",
        }

    def files(self, model_url: str, repository: Path, modules: Path, asks: bool) -> dict[str, Json | str]:
        return {"config.json": {"trustedFolders": [str(repository)]}}

    def spawn(self, prompt: str) -> ToolCall:
        return "task", {"name": "part", "description": DESCRIPTION, "prompt": prompt, "agent_type": "general-purpose", "mode": "sync"}


class Qwen(Host):
    package = "@qwen-code/qwen-code@0.24.4"
    program = ".bin/qwen"
    folder = ".qwen"
    mcp_prefix = "mcp__lineage__"
    shell_tool = "run_shell_command"
    write_tool = ("write_file", "file_path", "content")
    allowing = ("--approval-mode", "yolo")
    asking = ("--approval-mode", "default")
    dialog = "allow once"

    def environment(self, model_url: str) -> Environment:
        return {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": model_url + "/v1", "OPENAI_MODEL": "scripted"}

    def files(self, model_url: str, repository: Path, modules: Path, asks: bool) -> dict[str, Json | str]:
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False, "enableAutoSkill": False},
            "ui": {"enableFollowupSuggestions": False},
            "permissions": {"allow": ["Agent"]},
        }
        return {"settings.json": settings}

    def spawn(self, prompt: str) -> ToolCall:
        return "agent", {"description": DESCRIPTION, "prompt": prompt, "subagent_type": "general-purpose", "run_in_background": False}


class OpenCode(Host):
    package = "opencode-linux-x64@1.19.5"
    program = "opencode-linux-x64/bin/opencode"
    name = "opencode"
    folder = ".config/opencode"
    mcp_prefix = "lineage_"
    write_tool = ("write", "filePath", "content")
    headless: tuple[str, ...] = ("run",)
    terminal = ("--prompt",)
    dialog = "Allow once"
    disabled: tuple[str, ...] = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")

    def environment(self, model_url: str) -> Environment:
        # It installs a package for plugins when it starts. Offline, that fails at once.
        return {"npm_config_offline": "true"} | {f"{self.name.upper()}_DISABLE_{feature}": "true" for feature in self.disabled}

    def files(self, model_url: str, repository: Path, modules: Path, asks: bool) -> dict[str, Json | str]:
        options = {"baseURL": model_url + "/v1", "apiKey": "dummy"}
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "model": "rig/scripted",
            "enabled_providers": ["rig"],
            "provider": {"rig": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}},
            "permission": {"bash": "ask" if asks else "allow"},
        }
        return {f"{self.name}.json": settings}

    def spawn(self, prompt: str) -> ToolCall:
        return "task", {"description": DESCRIPTION, "prompt": prompt, "subagent_type": "general"}


class Kilo(OpenCode):
    package = "@kilocode/cli-linux-x64@7.7.9"
    program = "@kilocode/cli-linux-x64/bin/kilo"
    name = "kilo"
    folder = ".config/kilo"
    headless = ("run", "--auto")
    disabled = (*OpenCode.disabled, "PRESENCE", "SESSION_INGEST", "SHARE", "CODEBASE_INDEXING")

    def environment(self, model_url: str) -> Environment:
        return super().environment(model_url) | {"KILO_TELEMETRY_LEVEL": "off"}


class Pi(Host):
    package = "@earendil-works/pi-coding-agent@1.10.0"
    program = ".bin/pi"
    folder = ".pi/agent"
    mcp_prefix = "mcp__lineage__"
    write_tool = ("write", "path", "content")
    terminal = ()
    leave = "/quit"

    def environment(self, model_url: str) -> Environment:
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}

    def files(self, model_url: str, repository: Path, modules: Path, asks: bool) -> dict[str, Json | str]:
        provider = {"baseUrl": model_url + "/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "scripted"}]}
        subagents = modules / "@earendil-works/pi-coding-agent/examples/extensions/subagent"  # it has none of its own
        return {
            "settings.json": {"defaultProvider": "rig", "defaultModel": "scripted", "extensions": [str(subagents)]},
            "models.json": {"providers": {"rig": provider}},
            "agents/worker.md": "---\nname: worker\ndescription: Does one part.\n---\nDo the task.\n",
        }

    def spawn(self, prompt: str) -> ToolCall:
        return "subagent", {"agent": "worker", "task": prompt}


class Gemini(Host):
    package = "@google/gemini-cli@0.72.0"
    program = ".bin/gemini"
    folder = ".gemini"
    mcp_prefix = "mcp_lineage_"
    shell_tool = "run_shell_command"
    write_tool = ("write_file", "file_path", "content")
    allowing = ("--yolo",)
    dialog = "Allow once"

    def environment(self, model_url: str) -> Environment:
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": model_url}

    def files(self, model_url: str, repository: Path, modules: Path, asks: bool) -> dict[str, Json | str]:
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        return {"settings.json": settings, "trustedFolders.json": {str(repository): "TRUST_FOLDER"}}

    def spawn(self, prompt: str) -> ToolCall:
        return "invoke_agent", {"agent_name": "generalist", "prompt": prompt}

    def report(self, text: str, tools: list[str]) -> ToolCall | None:
        return ("complete_task", {"result": {"response": text}}) if "complete_task" in tools else None


HOSTS: dict[str, Host] = {"copilot": Copilot(), "qwen": Qwen(), "opencode": OpenCode(), "kilo": Kilo(), "pi": Pi(), "gemini": Gemini()}
