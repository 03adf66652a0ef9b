"""The labels of the English Penn Treebank, with the few that later corpora in its style have added."""

_TAGS = """
    # $ '' `` ( ) , . : -LRB- -RRB- ADD AFX CC CD DT EX FW GW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS NNS NP PDT POS
    PRP PRP$ PRT RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX
"""
_PHRASES = """
    ADJP ADVP CONJP EDITED FRAG INTJ LST NAC NML NP NPP NX PP PRN PRT QP ROOT RRC S SBAR SBARQ SINV SQ UCP VP WHADJP
    WHADVP WHNP WHPP X
"""

TAGS = frozenset(_TAGS.split())
PHRASES = frozenset(_PHRASES.split())
NOUN_PHRASES = frozenset({"NP", "WHNP", "NX", "NML"})
QUESTION_TAGS = frozenset({"WDT", "WP", "WP$", "WRB"})
