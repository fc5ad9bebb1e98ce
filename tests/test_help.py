"""What the command says of its own flags."""

import shlex

import pytest

from maze_test.cli import _COMMANDS, main
from maze_test.cli._parser import Parser


class Accepted(Exception):
    pass


@pytest.mark.parametrize("command", sorted(_COMMANDS.keys() - {"path"}))
def test_the_examples_parse(command, capsys, monkeypatch):
    assert main([command, "--help"]) == 0
    lines = capsys.readouterr().out.partition("examples:\n")[2].split("\n\n")[0].splitlines()
    parse = Parser.parse

    def parse_and_stop(parser, argv):
        parse(parser, argv)
        raise Accepted

    monkeypatch.setattr(Parser, "parse", parse_and_stop)
    assert lines
    for line in lines:
        with pytest.raises(Accepted):
            main(shlex.split(line.rpartition("maze-test ")[2]))


@pytest.mark.parametrize("rest", [["s3cret"], ["Bearer", "s3cret"], ["-s3cret"], ["--s3cret=="]])
def test_the_rest_of_an_unquoted_header_is_not_echoed(rest, capsys):
    assert main(["eval", "--header", "Authorization:", *rest]) == 1
    message = capsys.readouterr().err
    assert "--header" in message
    assert "s3cret" not in message


@pytest.mark.parametrize("command", ["eval", "horizon", "dataset", "audit"])
def test_an_option_of_the_classic_maze_says_to_name_it(command, capsys):
    assert main([command, "--scenario", "wander"]) == 1
    assert "add --task maze;" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["suite", "report", "verify"])
def test_a_command_with_no_task_refuses_a_tasks_flag(command, capsys):
    assert main([command, "--moves=9"]) == 1
    assert "unknown option '--moves'" in capsys.readouterr().err
