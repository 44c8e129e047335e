"""As much of GitHub's runner as the action needs: steps, outputs and workflow commands."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
HOSTILE = (
    "\n::add-mask::x\r::error::forged ##[error]forged %0A%25 \x1b[2J\x9b2J\u202e $(touch hacked) "
    "`touch hacked` \n```\n<img src=x> <!-- </pre> [link](1) ![image](https://example.org/x) "
    "www.example.org me@example.org @octocat #1 :smile: *stress* {0} \\[ \n| a |\n|---|\n# title"
)
HOSTILE_NAME = "::a,b=c %0A ##[error]\n::error::\x1b[2J $(touch hacked) ``<b>[x](1) @me é*.yaml"
TERMINAL_ESCAPE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e]")


@dataclass
class Command:
    name: str
    properties: dict
    message: str


def commands(log):
    """Those that the runner would obey."""
    found, resume = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        hit = re.match(r"\s*::(\S+?)(?: (.*?))?::(.*)", line) or re.search(
            r"##\[(\S+?)(?: (.*?))?\](.*)", line
        )
        if not hit:
            continue
        name, listed, message = hit.groups()
        if resume:
            resume = None if name == resume else resume
        elif name == "stop-commands":
            resume = message
        else:
            pairs = (each.split("=", 1) for each in listed.split(",")) if listed else ()
            properties = {key: _unescaped(value, "0D|0A|25|3A|2C") for key, value in pairs}
            found.append(Command(name, properties, _unescaped(message, "0D|0A|25")))
    assert resume is None, "commands were stopped and never resumed"
    return found


def _unescaped(text, codes):
    return re.sub(f"%({codes})", lambda hit: chr(int(hit[1], 16)), text)


@dataclass
class Job:
    """The action's steps, run in the working folder. A step that `uses` another is recorded."""

    temp: Path
    context: dict
    environment: dict = field(default_factory=dict)
    status: int = 0
    log: str = ""
    summary: str = ""
    uploads: list = field(default_factory=list)

    def run(self, steps, inputs):
        assert inputs.keys() <= ACTION["inputs"].keys()
        for name, declared in ACTION["inputs"].items():
            self.context[f"inputs.{name}"] = inputs.get(name, declared["default"])
        for step in steps:
            if self.status or not self._holds(step.get("if")):
                continue
            if step.get("uses", "").startswith("actions/cache@"):
                self.log += f"cached {step['with']['path']}\n"
            elif "uses" in step:
                self.uploads.append(Path(self._expanded(step["with"])["sarif_file"]).read_text())
            else:
                self._shell(step)
        return self

    def _holds(self, condition):
        if condition and (wanted := re.fullmatch(r"(\S+) == '(.*)'", condition)):
            return self.context.get(wanted[1]) == wanted[2]
        return not condition or self.context.get(re.fullmatch(r"(\S+) != ''", condition)[1])

    def _expanded(self, values):
        return {
            name: re.sub(r"\$\{\{ (\S+) \}\}", lambda hit: self.context.get(hit[1], ""), value)
            for name, value in values.items()
        }

    def _shell(self, step):
        folder = Path(tempfile.mkdtemp(dir=self.temp))
        script, output, summary = folder / "step.sh", folder / "output", folder / "summary"
        script.write_text(step["run"])
        output.touch()
        summary.touch()
        given = {
            "CI": "true",
            "RUNNER_TEMP": self.temp,
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_OUTPUT": output,
            "GITHUB_STEP_SUMMARY": summary,
        }
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-e", "-o", "pipefail", script],
            env=os.environ | self.environment | given | self._expanded(step["env"]),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.status = done.returncode
        self.log += done.stdout.decode()
        self.summary += summary.read_text()
        for line in output.read_text().splitlines():
            name, value = line.split("=", 1)
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
