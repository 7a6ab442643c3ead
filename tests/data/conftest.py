import pytest

from rfstudio.data.options import ImportOptions
from rfstudio.data.reading import open_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and open it."""

    def save_and_open(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(tmp_path / name, ImportOptions(**options))

    return save_and_open
