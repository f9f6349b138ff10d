# SPDX-License-Identifier: MIT
"""Turn the output of test programs into passes, failures and skips."""

import re
from dataclasses import dataclass, field

KSFT_SKIP = 4
TIMED_OUT = 124

PLAN = re.compile(r"1\.\.(\d+)\s*(?:#\s*SKIP\s*(.*))?", re.I)
RESULT = re.compile(r"(not )?ok \d+\b[ -]*(.*)")
DIRECTIVE = re.compile(r"(?:^|\s)#\s*(SKIP|XFAIL|XPASS|TIMEOUT|ERROR)\b\s*(.*)", re.I)
SECTION = re.compile(r"@@batch begin\n(.*?)(?:\n@@batch end (\d+) (\d+)\n|\Z)", re.S)


@dataclass
class Outcome:
    """What one test program did."""

    output: str = ""
    seconds: int = 0
    passed: int = 0
    failed: list[str] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # case ("" for all) and reason

    def add(self, good: bool, text: str) -> None:
        directive = DIRECTIVE.search(text)
        if not good or (directive and directive[1].upper() not in ("SKIP", "XFAIL")):
            self.failed.append(text)
        elif directive:
            self.skipped.append((text[:directive.start()].strip(), directive[2]))
        else:
            self.passed += 1


def judge(output: str, status: int | None) -> Outcome:
    """Read one program's KTAP. STATUS is None if the machine died under it."""
    outcome = Outcome(output)
    plan = None
    seen = 0
    for line in output.splitlines():
        if match := RESULT.fullmatch(line):
            seen += 1
            outcome.add(not match[1], match[2])
        elif match := PLAN.fullmatch(line):
            plan = match
        elif line.startswith("Bail out!"):
            outcome.failed.append(line)

    if status is None:
        outcome.failed.append("the machine stopped during this test")
    elif status == TIMED_OUT:
        outcome.failed.append("timed out")
    elif status > 128:
        outcome.failed.append(f"killed by signal {status - 128}")
    elif plan is None:
        outcome.failed.append(f"no plan (exit status {status})")
    elif int(plan[1]) != seen:
        outcome.failed.append(f"planned {plan[1]} tests and ran {seen}")
    elif seen == 0 and plan[2] is None:
        outcome.failed.append("ran no tests")
    else:
        if seen == 0:
            outcome.skipped.append(("", plan[2]))
        if status and not outcome.failed and not (status == KSFT_SKIP and outcome.skipped):
            outcome.failed.append(f"exit status {status}")
    return outcome


def judge_batch(output: str, count: int) -> list[Outcome]:
    """Read what selftests/lib/batch printed for COUNT programs."""
    outcomes = []
    for text, status, seconds in SECTION.findall(output):
        outcomes.append(judge(text, int(status) if status else None))
        outcomes[-1].seconds = int(seconds or 0)
    return outcomes + [Outcome(failed=["not run"]) for _ in range(count - len(outcomes))]
