"""This module runs a real Ollama on a loopback port of its own, with a home of its own."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(program, weights, folder):
    """Yield the address of a server that has `small`, made from a folder of safetensors, and `cramped`.

    `small` has Ollama's smallest default context, and `cramped` has 256 tokens.
    """
    host = f"127.0.0.1:{free_port()}"
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": "4096",
    }
    shutil.copytree(Path(weights), folder / "weights")  # Ollama follows no link out of the folder
    # Threads that wait for each other are very slow on cores that other tests are using.
    (folder / "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\n")
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([program, "serve"], env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            while not _answers(host):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.05)
            create = [program, "create", "small", "-f", folder / "Modelfile"]
            subprocess.run(create, env=environment, stdout=log, stderr=log, check=True)
            shutil.rmtree(folder / "weights")
            cramped = {"model": "cramped", "from": "small", "parameters": {"num_ctx": 256}, "stream": False}
            httpx.post(f"http://{host}/api/create", json=cramped, timeout=60).raise_for_status()
            yield f"http://{host}/v1"
        finally:
            server.terminate()


def _answers(host):
    try:
        return httpx.get(f"http://{host}/api/version").is_success
    except httpx.TransportError:
        return False
