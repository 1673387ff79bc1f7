"""What is compared: a method, or SEARCH+CLASSIFIER. Either half of a pair may be a user's, by import path."""

import pkgutil
import site
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from sklearn.base import BaseEstimator, is_classifier

import antlion
from antlion.errors import InputError, choose, listed
from antlion.experiments.pairs import ALL, FILTER, RANDOM, fit_pair
from antlion.methods import METHODS
from antlion.methods.method import Method, find_method
from antlion.models.boosting import BoostedClassifier
from antlion.selection.estimator_loss import ESTIMATORS
from antlion.swarm import OPTIMIZERS, SUBSET_SEARCHES

_SEARCHES = [*OPTIMIZERS, *SUBSET_SEARCHES, ALL, FILTER]


@dataclass(frozen=True)
class Contender:
    name: str
    method: Method
    options: dict[str, Any] = field(default_factory=dict)
    binary: bool = False
    """Whether it only learns attack against normal, whatever the others do."""
    users_code: str = ""
    """A digest of the user's modules, so that a change to them is run again."""
    local_modules: Sequence[str] = ()


def with_baselines(names: Sequence[str], classifier: str | None) -> list[Contender]:
    """Each classifier in use also runs on all features, after random search and after the filter."""
    if not names:
        raise InputError(f"Name at least one of the methods {listed(METHODS)}, or a pair such as ssa+knn.")
    full = [name if name in METHODS or "+" in name else f"{name}+{classifier or 'knn'}" for name in names]
    classifiers = [(classifier or "xgboost") if name in METHODS else name.partition("+")[2] for name in full]
    full += [f"{search}+{one}" for one in classifiers for search in (ALL, RANDOM, FILTER)]
    return [
        Contender(name, find_method(name), _own_options(name, classifier)) if name in METHODS else _pair(name)
        for name in dict.fromkeys(full)
    ]


def _own_options(name: str, classifier: str | None) -> dict[str, Any]:
    if not classifier or "classifier" not in find_method(name).options:
        return {}
    if classifier not in ("knn", "xgboost"):
        raise InputError(f"The method {name} takes knn or xgboost. For its search alone, write {name}+{classifier}.")
    return {"classifier": classifier}


def _pair(name: str) -> Contender:
    search, _, classifier = name.partition("+")
    own = {path: _imported(path) for path in (search, classifier) if "." in path or ":" in path}
    if search not in own and search not in _SEARCHES:
        raise InputError(
            f"There is no method or search {search!r}. Choose from {listed([*METHODS, *_SEARCHES], 50)}, or give "
            "an import path such as my_module:my_optimizer."
        )
    if search in own and not callable(own[search]):
        raise InputError(f"{search} is not an optimiser: a function of a `Search` that yields each `Ask`.")
    if classifier in own:
        stand_in = model = _as_classifier(own[classifier], classifier)
    else:
        stand_in = model = choose("classifier", classifier, ESTIMATORS)()
        model = BoostedClassifier() if classifier == "xgboost" else model
    fit = partial(fit_pair, search=own.get(search, search), classifier=model, stand_in=stand_in)
    named = [sys.modules.get(path.partition(":")[0]) or sys.modules.get(path.rpartition(".")[0]) for path in own]
    local = _local_modules([file for module in named if (file := _file_of(module))])
    files = sorted({*filter(None, map(_file_of, named)), *local.values()})
    digest = sha256(b"".join(file.read_bytes() for file in files)).hexdigest() if own else ""
    return Contender(name, Method(fit, None), users_code=digest, local_modules=list(local))


def _imported(path: str) -> Any:
    if "" not in sys.path:
        sys.path.append("")  # A command, unlike a script, does not look in the current folder.
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:  # Importing runs the user's code.
        raise InputError(f"{path} cannot be imported ({type(error).__name__}: {error}). Write MODULE:NAME.") from error


def _as_classifier(found: Any, path: str) -> Any:
    try:
        made = found if isinstance(found, BaseEstimator) else found()
    except TypeError:
        made = None
    if not isinstance(made, BaseEstimator) or not is_classifier(made):
        raise InputError(f"{path} must be a scikit-learn classifier, or make one when it is called with no arguments.")
    return made


def _file_of(module: Any) -> Path | None:
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return Path(file).absolute() if file and Path(file).is_file() else None


def _local_modules(files: list[Path]) -> dict[str, Path]:
    """The loaded modules that lie beside or below these files, and are not installed ones."""
    libraries = sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()
    installed = [*map(Path, libraries), Path(antlion.__file__).parent]

    def is_local(file: Path) -> bool:
        return any(file.is_relative_to(own.parent) for own in files) and not any(map(file.is_relative_to, installed))

    loaded = {name: _file_of(module) for name, module in list(sys.modules.items()) if files and name != "__main__"}
    return {name: file for name, file in loaded.items() if file and is_local(file)}
