"""Fails if a function, module, loss or optimizer has no check of a value.

Usage: coverage.py RUNNER, from the tests folder.

The tests of ktorch's functions are run again, with helpers/covered.q noting what each passing check
calls. Those of Kiln's own take too long for that, so their source is read: the function must be in
the code that a check of a value evaluates. A comment, a string or an expected error does not count.
"""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import oracle

# The size of ktorch's interface.
EXPECTED = {"function": 429, "module": 128, "loss": 21, "optimizer": 7}
STRING = r'"((?:[^"\\]|\\.)*)"'
COMMENT = r"(?:^|(?<=\s))/.*"
VALUE_CHECK = re.compile(rf"\.check\.(?:close|match|true)\[? *{STRING}|{STRING}|{COMMENT}", re.M)


def names_from(runner, query):
    script = f"\\l kiln.q\n-1 string {query};\n"
    return subprocess.check_output([runner], input=script, text=True).split()


def declared(runner, topic):
    if topic == "function":
        return names_from(runner, "key(`ktorch 2:(`fns;1))[]")
    return names_from(runner, f"first value flip((`ktorch 2:(`fns;1))[]`help)`{topic}")


def with_kilns_own(runner, topic):
    return names_from(runner, f"first value flip .kiln.help`{topic}")


def run_by_checks(runner):
    """Pairs of a topic and a name. The sweep checks no values."""
    os.environ["KILN_COVERAGE"] = "1"
    scripts = [oracle.trapped(oracle.recall(path)[1]) for path in oracle.comparisons()]
    outputs = [oracle.output_of(runner, "api", [*lines, ".check.done[]"])[1] for lines in scripts]
    for path in Path().glob("*/ktorch_*.q"):
        if path.stem != "ktorch_sweep":
            outputs.append(
                subprocess.check_output([runner, path, "api"], stdin=subprocess.DEVNULL, text=True)
            )
    return set(re.findall(r"^covered (\w+) (\w+)$", "".join(outputs), re.M))


def checked_in_q(source):
    return [re.sub(r"\\(.)", r"\1", found[1]) for found in VALUE_CHECK.finditer(source) if found[1]]


def checked_in_python(source):
    """The code given to a script's `match` or `close`, less what is formatted into it."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and re.search(r"\.(match|close)$", ast.unparse(node.func)):
            for code in node.args[:1]:
                parts = code.values if isinstance(code, ast.JoinedStr) else [code]
                yield "".join(str(p.value) if isinstance(p, ast.Constant) else " " for p in parts)


def written_in_checks():
    tests = [path for path in Path().glob("*/**/*") if path.parts[0] != "helpers"]
    readers = {".q": checked_in_q, ".py": checked_in_python}
    return {
        ("function", name)
        for path in tests
        if path.suffix in readers
        for code in readers[path.suffix](path.read_text())
        for name in re.findall(r"\.kiln\.(\w+)", re.sub(f"{STRING}|{COMMENT}", "", code))
    }


def main(runner):
    run, written = run_by_checks(runner), written_in_checks()
    problems = []
    for topic, count in EXPECTED.items():
        ktorchs = declared(runner, topic)
        if len(set(ktorchs)) != count or len(ktorchs) != count:
            problems.append(f"there are {len(ktorchs)} of `{topic}, and there should be {count}")
        for name in sorted({*ktorchs, *with_kilns_own(runner, topic)}):
            if (topic, name) not in (run if name in ktorchs else run | written):
                problems.append(f"{topic} {name} has no check")
    return "\n".join(problems) or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
