"""Selection of the objects in a JSON document that are the table's rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from tidytf._io.tables.header_detection import (
    ColumnRequest,
    NoMatchingColumnsError,
    normalize_name,
)
from tidytf._utils.validation import format_names, warn_user

type Record = dict[str, Any]
"""An object whose nested objects are flattened to dotted keys."""

_SAMPLE_SIZE = 200  # records that are compared with their nested arrays


@dataclass
class RecordArray:
    """The objects of all arrays at one key path. The top-level array has an empty `path`."""

    path: str
    records: list[Record]
    parent: RecordArray | None = None
    parent_indices: list[int] = field(default_factory=list)

    @cached_property
    def keys(self) -> list[str]:
        """The keys of all records, in order of first occurrence."""
        return list(dict.fromkeys(chain.from_iterable(self.records)))

    @property
    def name(self) -> str:
        """The last component of `path`."""
        return self.path.rpartition(".")[2]

    @cached_property
    def _keys_by_name(self) -> dict[str, list[str]]:
        keys = defaultdict(list)
        for key in self.keys:
            keys[normalize_name(key)].append(key)
        return keys

    def has_key(self, name: str) -> bool:
        """Return whether `name` equals a key, after normalization."""
        return normalize_name(name) in self._keys_by_name

    def strip_path(self, name: str) -> str | None:
        """Return the key in `name` if `name` is a suffix of `path`, a dot and a key."""
        parts, path = name.split("."), f".{normalize_name(self.path)}"
        for length in range(1, len(parts)):
            prefix, key = ".".join(parts[:length]), ".".join(parts[length:])
            if path.endswith(f".{normalize_name(prefix)}") and self.has_key(key):
                return key
        return None

    def has_field(self, name: str) -> bool:
        """Return whether `name` is a key, with or without the path."""
        return self.has_key(name) or self.strip_path(name) is not None

    def find_owner(self, name: str) -> RecordArray | None:
        """Return this array if it has the field `name`, else the ancestor that `name` specifies."""
        if self.has_field(name):
            return self
        ancestor = self.parent
        while ancestor and ancestor.strip_path(name) is None:
            ancestor = ancestor.parent
        return ancestor

    def get_values(self, name: str, request: ColumnRequest) -> list[Any]:
        """Return each record's value of the field `name`, or None where it has none."""
        if (owner := self.find_owner(name)) is None:
            return [None] * len(self.records)
        if self.parent and owner is not self:
            values = self.parent.get_values(name, request)
            return [values[index] for index in self.parent_indices]
        key = name if self.has_key(name) else self.strip_path(name) or name
        first, *alternatives = self._resolve_keys(key, request)
        values = [record.get(first) for record in self.records]
        for other in alternatives:
            values = [r.get(other, value) for r, value in zip(self.records, values, strict=True)]
        return values

    def _resolve_keys(self, name: str, request: ColumnRequest) -> list[str]:
        """Return the spellings of one field. Keys that occur in one record are different fields."""
        keys = self._keys_by_name[normalize_name(name)]
        if name in keys:
            return [name] + [
                key
                for key in keys
                if key != name
                and key.casefold() == name.casefold()
                and not any(key in record and name in record for record in self.records)
            ]
        if len(keys) > 1 and any(len(record.keys() & keys) > 1 for record in self.records):
            raise ValueError(
                f"{request.path}: {name!r} matches the fields {format_names(keys)}. "
                "Pass one exact name."
            )
        return keys

    def list_children(self) -> list[RecordArray]:
        """Return the arrays of objects in the records, concatenated by key."""
        children: dict[str, RecordArray] = {}
        for index, record in enumerate(self.records):
            for key, value in record.items():
                if items := _flatten_objects(value):
                    if key not in children:
                        path = f"{self.path}.{key}" if self.path else key
                        children[key] = RecordArray(path, [], self)
                    children[key].records += items
                    children[key].parent_indices += [index] * len(items)
        return [*children.values()]


def select_arrays(values: list[Any], request: ColumnRequest) -> list[RecordArray]:
    """Return the arrays whose records are the rows, given the file's top-level `values`."""
    is_array = len(values) == 1 and isinstance(values[0], list)
    objects = values[0] if is_array else values
    for number, item in enumerate(objects, start=1):
        if not isinstance(item, dict):
            raise ValueError(
                f'{request.path}: row {number} is not an object, as in {{"text": "..."}}.'
            )
    root = RecordArray("", _flatten_objects(objects))
    # The only object of a .json file is usually a wrapper, as in {"data": [...]}.
    is_wrapper = len(values) == 1 and not is_array and request.file.suffix == ".json"
    arrays = _find_best_arrays(root, request, is_wrapper=is_wrapper)
    if len(arrays) > 1:
        warn_user(
            f"{request.path}: the rows of {format_names([array.path for array in arrays])} are "
            f"concatenated. To select one array, {_describe_selection(arrays[0], request)}."
        )
    return [_expand_nested_records(array, request) for array in arrays]


