"""Every example in a command's help is one that the command accepts."""

import shlex

import pytest

from maze_test.cli import _COMMANDS, main
from maze_test.cli._parser import Parser


class Accepted(Exception):
    pass


@pytest.mark.parametrize("command", sorted(_COMMANDS.keys() - {"path"}))
def test_the_examples_parse(command, capsys, monkeypatch):
    assert main([command, "--help"]) == 0
    lines = capsys.readouterr().out.partition("examples:\n")[2].splitlines()
    parse = Parser.parse

    def parse_and_stop(parser, argv):
        parse(parser, argv)
        raise Accepted

    monkeypatch.setattr(Parser, "parse", parse_and_stop)
    assert lines
    for line in lines:
        with pytest.raises(Accepted):
            main(shlex.split(line.rpartition("maze-test ")[2]))
