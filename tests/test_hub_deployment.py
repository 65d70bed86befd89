"""The walk-through of the manual, the example for nginx, and an HTTP proxy."""

import os
import re
import signal
import socket
import subprocess

import pytest
from federation_rig import ROOT, Rig, free_port, program, read_csv, simulated_rows, wait_until


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def prepare_site(rig):
    rig.train("north", simulated_rows(200, centre=0, seed=0))
    # Several megabytes each way, which is past what proxies allow by default.
    rig.write("queries.csv", simulated_rows(100, centre=0, seed=1) * 160)
    return rig.predict_with_files("queries.csv", ["north"], "--explain")


def test_the_walk_through(tmp_path):
    manual = (ROOT / "docs/federation.md").read_text()
    section = manual.split("## Walk-through")[1].split("\n## ")[0]
    script = "\n".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL)).replace("8443", str(free_port()))
    environment = {"PATH": f"{program('debug').parent}{os.pathsep}{os.environ['PATH']}"}
    with (tmp_path / "out").open("w") as out:
        command = ["bash", "-euo", "pipefail", "-c", script]
        shell = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=out, start_new_session=True)
    try:
        assert shell.wait(timeout=180) == 0
    except BaseException:
        os.killpg(shell.pid, signal.SIGKILL)
        raise

    rows = read_csv((tmp_path / "predictions.csv").read_text())
    assert [row["answered"] for row in rows] == ["2", "2"]
    assert [float(row["prediction"]) for row in rows] == pytest.approx([15, 45], abs=2)
    printed = (tmp_path / "out").read_text()
    assert '"answered":["north","south"]' in printed
    assert re.search(r"analyst +2 +3 ", printed)


def test_behind_nginx_with_its_own_certificate_and_a_path(tmp_path):
    port = free_port()
    with Rig(program("debug"), tmp_path, url=f"https://localhost:{port}/confero") as rig:
        openssl = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout hub.key -out hub.pem"
        openssl += " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
        subprocess.run(openssl.split(), cwd=tmp_path, check=True, capture_output=True)
        example = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl", str(tmp_path))
        example = example.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8080", f":{rig.port}")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
        frame = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {folders}"
        (tmp_path / "nginx.conf").write_text(f"{frame}\n{example}\n}}")
        rig.start("nginx", "nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr")
        rig.start_hub("--plain-http")
        wait_until("nginx listens", lambda: listens(port))

        files = prepare_site(rig)
        with pytest.raises(RuntimeError, match=r"not trusted.*--ca"):
            rig.join("north")
        rig.ca = tmp_path / "hub.pem"
        rig.serve(["north"], "--ca", rig.ca)
        assert rig.predict_with_hub("queries.csv", "--explain", "--deadline=60") == files

        rig.processes["hub"].kill()
        rig.processes["hub"].wait()
        rig.wait_for_log("north", "HTTP status 502")
        rig.start_hub("--plain-http")
        rig.wait_for_log("hub", "a site is online")
        wait_until("the hub lists the site", lambda: "online since" in rig.operate("status"))
        assert rig.predict_with_hub("queries.csv", "--explain", "--deadline=60") == files


def test_through_an_http_proxy_that_wants_a_password(tmp_path):
    with Rig(program("debug"), tmp_path) as rig:
        port = free_port()
        settings = [f"Port {port}", "Listen 127.0.0.1", f"ConnectPort {rig.port}", "BasicAuth site sesame"]
        (tmp_path / "proxy.conf").write_text("\n".join([*settings, 'LogFile "proxy.txt"', "LogLevel Connect", ""]))
        rig.start("proxy", "tinyproxy", "-d", "-c", "proxy.conf")
        rig.start_hub()
        wait_until("the proxy listens", lambda: listens(port))
        files = prepare_site(rig)

        rig.environment["HTTPS_PROXY"] = f"http://127.0.0.1:{port}"
        with pytest.raises(RuntimeError, match="proxy authorization required"):
            rig.join("north")
        rig.environment["HTTPS_PROXY"] = f"http://site:sesame@127.0.0.1:{port}"
        rig.serve(["north"])
        assert rig.predict_with_hub("queries.csv", "--explain", "--deadline=60") == files
        # The two joins, the site and the client.
        assert (tmp_path / "proxy.txt").read_text().count(f"CONNECT localhost:{rig.port}") >= 4
        assert "sesame" not in rig.log("north").read_text()
