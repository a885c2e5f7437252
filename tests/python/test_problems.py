import subprocess

import pytest

from mcp_runtime.problems import summarise


@pytest.mark.parametrize("text", [False, True])
def test_a_failed_command_shows_what_it_printed(text):
    with pytest.raises(subprocess.CalledProcessError) as caught:
        subprocess.run(["sh", "-c", "echo no such branch >&2; exit 3"], capture_output=True, check=True, text=text)
    assert summarise(caught.value).endswith("exit status 3.\nno such branch")
