import json
from types import SimpleNamespace

import pytest

from rfstudio.__main__ import main


@pytest.fixture
def run(capsys):
    def run_command(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as exit_:
            code = exit_.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, json=lambda: json.loads(out))

    return run_command
