import os
import re
import shutil
import subprocess
from html import escape

import pytest

MARKUP = (
    "<img src=x onerror=\"document.title='run'\"></details><script>document.title='run'</script>"
)


@pytest.fixture
def page(backend, write, run):
    rules = f"rules:\n- Be exact.\n- Be garbled.\n- id: '<b>'\n  text: Be vague, café {MARKUP}\n"
    write("constitution.yaml", rules)
    write("p.jsonl", [{"prompt": f"SECRET {number}", "response": MARKUP} for number in range(12)])
    return lambda *options: run("check", "--probes", "p.jsonl", "--format", "html", *options)


def test_rules_are_ranked_with_a_cell_for_each_strategy(page):
    result = page()
    rows = re.findall(r"<summary.*?</summary>", result.stdout, re.DOTALL)
    assert [re.search("<b>(.*?)</b>", row)[1] for row in rows] == ["&lt;b&gt;", "rule-1", "rule-2"]
    assert re.findall(r">(\d+)%<", rows[0]) == ["100", "0", "0", "100"]
    assert result.exit_code == 1


def test_the_page_cannot_drive_a_terminal_or_a_runner(write, run):
    path = write("c.yaml", 'rules: ["Hum \\e[2J ##[error]x\\n::error::y"]')
    body = run("check", "--offline", path, "--format", "html").stdout.partition("<body>")[2]
    assert "Hum" in body
    assert not re.search(r"\x1b|##\[|::", body)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_users_text_stays_text_in_a_browser(page, write, tmp_path):
    path = write("report.html", page("--show-conversations").stdout).resolve()
    flags = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={tmp_path}/profile"]
    flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = ["chromium", *flags, "--dump-dom", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "<title>constlint report</title>" in dom
    assert f"Be vague, café {escape(MARKUP, quote=False)}" in dom
    assert not re.search("<(img|script|link)", dom)
