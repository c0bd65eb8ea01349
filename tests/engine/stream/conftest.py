import pytest

from tests.engine.stream.stage import Prop


@pytest.fixture(scope="session")
def astronaut(samples):
    """145 by 200 pixels, without the helmet beside her."""
    return Prop(Prop.of(samples.person, 200).pixels[:, :145].copy())
