"""Finds words in WordNet and in class lists. It is compiled because every distinct word of a corpus comes through."""

from stk.lexicon.tags import BASE_FORM, OTHER, word_of
from stk.trees.dependencies import WORD_MARK

cdef int base_form = BASE_FORM
cdef int other = OTHER

# WordNet's rules of detachment, for each part of speech: an ending, and what it stands for.
cdef list ENDINGS = [
    [
        ("s", ""),
        ("ses", "s"),
        ("ves", "f"),
        ("xes", "x"),
        ("zes", "z"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("men", "man"),
        ("ies", "y"),
    ],
    [("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    [],
]


cpdef list word_forms(str word, int kind, list lemmas, list exceptions):
    """Return the lower-cased word, then what it could be an inflection of.

    `kind` is that of the word's tag. `lemmas` and `exceptions` have a dict for each part of speech.
    """
    cdef int part = kind % base_form
    cdef str lower = word.lower()
    cdef list forms = [lower]
    cdef str ending, base
    if part == other:
        return forms
    if kind >= base_form and lower in <dict>lemmas[part]:  # or a "boss" would be many a "bos"
        return forms
    if lower in <dict>exceptions[part]:
        return forms + exceptions[part][lower].split()
    for ending, base in ENDINGS[part]:
        if lower.endswith(ending):
            forms.append(lower[: len(lower) - len(ending)] + base)
    return forms


cpdef class_number(list forms, dict numbers, set uninflected):
    """Return the class of the first of a word's forms that has one, or None.

    The classes in `uninflected` match only the word as it is written.
    """
    for form in forms:
        number = numbers.get(form)
        if number is not None and (form is forms[0] or number not in uninflected):
            return number
    return None


def look_up(terms, list lemmas, list exceptions, list class_numbers, set uninflected):
    """Return two flat lists of pairs: a term's position and its class, and a term's position and one of its lemmas."""
    cdef list in_class = []
    cdef list in_wordnet = []
    cdef list forms
    cdef str label
    cdef str word_mark = WORD_MARK
    cdef int part
    for position, (label, kind) in enumerate(terms):
        if label.startswith(word_mark):
            label, kind = word_of(label, kind)
        if kind is None:
            continue
        forms = word_forms(label, kind, lemmas, exceptions)
        part = <int>kind % base_form
        number = class_number(forms, class_numbers[part], uninflected)
        if number is not None:
            in_class.append(position)
            in_class.append(number)
        for form in forms:
            number = (<dict>lemmas[part]).get(form)
            if number is not None:
                in_wordnet.append(position)
                in_wordnet.append(number)
    return in_class, in_wordnet
