"""Times `confero evaluate` on one thread and on two, and checks that both print the same.

python benchmarks/evaluate_threads.py target/release/confero DATA --target COL --site-column COL [FLAG]...
"""

import resource
import subprocess
import sys
import time


def run(program: str, arguments: list[str], threads: int) -> tuple[float, bytes]:
    """The wall seconds and the output of one run."""
    command = [program, "evaluate", *arguments, "--json", "--threads", str(threads)]
    busy_before, start = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime, time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"threads {threads}: {seconds:.1f} s, of which cores were busy for {usage.ru_utime - busy_before:.1f} s")
    return seconds, output


def main() -> None:
    program, *arguments = sys.argv[1:]
    (two, output_of_two), (one, output_of_one) = (run(program, arguments, threads) for threads in (2, 1))
    if output_of_one != output_of_two:
        sys.exit("the outputs differ")
    print(f"speed-up: {one / two:.2f}")


if __name__ == "__main__":
    main()
