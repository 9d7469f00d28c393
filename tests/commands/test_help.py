"""`--help`: every command shows an example that it accepts, and every option is explained."""

import re
import shlex

import click
import pytest

from kdump_etl.cli import kdump
from support import cli


def contexts(command=kdump, parent=None):
    context = click.Context(command, parent, command.name)
    yield context
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from contexts(command.get_command(context, name), context)


CONTEXTS = {context.command_path: context for context in contexts()}


@pytest.mark.parametrize("path", CONTEXTS)
def test_help_has_examples_and_explains_every_option(path):
    text = CONTEXTS[path].get_help()
    examples = re.findall(r"(?m)^    (?:\w+ \| )?(kdump [^&\n]*)", text)
    assert any(example.startswith(path) for example in examples)
    for example in examples:
        named = CONTEXTS[max((other for other in CONTEXTS if example.startswith(other)), key=len)]
        flags = {flag for option in named.command.get_params(named) for flag in option.opts}
        assert {word for word in shlex.split(example, comments=True) if re.match(r"--?\w", word)} <= flags, example
    options = [one for one in CONTEXTS[path].command.params if isinstance(one, click.Option)]
    assert [one.name for one in options if not one.help or f"{one.opts[-1]} " not in text] == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["chek"], "there is no command 'chek'; the commands are nightly, ingest,"),
        (["export", "numpy"], "the commands are npy,"),
        (["diff", "a"], "`kdump diff --help` shows examples"),
        (["check", "--quick"], "`kdump check --help` shows examples"),
    ],
)
def test_a_wrong_command_line_says_where_to_look(arguments, said):
    result = cli.kdump(*arguments)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert said in result.err


def test_ctrl_c_that_a_library_wraps_in_its_own_error_is_still_told_as_ctrl_c(monkeypatch):
    def wrapping(**_):
        raise ValueError("Error calling function `dump`: KeyboardInterrupt: ")

    monkeypatch.setattr(kdump, "main", wrapping)
    result = cli.kdump("runs")
    assert (result.status, result.err) == (130, "kdump: interrupted\n")
