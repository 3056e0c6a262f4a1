"""gdb inside kernels, and the line that a crash gets."""

import re
import signal

import pytest

VALUE = re.compile(r"^\$\d+ = (.*)$", re.MULTILINE)
ON_ONE_ITEM = "-force-condition if ursa_item.global_id[0] == 37"
# In both programs, item 37 has lane 5, and reads what item 42 has left in local memory.
IN_SCALE = ["step", "print p", "print factor", "backtrace 2", "finish"]
OVER_THE_BARRIER = ["next", "next", "next", "print i", "print mirrored", "print ursa_item.local_id"]
VALUES = ["{x = 137, weight = {0.5, 2}}", "3", "37", "428", "{5, 0, 0}"]


@pytest.fixture
def gdb(root, run, dpcpp, tmp_path):
    """Gives what gdb prints for these commands."""

    def gdb(commands, *program, options=(), status=0):
        script = tmp_path / "commands"
        script.write_text("\n".join(["set breakpoint pending on", *commands]))
        command = ["gdb", "-nx", "-batch", "-iex", "set auto-load off", "-x", script, "--args"]
        env = {"LD_LIBRARY_PATH": dpcpp / "lib", "XDG_CACHE_HOME": tmp_path, "DEBUGINFOD_URLS": ""}
        ursa = root / "dist/bin/ursa", "run", *options, "--"
        return run(*ursa, *command, *program, env=env, status=status).stdout

    if "ptrace" in run("gdb", "-nx", "-batch", "-ex", "run", "true", status=None).stderr:
        pytest.skip("this machine lets no process trace another")
    return gdb


@pytest.fixture
def line_of(root):
    def line_of(name, comment):
        lines = (root / "tests/clients/sycl" / name).read_text().splitlines()
        number = next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
        return f"{name}:{number}"

    return line_of


def test_one_sycl_item_is_followed_through_a_call_and_a_barrier(gdb, sycl_program, line_of):
    call = line_of("debugged.cpp", "calls scale")
    stop = [f"break {line_of('debugged.cpp', 'in scale')} {ON_ONE_ITEM}", "run"]
    commands = [*stop, *IN_SCALE[1:], *OVER_THE_BARRIER, "print data[i]", "continue"]
    said = gdb(commands, sycl_program("debugged"))
    assert VALUE.findall(said) == [*VALUES, "137"]
    assert re.search(rf"^#1 .*operator\(\).* at .*{call}$", said, re.MULTILINE)
    assert "Value returned is $3 = 413\n" in said
    assert "\n465\n" in said


def test_one_opencl_item_is_followed_through_a_call_and_a_barrier(gdb, root, venv):
    stop = ["break source.cl:12 if ursa_item.global_id[0] == 37", "run"]
    commands = [*stop, *IN_SCALE, *OVER_THE_BARRIER, "print tile[5]", "print factors", "continue"]
    said = gdb(commands, venv("pyopencl") / "bin/python", root / "tests/clients/debugged.py")
    assert VALUE.findall(said) == [*VALUES, "413", "{2, 3}"]
    assert re.search(r"^#1 .* mirror \(data=0x.*source\.cl:12$", said, re.MULTILINE)
    assert "14\t  int mirrored = tile[15 - lane];\n" in said
    assert "\n465\n" in said


def test_a_check_stops_at_the_access_in_optimised_code(gdb, sycl_program, line_of):
    commands = ["run", "backtrace", "print ursa_item.global_id[0]", "kill"]
    said = gdb(commands, sycl_program("faults-g"), options=["--check"], status=1)
    access = line_of("faults.cpp", "out-of-bounds access")
    assert re.search(rf"^#0 .*operator\(\).* at .*{access}$", said, re.MULTILINE)
    assert VALUE.findall(said) == ["63"]


def test_a_crash_names_its_kernel_and_line(on_ursa, sycl_program, dpcpp, line_of):
    without_core = ["sh", "-c", 'ulimit -c 0; exec "$0" null', sycl_program("debugged")]
    done = on_ursa(*without_core, env={"LD_LIBRARY_PATH": dpcpp / "lib"}, status=-signal.SIGSEGV)
    store = line_of("debugged.cpp", "stores")
    assert re.fullmatch(rf"ursa: kernel .*Mirror faulted on .*{store}; .*--check.*\n", done.stderr)
