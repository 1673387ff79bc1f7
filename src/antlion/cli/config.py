"""`--config FILE`: the options of `learn` and `watch` from one TOML file. The command line wins."""

from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from typer import Context, Option

from antlion.errors import InputError, listed
from antlion.files import read_toml

_COMMANDS = "learn", "watch"


def _read(context: Context, path: Path | None) -> Path | None:
    if path is None:
        return None
    group: Any = context.find_root().command
    known = {
        max(option.opts, key=len).removeprefix("--"): (
            option.name,
            _types(get_type_hints(command.callback)[option.name]),
        )
        for command in map(group.commands.get, _COMMANDS)
        for option in command.params
        if option.name != "config"
    }
    given = {key.replace("_", "-"): value for key, value in read_toml(path).items()}
    if unknown := [key for key in given if key not in known]:
        raise InputError(f"{path} has the unknown key {listed(unknown)}. The keys are {listed(sorted(known), 50)}.")
    context.default_map = {known[key][0]: _value(key, value, known[key][1], path) for key, value in given.items()}
    return path


def configured_model(config: Path | None) -> Path | None:
    model = read_toml(config).get("model") if config else None
    return Path(_value("model", model, {Path}, config)) if config and model else None


def _types(hint: Any) -> set[Any]:
    """All that an annotation mentions: list[Path] gives list and Path."""
    return {get_origin(hint) or hint}.union(*map(_types, get_args(hint)))


def _value(key: str, value: Any, types: set[Any], path: Path) -> Any:
    """As it would be written on the command line, where typer checks it."""
    if key == "name" and isinstance(value, dict):
        value = [f"{device}={name}" for device, name in value.items()]
    values = value if isinstance(value, list) and list in types else [value]
    if not all(type(one) in ((bool,) if bool in types else (str, int, float)) for one in values):
        wanted = "true or false" if bool in types else "a list of strings" if list in types else "one string or number"
        raise InputError(f"{path}: {key} must be {wanted}.")
    # Paths start at the file's own folder, since a service starts in another.
    texts = [str(path.parent / Path(str(one)).expanduser() if Path in types and one != "-" else one) for one in values]
    return value if bool in types else texts if list in types else texts[0]


Config = Annotated[
    Path | None, Option(metavar="FILE", is_eager=True, callback=_read, help="Read options from this TOML file.")
]
