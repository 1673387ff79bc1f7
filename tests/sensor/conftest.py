import pytest

import antlion
from antlion.packets.home import home_traffic
from antlion.sensor.simulation import HOME_START


@pytest.fixture(scope="session")
def quiet(tmp_path_factory):
    path = tmp_path_factory.mktemp("sensor") / "quiet.pcap"
    antlion.simulate(path, hours=36, devices=2)
    return path


@pytest.fixture(scope="session")
def sensor(quiet):
    antlion.learn(quiet).save(quiet.with_name("home.antlion"))
    return antlion.load(quiet.with_name("home.antlion"))


@pytest.fixture
def day(rng):
    """The cloud servers have other addresses than in learning."""
    return home_traffic(2, HOME_START, 6 * 3600, rng)


@pytest.fixture
def home(quiet, sensor):
    """The file that holds `sensor`."""
    return quiet.with_name("home.antlion")
