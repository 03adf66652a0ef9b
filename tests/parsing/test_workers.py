import os
import signal
import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has neither signals nor fork")

PROCESSES_SCRIPT = """
import sys, time, stk
from stk.parsing import workers
workers._BATCH_CHARACTERS = workers._BATCHES_WORTH_A_PROCESS = 1
texts = ["Wer ist Anna ?", "Wo liegt Bonn ?"]
job = workers.analyse_all(sys.argv[1], texts, n_jobs=2)
print(next(job)["Wo liegt Bonn ?"].tags, flush=True)
time.sleep(600)
"""


def test_workers_end_when_their_parent_is_killed(german_pipeline):
    command = [sys.executable, "-c", PROCESSES_SCRIPT, german_pipeline]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as parent:
        tags = parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(signal.SIGKILL)
    assert tags == "['PWAV', 'VVFIN', 'NE', '$.']\n"
    assert len(children) >= 2

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(300):
        psutil.wait_procs(children, timeout=0.1)
        children = list(filter(is_running, children))
        if not children:
            return
    for child in children:
        child.kill()
    pytest.fail("a worker outlived its parent")


FORK_SCRIPT = """
import itertools, os, signal, threading, stk
parser = stk.Parser()

def parse_for_ever():
    for number in itertools.count():
        parser.parse([f"Who won race {number} of heat {heat}?" for heat in range(20)])

threading.Thread(target=parse_for_ever, daemon=True).start()
for _ in range(8):
    child = os.fork()
    if not child:
        signal.alarm(60)
        os._exit(parser.parse(["Who wrote Hamlet?"])[0].n_nodes)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
os._exit(0)
"""


def test_a_child_forked_while_another_thread_parses_can_parse():
    assert subprocess.check_output([sys.executable, "-c", FORK_SCRIPT], text=True).split() == ["14"] * 8
