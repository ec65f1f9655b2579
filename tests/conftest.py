import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")

# No test may reach the database of whoever runs it.
for name in [name for name in os.environ if name.startswith("NEO4J_")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FOFGRAPH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
