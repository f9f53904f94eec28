"""Fails if a function, module, loss or optimizer appears in no check of a value.

Usage: coverage.py RUNNER, from the tests folder.
"""

import re
import subprocess
import sys
from pathlib import Path

from oracle import statements

# The size of ktorch's interface.
EXPECTED = {"function": 429, "module": 128, "loss": 21, "optimizer": 7}
VALUE_CHECK = re.compile(r'\.check\.(?:close|match|true)\["((?:[^"\\]|\\.)*)"')
# A statement that makes a module, loss or optimizer, for the checks that follow it.
CREATION = re.compile(r"^\w+:.*\b(?:module|loss|opt)\b.*")


def names_from(runner, query):
    script = f"\\l kiln.q\n-1 string {query};\n"
    return subprocess.check_output([runner], input=script, text=True).split()


def declared(runner, topic):
    if topic == "function":
        return names_from(runner, "key(`ktorch 2:(`fns;1))[]")
    return names_from(runner, f"first value flip((`ktorch 2:(`fns;1))[]`help)`{topic}")


def kinds_with_kilns_own(runner, topic):
    return names_from(runner, f"first value flip .kiln.help`{topic}")


def unchecked_extensions(runner):
    """Kiln's own functions, which the tests in kiln/ call by their full names."""
    tests = " ".join(path.read_text() for path in Path().rglob("*") if path.suffix in (".q", ".py"))
    names = names_from(runner, "exec function from .kiln.help[`function] where not ktorch")
    return [name for name in names if not re.search(rf"\.kiln\.{name}\b", tests)]


def main(runner):
    generated = [line for f in Path().glob("*/check_*.py") for line in statements(f)]
    written = [line for f in Path().glob("*/ktorch_*.q") for line in f.read_text().splitlines()]
    checked = " ".join(code for line in generated + written for code in VALUE_CHECK.findall(line))
    called = set(re.findall(r"(?<![`\w.])[A-Za-z]\w*", checked))
    compared = [line for line in generated if CREATION.match(line) or VALUE_CHECK.match(line)]
    made = set(re.findall(r"`(\w+)", " ".join(compared)))

    problems = [f"function {name} has no check" for name in unchecked_extensions(runner)]
    for topic, count in EXPECTED.items():
        names = declared(runner, topic)
        if len(set(names)) != count or len(names) != count:
            problems.append(f"there are {len(names)} of `{topic}, and there should be {count}")
        if topic != "function":
            names = sorted({*names, *kinds_with_kilns_own(runner, topic)})
        known = called if topic == "function" else made
        problems += [f"{topic} {name} has no check" for name in names if name not in known]
    return "\n".join(problems) or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
