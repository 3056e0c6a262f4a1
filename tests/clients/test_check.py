"""`ursa run --check`, on programs from `icpx -fsycl`."""

import json
import re

import pytest

CLEAN = "ursa: the check found no faults\n"
REPORT = re.compile(r"^ursa: (.*) in kernel .*\n.* at .*faults\.cpp:(\d+)$", re.MULTILINE)


@pytest.fixture
def checked(root, run, dpcpp, sycl_program):
    def checked(name, *arguments, flag="--check", status=0):
        command = [root / "dist/bin/ursa", "run", flag, "--", sycl_program(name), *arguments]
        return run(*command, env={"LD_LIBRARY_PATH": dpcpp / "lib"}, status=status, cwd=root)

    return checked


@pytest.fixture
def bugs(root):
    """The kind and line of each bug."""
    lines = (root / "tests/clients/sycl/faults.cpp").read_text().splitlines()
    marked = [(line.partition("; // ")[2], str(n)) for n, line in enumerate(lines, 1)]
    return [(kind, line) for kind, line in marked if kind]


def test_each_bug_is_reported_once_with_its_line(checked, bugs):
    done = checked("faults-g", status=1)
    assert REPORT.findall(done.stderr) == bugs
    assert "UsmOverrun" in done.stderr.splitlines()[0]
    assert "the check found 4 × out-of-bounds access, " in done.stderr.splitlines()[-1]
    assert done.stdout == "system USM: 0\n"


def test_the_memory_level_leaves_out_races_and_initialisation(checked, bugs):
    done = checked("faults-g", flag="--check=memory", status=1)
    kept = [bug for bug in bugs if not re.search("race|uninitialised", bug[0])]
    assert REPORT.findall(done.stderr) == kept


def test_a_report_says_where_the_host_launched_and_allocated(checked):
    first = checked("faults-g", status=1).stderr.split("\nursa: ")[0]
    assert re.search(r"launched by\n +usm_overrun.* at .*faults\.cpp:15\n", first)
    assert re.search(r"allocated by\n +main at .*faults\.cpp:\d+$", first)


def test_sarif_has_each_bug_at_its_line(checked, bugs, tmp_path):
    checked("faults-g", flag=f"--report={tmp_path}/faults.sarif", status=1)
    [run] = json.loads((tmp_path / "faults.sarif").read_text())["runs"]
    rules = {
        rule["id"]: rule["shortDescription"]["text"] for rule in run["tool"]["driver"]["rules"]
    }
    places = [(it["ruleId"], it["locations"][0]["physicalLocation"]) for it in run["results"]]
    assert sorted((rules[id], str(at["region"]["startLine"])) for id, at in places) == sorted(bugs)
    assert {at["artifactLocation"]["uri"] for _, at in places} == {"tests/clients/sycl/faults.cpp"}


def test_a_fault_counts_under_a_shell_that_ignores_it(root, run, dpcpp, sycl_program):
    script = ["sh", "-c", '"$0"; "$0" mended', sycl_program("faults-g")]
    command = [root / "dist/bin/ursa", "run", "--check", "--", *script]
    done = run(*command, env={"LD_LIBRARY_PATH": dpcpp / "lib"}, status=1)
    assert "the check found 4 × out-of-bounds access, " in done.stderr.splitlines()[-1]


def test_the_mended_twins_are_clean(checked):
    assert checked("faults-g", "mended").stderr == CLEAN


@pytest.mark.parametrize("program", ["features-O2", "features-O0", "image_scope_global-g"])
def test_a_right_program_gets_no_report(checked, program):
    assert checked(program).stderr == CLEAN
