"""Alters a project, and packs it again with correct checksums."""

import copy
import io
import json
import zipfile

import numpy as np

from rfstudio.errors import InputError
from rfstudio.project.file import open_project
from tests.project.studies import use

_OTHER_VALUES = (None, True, False, 0, 1, -1, 2, 0.5, 2**31, 2**70, 1e300, "", "nan", "inf", "x", [], {}, [0])


class Project:
    def __init__(self, path):
        with zipfile.ZipFile(path) as archive:
            self.entries = {name: archive.read(name) for name in archive.namelist()}
        self.document = json.loads(self.entries.pop("project.json"))
        # By kind of place, so that long lists of texts do not take all the turns.
        kinds = {}
        for place in _places(self.document):
            kinds.setdefault(tuple(key for key in place if isinstance(key, str)), []).append(place)
        self.places = list(kinds.values())
        self.arrays = [
            found for places in self.places if (found := [each for each in places if self._is_array(each)])
        ]

    def _is_array(self, place):
        return str(_at(self.document, place)).startswith("arrays/")

    def write(self, path, document=None, entries=None):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("project.json", json.dumps(self.document if document is None else document))
            for name, content in (self.entries | (entries or {})).items():
                archive.writestr(name, content)
        return path

    def write_with_array(self, path, place, change):
        name, content = _at(self.document, place), io.BytesIO()
        np.save(content, change(np.load(io.BytesIO(self.entries[name]))))
        return self.write(path, entries={name: content.getvalue()})

    def write_mutant(self, path, random):
        """Returns what was altered."""
        if random.random() < 0.4:
            place, way = random.choice(random.choice(self.arrays)), random.randrange(14)
            self.write_with_array(path, place, lambda array: _altered(array, way, random))
            return f"{place} in way {way}"
        place, document = random.choice(alike := random.choice(self.places)), copy.deepcopy(self.document)
        parent, old, way = _at(document, place[:-1]), _at(document, place), random.random()
        if way < 0.1:
            del parent[place[-1]]
            new = "nothing"
        elif way < 0.25:
            parent[place[-1]] = new = _at(self.document, random.choice(alike))
        elif way < 0.7:
            parent[place[-1]] = new = _near(old, random)
        else:
            parent[place[-1]] = new = random.choice(_OTHER_VALUES)
        self.write(path, document)
        return f"{place} to {new!r:.60}"


def refusal_of(path):
    """The sentence that refuses it; or None, once the project has been put to every use."""
    try:
        study = open_project(path)
    except InputError as error:
        assert str(error).startswith(f"“{path.name}” cannot be opened") and str(error).endswith(".")
        return str(error)
    try:
        use(study)
    except InputError:  # such as settings that allow no forest, which is said as for any table
        return None
    return None


def _places(value, above=()):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield (*above, key)
        if isinstance(inner, dict | list):
            yield from _places(inner, (*above, key))


def _at(document, place):
    for key in place:
        document = document[key]
    return document


def _near(value, random):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return random.choice((value + 1, value - 1, 0, value * 100, 2**31 - 1))
    if isinstance(value, float):
        return random.choice((-value, 0.0, value * 1e9, 1e-320, 1e249, "nan", "inf", "-inf"))
    if isinstance(value, list):
        return random.choice((value[1:], value[:-1], value[::-1], value + value[:1], []))
    return random.choice(("", "sex", "year", "species", "same", "arrays/3.npy", 3, 0.3, None))


def _altered(array, way, random):
    if way < 4 or not array.size:
        return (
            array[:-1],
            np.concatenate([array, array[:1]]),
            array[..., None],
            np.zeros(
                array.shape, random.choice(("?", "i1", "u8", "f2", "f4", ">f8", "M8[D]", "m8[s]", "U1"))
            ),
        )[way % 4]
    if way == 4:
        return array[::-1].copy()
    flat = array.reshape(-1).view(np.int64) if array.dtype.kind in "Mm" else array.reshape(-1)
    if flat.dtype.kind == "f":
        values = (np.nan, np.inf, -np.inf, 0, -1, 0.5, 1, 3, 1e30, 1e249, 1e-320, 1.7e308)
    elif flat.dtype.kind == "b":
        values = (False, True)
    else:
        limits = np.iinfo(flat.dtype)
        values = (0, 1, 2, limits.min, limits.max, max(-1, limits.min), min(int(flat.max()) + 1, limits.max))
    with np.errstate(over="ignore"):
        flat[slice(None) if way < 8 else random.randrange(len(flat))] = random.choice(values)
    return array
