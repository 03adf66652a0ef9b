from collections.abc import Iterable

def word_forms(word: str, kind: int, lemmas: list[dict[str, int]], exceptions: list[dict[str, str]]) -> list[str]: ...
def class_number(forms: list[str], numbers: dict[str, int], uninflected: set[int]) -> int | None: ...
def look_up(
    terms: Iterable[tuple[str, int | None]],
    lemmas: list[dict[str, int]],
    exceptions: list[dict[str, str]],
    class_numbers: list[dict[str, int]],
    uninflected: set[int],
) -> tuple[list[int], list[int]]: ...
