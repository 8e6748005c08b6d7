"""What a crawl takes from the machine that it runs on: addresses, disks and pipes."""

import asyncio
import os
import socket
import ssl
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from signal import SIGINT
from types import SimpleNamespace

import psutil
import pytest
from scrapy.resolver import dnscache

from leafly_crawler.crawl.ledger import open_ledger
from leafly_crawler.fetch.failures import Disallowed
from leafly_crawler.fetch.request import Request
from leafly_crawler.spiders import resolver
from leafly_crawler.storage.archive import Tag
from leafly_crawler.storage.run import Run
from tests.crawler.crawl.harness import Command, truth
from tests.support import LEAFLY, ROOT


def test_an_address_is_looked_up_again_and_a_private_one_never_reaches_scrapy(monkeypatch):
    answers, clock = ["151.101.1.1", "151.101.1.2", "10.0.0.1"], [time.time()]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(0, 0, 0, "", (answers.pop(0), 0))])
    monkeypatch.setattr(resolver, "time", SimpleNamespace(time=lambda: clock[0]))
    known = resolver.Addresses()

    def address_after(seconds):
        clock[0] += seconds
        request = Request("https://other.invalid/page", Tag(), "https://site.invalid")
        known.pin(request, asyncio.run(known.vet(request)))
        return dnscache["other.invalid"]

    assert [address_after(seconds) for seconds in (0, 1, resolver.LIFETIME)] == ["151.101.1.1"] * 2 + ["151.101.1.2"]
    with pytest.raises(Disallowed, match="private"):
        address_after(resolver.LIFETIME)
    assert dnscache.pop("other.invalid") == "151.101.1.2"


@pytest.mark.parametrize(("kind", "journal"), [("ext4", "wal"), ("nfs4", "delete"), ("lustre", "delete")])
def test_a_network_folder_gets_no_write_ahead_log(tmp_path, monkeypatch, kind, journal):
    mounts = [SimpleNamespace(mountpoint="/", fstype="ext4", opts="rw")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with open_ledger(Run(tmp_path / "run")) as ledger:
        ledger.note(begun="on a local disk")
    mounts.append(SimpleNamespace(mountpoint=str(tmp_path.resolve()), fstype=kind, opts="rw"))
    with open_ledger(Run(tmp_path / "run")) as ledger:
        assert (ledger._one("PRAGMA journal_mode"), ledger.fact("begun")) == (journal, "on a local disk")


@pytest.mark.slow
@pytest.mark.parametrize("program", ["leafly", "scrapy"])
@pytest.mark.parametrize("is_interrupted", [False, True])
def test_a_reader_that_leaves_changes_neither_the_work_nor_the_exit_code(site, crawl, program, is_interrupted):
    given = {"state": "NV", "contact": "me@example.org", "out": crawl.out, "rate": 5000, "details": "none"}
    if program == "leafly":
        command = [*LEAFLY, "crawl", f"--base-url={site.url}", *(f"--{name}={value}" for name, value in given.items())]
    else:
        command = [sys.executable, "-m", "scrapy", "crawl", "products", f"-abase_url={site.url}"]
        command += [f"-a{name}={value}" for name, value in given.items()]
    if is_interrupted:
        site.inject(lambda _: running.send_signal(SIGINT), kind="menu", times=1)
    reader, writer = os.pipe()
    with subprocess.Popen(command, cwd=ROOT, stdout=writer, stderr=writer) as running:
        os.close(writer)
        os.close(reader)
        try:
            assert running.wait(120) == (130 if is_interrupted else 0)
        finally:
            running.kill()
    assert is_interrupted or crawl.rows() == truth(site)


@pytest.mark.slow
@pytest.mark.parametrize("is_shop", [False, True])
def test_an_untrusted_certificate_is_named(tmp_path, is_shop):
    files = tmp_path / "certificate.pem", tmp_path / "key.pem"
    making = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*making, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*files)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (tmp_path / "shops.txt").write_text(url := f"https://127.0.0.1:{server.server_port}")
        place = ["--shops", tmp_path / "shops.txt"] if is_shop else ["--state", "NV", "--base-url", url]
        said = Command("crawl", *place, "--contact", "a@b.example", "--rate", 99, "--out", tmp_path / "run").wait(4)
        server.shutdown()
    assert "certificate is not trusted" in said and "--rate" not in said