def _find_best_arrays(
    root: RecordArray, request: ColumnRequest, *, is_wrapper: bool
) -> list[RecordArray]:
    """Return the shallowest array with the most requested columns, and its same-named siblings."""
    names = request.names
    root_count = sum(map(root.has_key, names))
    if not is_wrapper and root_count and all(root.has_key(n) or "." not in n for n in names):
        return [root]

    def count_matches(array: RecordArray) -> int:
        is_named = any(map(array.strip_path, names))
        if not (is_wrapper or is_named or (not root_count and array.has_field(names[0]))):
            return 0
        # Only a later name may refer to an ancestor, so that no text is repeated.
        return array.has_field(names[0]) + sum(bool(array.find_owner(name)) for name in names[1:])

    best_level, best_count = [root], root_count - is_wrapper
    level, visited = root.list_children(), []
    while level and best_count < len(names):
        visited += level
        if (count := max(map(count_matches, level))) > max(best_count, 0):
            best_level, best_count = level, count
        if best_count < len(names):
            level = [child for array in level for child in array.list_children()]
    if best_level[0] is root:
        if not root_count:
            _check_nested_keys([root, *visited], request)
        return [root] if root_count or not (is_wrapper and visited) else [_get_longest(visited)]
    candidates = [array for array in best_level if count_matches(array) == best_count]
    best = _get_longest(candidates)
    is_complete = best_count == len(names) or (request.allow_missing and best.has_field(names[0]))
    if is_complete and len({array.name for array in candidates}) > 1:
        raise ValueError(
            f"{request.path} has the columns in {format_names([a.path for a in candidates])}. "
            f"To select one array, {_describe_selection(best, request)}."
        )
    dotted_names = [name for name in names if not best.has_key(name) and best.find_owner(name)]
    return [
        array
        for array in best_level
        if array.name == best.name
        and count_matches(array)
        and all(map(array.find_owner, dotted_names))
    ]


def _get_longest(arrays: list[RecordArray]) -> RecordArray:
    return max(arrays, key=lambda array: len(array.records))


def _describe_selection(array: RecordArray, request: ColumnRequest) -> str:
    name = next(filter(array.has_field, request.names), request.names[0])
    return f"pass a dotted name such as '{array.path}.{array.strip_path(name) or name}'"


def _check_nested_keys(arrays: list[RecordArray], request: ColumnRequest) -> None:
    """Raise an error with the full key if the first name is only the last component of a key."""
    name = request.names[0]
    for key in (key for array in arrays for key in array.keys):
        if normalize_name(key).endswith(f".{normalize_name(name)}"):
            raise NoMatchingColumnsError(
                f"{request.path} has no column {name!r}. Did you mean {key!r}?"
            )


def _expand_nested_records(array: RecordArray, request: ColumnRequest) -> RecordArray:
    """Insert after each record its replies: the records of a nested array with the same name.

    Warn about other nested arrays whose records resemble those of `array`.
    """
    names = [array.strip_path(name) or name for name in request.names if array.has_field(name)]
    if not names:
        return array
    recursive_keys = [key for key in array.keys if key.rpartition(".")[2] == array.name]
    sample = RecordArray("", array.records[:_SAMPLE_SIZE])
    for child in sample.list_children():
        shared_count = len({*child.keys} & {*sample.keys})
        is_similar = 2 * shared_count > len({*child.keys, *sample.keys})
        if is_similar and child.path not in recursive_keys and all(map(child.has_key, names)):
            warn_user(
                f"{request.path}: the nested records in {child.path!r} have the columns too, and "
                f"are not read. To read them, pass '{child.path}.{names[0]}'."
            )
    if not (array.path and recursive_keys):
        return array
    nested = RecordArray("", [{k: r[k] for k in recursive_keys if k in r} for r in array.records])
    keys = []
    for child in nested.list_children():
        # Records that have the field which contains them prove that the type is recursive.
        if any(f"{child.path}.".startswith(f"{key}.") for key in child.keys):
            keys.append(child.path)
        elif child.has_key(names[0]):
            keys.append(child.path)
            warn_user(f"{request.path}: the nested records in {child.path!r} are rows too.")
    pairs = [
        (descendant, index)
        for record, index in zip(array.records, array.parent_indices, strict=True)
        for descendant in _iter_preorder(record, keys)
    ]
    return replace(array, records=[r for r, _ in pairs], parent_indices=[i for _, i in pairs])


def _iter_preorder(root: Record, keys: list[str]) -> Iterator[Record]:
    stack = [root]
    while stack:
        yield (record := stack.pop())
        stack += reversed([item for key in keys for item in _flatten_objects(record.get(key))])


def _flatten_objects(value: Any) -> list[Record]:
    """Return the non-empty objects in `value`, if it is an array."""
    if not isinstance(value, list):
        return []
    return [_flatten_object(item) for item in value if item and isinstance(item, dict)]


def _flatten_object(item: dict[str, Any]) -> Record:
    return _copy_fields(item, "", {}) if dict in map(type, item.values()) else item


def _copy_fields(item: dict[str, Any], prefix: str, record: Record) -> Record:
    """Add the fields of `item` to `record` recursively, under dotted keys, and return `record`."""
    for key, value in item.items():
        if isinstance(value, dict):
            _copy_fields(value, f"{prefix}{key}.", record)
        else:
            record[prefix + key] = value
    return record
