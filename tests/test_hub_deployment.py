"""The walk-through of the manual, nginx, an HTTP proxy, OpenSSL's certificates and a full disk."""

import json
import re
import resource
import socket
import subprocess
import urllib.request

import pytest
from federation_rig import ROOT, Rig, free_port, program, read_csv, simulated_rows, wait_until
from manual_rig import run_commands

NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
SELF_SIGNED = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout hub.key -out hub.pem"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def prepare_site(rig):
    # A lone file answers with its private part.
    rig.train("north", simulated_rows(200, centre=0, seed=0), share="exact")
    # Several megabytes each way, which is past what proxies allow by default.
    rig.write("queries.csv", simulated_rows(100, centre=0, seed=1) * 160)
    return rig.predict_with_files("queries.csv", ["north"], "--explain")


def openssl(folder, line):
    subprocess.run(["openssl", *line.split()], cwd=folder, check=True, capture_output=True)


def start_behind_nginx(rig, server, port):
    openssl(rig.folder, f"{SELF_SIGNED} -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    frame = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {folders}"
    (rig.folder / "nginx.conf").write_text(f"{frame}\n{server}\n}}")
    rig.start("nginx", "nginx", "-p", rig.folder, "-c", "nginx.conf", "-e", "stderr")
    rig.start_hub("--plain-http")
    wait_until("nginx listens", lambda: listens(port))


def test_the_walk_through(tmp_path):
    manual = (ROOT / "docs/federation.md").read_text()
    section = manual.split("## Walk-through")[1].split("\n## ")[0]
    printed, failed = run_commands(section, tmp_path)
    assert not failed
    rows = read_csv((tmp_path / "predictions.csv").read_text())
    assert [row["answered"] for row in rows] == ["2", "2"]
    assert [float(row["prediction"]) for row in rows] == pytest.approx([15, 45], abs=2)
    assert '"answered":["north","south"]' in printed
    assert re.search(r"analyst +2 +3 ", printed)


def test_behind_nginx_with_its_own_certificate_and_a_path(tmp_path):
    port = free_port()
    with Rig(program("debug"), tmp_path, url=f"https://localhost:{port}/confero") as rig:
        example = (ROOT / "deploy/nginx.conf").read_text().replace("/etc/ssl", str(tmp_path))
        example = example.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8080", f":{rig.port}")
        start_behind_nginx(rig, example, port)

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


@pytest.mark.parametrize("limit", ["", "client_max_body_size 200k;"], ids=["defaults", "lower"])
def test_a_reply_that_is_longer_than_nginx_takes_goes_in_pieces(tmp_path, limit):
    port = free_port()
    with Rig(program("debug"), tmp_path, url=f"https://localhost:{port}") as rig:
        tls = f"listen 127.0.0.1:{port} ssl; ssl_certificate hub.pem; ssl_certificate_key hub.key;"
        start_behind_nginx(
            rig, f"server {{ {tls} {limit} location / {{ proxy_pass http://127.0.0.1:{rig.port}; }} }}", port
        )
        rig.train("north", simulated_rows(200, centre=0, seed=0), epochs=1)
        rig.serve(["north"], "--ca", "hub.pem")

        # Every cell is far out, so the reply has 1.4 MB. The query goes round nginx, which would refuse it too.
        far = {**{f"x{column}": 1000 for column in range(8)}, "soil": "clay"}
        query = json.dumps({"rows": [far] * 20_000, "parameters": {"deadline": 120}}).encode()
        url, headers = f"http://127.0.0.1:{rig.port}/v1/predict", {"Authorization": f"Bearer {rig.token}"}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(url, query, headers)) as response:
            answer = json.load(response)
        assert answer["answered"] == ["north"]
        assert len(answer["predictions"][-1]["far_out"]) == 8
        assert "intent=piece" in (tmp_path / "access.log").read_text()
        assert ("smaller pieces" in rig.log("north").read_text()) == bool(limit)


def test_certificates_from_openssl_are_judged_as_a_site_would(tmp_path):
    with Rig(program("debug"), tmp_path) as rig:
        rig.start_hub()

        def renew(authority):
            return rig.operate("renew", "--certificate", "hub.pem", "--key", "hub.key", "--ca", authority)

        def assert_refused(authority, reason):
            with pytest.raises(RuntimeError, match=reason):
                renew(authority)

        name = "-addext subjectAltName=DNS:localhost"
        openssl(tmp_path, SELF_SIGNED)
        assert_refused("hub.pem", "-addext subjectAltName")
        openssl(tmp_path, f"{SELF_SIGNED} {name}")
        assert_refused("hub.pem", "marked as an authority.*CA:FALSE")

        openssl(tmp_path, f"req -x509 {NEW_KEY} -subj /CN=root -keyout root.key -out root.pem")
        openssl(tmp_path, f"req {NEW_KEY} -subj /CN=mid -keyout mid.key -out mid.csr -addext basicConstraints=CA:TRUE")
        openssl(tmp_path, "x509 -req -in mid.csr -CA root.pem -CAkey root.key -copy_extensions copy -out mid.pem")
        openssl(tmp_path, f"req {NEW_KEY} -subj /CN=localhost -keyout hub.key -out hub.csr {name}")
        sign = "x509 -req -in hub.csr -CA mid.pem -CAkey mid.key -out hub.pem"
        openssl(tmp_path, sign)
        assert_refused("mid.pem", "copy_extensions|subjectAltName")
        openssl(tmp_path, f"{sign} -copy_extensions copy")
        assert_refused("root.pem", "intermediate")

        with (tmp_path / "hub.pem").open("a") as chain:
            chain.write((tmp_path / "mid.pem").read_text())
        renew("root.pem")
        rig.wait_for_log("hub", "serving a new certificate")
        rig.join("north")
        assert "it is trusted" in rig.run("site", "check", "--state", "north")


def test_on_a_full_disk_a_join_fails_and_a_site_keeps_its_model(tmp_path):
    def start_ignoring_the_size_signal(name, *arguments):
        rig.start(name, "sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", rig.confero, *arguments, "--state", name)

    def limit_files(name, size):
        resource.prlimit(rig.processes[name].pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def fill_disk(name, database):
        """No file of the process can grow past the database's log. Its own log is shorter than that."""
        limit_files(name, (tmp_path / name / f"{database}.sqlite-wal").stat().st_size)

    with Rig(program("debug"), tmp_path) as rig:
        start_ignoring_the_size_signal("hub", "hub", "serve")
        rig.wait_for_log("hub", "listening")
        invitation = rig.operate("invite", "north")
        fill_disk("hub", "hub")
        with pytest.raises(RuntimeError, match="database failed"):
            rig.run("site", "join", invitation, "--state", "north")
        limit_files("hub", resource.RLIM_INFINITY)
        rig.run("site", "join", invitation, "--state", "north")

        rig.train("north", simulated_rows(200, centre=0, seed=0))
        rig.write("queries.csv", simulated_rows(3, centre=0, seed=1))
        start_ignoring_the_size_signal("north", "site", "serve", "--model", "north.model")
        rig.wait_for_log("north", '"serving"')
        fill_disk("north", "site")
        rig.train("north", simulated_rows(200, centre=0, seed=2))
        rig.wait_for_log("north", "kept the old model")
        assert rig.processes["north"].poll() is None
        assert rig.log("north").read_text().count('"serving"') == 1
        # No answer leaves that could not be charged.
        assert [row["answered"] for row in read_csv(rig.predict_with_hub("queries.csv"))] == ["0"] * 3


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
