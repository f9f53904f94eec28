"""kiln.q explains a libstdc++ that is too old, and the remedy that it gives works."""

import os
import platform
import re
import subprocess
from pathlib import Path

import harness

SYSTEM_LIBRARIES = [Path(f"/usr/lib/{platform.machine()}-linux-gnu"), Path("/usr/lib64")]


class Loading(harness.Case):
    def load(self, prefix, **variables):
        script = self.write_script(["-1 string .kiln.add(1;2);"])
        return subprocess.run(
            ["bash", "-c", f'{prefix} "$0" "$1"', harness.RUNNER, script],
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_an_older_libstdcxx_is_explained(self):
        found = [path for folder in SYSTEM_LIBRARIES for path in folder.glob("libstdc++.so.6")]
        if harness.SANITIZER or not found:
            self.skipTest("the system's libstdc++ cannot be loaded first")
        result = self.load(f"LD_PRELOAD={found[0]}")
        if result.returncode == 0:
            self.skipTest("the system's libstdc++ is new enough")
        self.assertIn("q has loaded an older libstdc++ than Kiln needs", result.stderr)
        remedy = re.search("LD_PRELOAD=.*", result.stderr)[0]
        self.assertEqual(self.load(remedy).stdout, "3\n")

    def test_another_error_is_passed_on(self):
        (self.folder / "l64").mkdir()
        (self.folder / "l64/kiln.so").write_text("not a library")
        result = self.load("", QHOME=str(self.folder))
        self.assertRegex(result.stderr, "^'.*kiln.so: file too short")


if __name__ == "__main__":
    harness.main()
