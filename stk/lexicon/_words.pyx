"""Finds words in WordNet and in class lists. In Python this took a tenth of a whole Gram matrix's time."""

from stk.lexicon.tags import BASE_FORM, OTHER, word_of
from stk.trees.dependencies import WORD_MARK

cdef int base_form = BASE_FORM, other = OTHER

# WordNet's rules of detachment, for each part of speech: an ending, and what it stands for.
cdef list ENDINGS = [
    [tuple(rule.split(":")) for rule in rules.split()]
    for rules in (
        "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
        "s: ies:y es:e es: ed:e ed: ing:e ing:",
        "er: est: er:e est:e",
        "",
    )
]


cpdef list word_forms(str word, int kind, list lemmas, list exceptions):
    """The lower-cased word, then what it could be an inflection of. Both tables have a dict a part of speech."""
    cdef int part = kind % base_form
    cdef str ending, base
    cdef list forms = [word.lower()]
    word = forms[0]
    if part == other or (kind >= base_form and word in <dict>lemmas[part]):  # or a "boss" would be many a "bos"
        return forms
    if word in <dict>exceptions[part]:
        return forms + exceptions[part][word].split()
    for ending, base in ENDINGS[part]:
        if word.endswith(ending):
            forms.append(word[: len(word) - len(ending)] + base)
    return forms


cpdef class_number(list forms, dict numbers, set uninflected):
    """The class of the first of a word's forms that has one."""
    for form in forms:
        number = numbers.get(form)
        if number is not None and (form is forms[0] or number not in uninflected):
            return number
    return None


def look_up(terms, list lemmas, list exceptions, list class_numbers, set uninflected):
    """Two flat lists of pairs: a term's position and its class, and a term's position and one of its lemmas."""
    cdef list in_class = [], in_wordnet = [], forms
    cdef str label, mark = WORD_MARK
    cdef int part
    for position, (label, kind) in enumerate(terms):
        if label.startswith(mark):
            label, kind = word_of(label, kind)
        if kind is None:
            continue
        forms, part = word_forms(label, kind, lemmas, exceptions), <int>kind % base_form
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
