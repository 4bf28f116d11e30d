import pytest

from npcompat._cli import main
from npcompat._info import report


def test_info(capsys):
    assert main(["info"]) == 0
    assert capsys.readouterr().out == report() + "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required"),
        (["run"], "give a script"),
        (["trace", "-m"], "give a script"),
        (["run", "--package", "a/b", "main.py"], "not the name of a package"),
        (["run", "--float64=maybe", "main.py"], "invalid choice"),
        *((["compare", f"--rtol={x}", "main.py"], "positive number") for x in ("0", "nan", "x")),
        (["compare", "--check", "x[0]", "main.py"], "must be a name"),
    ],
)
def test_bad_usage(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert message in capsys.readouterr().err


def test_the_help_of_compare_names_what_cannot_be_undone(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["compare", "--help"])
    assert "a request to a server" in " ".join(capsys.readouterr().out.split())
