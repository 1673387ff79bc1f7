import json
import shutil
import socket
import subprocess

import pytest
from ledgers import alert, append, wait_until
from web3 import EthereumTesterProvider

from antlion.ledger.chain.contract import Node


@pytest.fixture
def ledger(tmp_path):
    """Twelve alerts: eight appended one at a time, then four together."""
    return append(tmp_path / "ledger", *([alert(n)] for n in range(8)), [alert(n) for n in range(8, 12)])


@pytest.fixture
def model_file(tmp_path):
    (tmp_path / "home.antlion").write_bytes(b"abc")
    return tmp_path / "home.antlion"


@pytest.fixture(scope="session")
def anvil():
    """A real node on loopback. Like the QBFT chain in the manual, it has an old EVM and free gas."""
    if not shutil.which("anvil"):
        pytest.skip("anvil is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --hardfork berlin --gas-price 0 --accounts 0 --silent"
    with subprocess.Popen(["anvil", *options.split()]) as node:
        try:
            wait_until(lambda: _listens(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            node.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def in_process(monkeypatch):
    """An EVM in this process, which charges for gas. It stands in for whatever URL is given."""
    provider = EthereumTesterProvider()
    monkeypatch.setattr("web3.HTTPProvider", lambda *_, **__: provider)
    return "http://127.0.0.1:1"


@pytest.fixture
def network(request, cli, tmp_path):
    """A new contract: in process, unless the test is parametrised with "anvil"."""
    return Network(cli, request.getfixturevalue(getattr(request, "param", "in_process")), tmp_path)


class Network:
    def __init__(self, cli, url, folder):
        self.cli, self.url, self.folder = cli, url, folder
        self.web3 = Node(url).web3
        self.owner = folder / "owner.key"
        self.fund(self.run("account", self.owner))
        self.address = self.run("deploy", "--rpc", url, "--key", self.owner)
        self.where = "--rpc", url, "--contract", self.address

    def run(self, *arguments):
        run = self.cli("ledger", *arguments)
        assert run.status == 0, run.err
        return run.out.strip()

    def fund(self, account):
        if self.web3.eth.gas_price:
            self.web3.eth.send_transaction({"from": self.web3.eth.accounts[0], "to": account, "value": 10**20})

    def gateway(self, name, *batches, admitted=True):
        """A ledger that has joined, and its account."""
        folder = append(self.folder / name, *batches)
        self.fund(account := self.run("join", folder, *self.where))
        if admitted:
            self.run("admit", account, *self.where, "--key", self.owner, "--name", name)
        return folder, account

    def seen_by(self, folder):
        """The entries that each other gateway has shared."""
        gateways = json.loads(self.run("peers", folder, "--json"))["gateways"]
        return {one["name"]: [incident["entry"] for incident in one["incidents"]] for one in gateways}
