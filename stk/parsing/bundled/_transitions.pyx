"""stanza's in-order transition parser (Liu and Zhang 2017), which takes a step in all of a batch's sentences at once.

A sentence's stack holds words, finished phrases and open labels. A phrase is opened after its first child:

    Who         wrote       Hamlet
    SHIFT WHNP CLOSE SBARQ SHIFT VP SHIFT NP CLOSE CLOSE CLOSE ROOT

One LSTM reads the stack and another the past transitions. Their outputs and the next word's vector give each
transition a score, and the best one that is legal is taken. The rules of legality are stanza's.
"""

from libc.string cimport memcpy
from libcpp.vector cimport vector

from stk.parsing.bundled._layers cimport Linear, Row, Step, lstm_step


cdef enum:
    WIDTH = 128  # of a constituent's vector, and the most units that any layer here may have
    SHIFT = 0
    CLOSE = 1  # each later transition opens a label
    NONE = -1
    UNARY_LIMIT = 4
    SPARE_OPENS = 10  # beyond one for each word
    STEPS_A_WORD = 20  # a sentence that takes more is given up
    USUAL_DEPTH = 12


cdef struct LSTMState:
    float hidden[2][WIDTH]  # for each of two layers
    float cell[2][WIDTH]
    float recurrent_gates[2][4 * WIDTH]
    bint has_recurrent_gates  # they are computed at the first push onto this state, and serve the later ones too


cdef struct Push:
    const float* input_gates  # of the first layer
    LSTMState* below
    LSTMState* above


cdef struct Entry:
    LSTMState state
    float vector[WIDTH]
    int open_label  # the transition that made it, or NONE for a word or a phrase
    int unary_depth  # how many nodes in a row have one child, from this one down


cdef cppclass Sentence:
    Py_ssize_t first_word  # a row of the words' arrays
    int length
    int n_shifted
    int n_open
    int n_steps
    int last_transition
    bint is_finished
    vector[Entry] stack  # above an entry for the empty stack
    LSTMState history[2]  # after even and odd numbers of steps
    vector[int] nodes  # in post-order: SHIFT for a word with its tag, or the transition that opened a phrase
    vector[int] arities
    # Room for one step's layers.
    float features[2 * WIDTH]
    float hidden[WIDTH]
    float scores[WIDTH]
    float pooled[WIDTH]
    float phrase_gates[4 * WIDTH]


cdef inline void rectify(const float* values, float* result, int size) noexcept nogil:
    cdef int unit
    for unit in range(size):
        result[unit] = max(values[unit], <float>0)


cdef class StackLSTM:
    """A two-layer LSTM of which any state can be continued, any number of times."""

    cdef Linear first_recurrent, second_input, second_recurrent
    cdef LSTMState start
    cdef int size

    def __init__(
        self, Linear first_recurrent, Linear second_input, Linear second_recurrent, const float[::1] start_gates
    ):
        self.first_recurrent = first_recurrent
        self.second_input = second_input
        self.second_recurrent = second_recurrent
        self.size = first_recurrent.weights.n_inputs
        if self.size > WIDTH:
            raise ValueError(f"a stack's LSTM may have at most {WIDTH} units")
        cdef vector[LSTMState] zeros = vector[LSTMState](1)
        cdef vector[Push] pushes
        pushes.push_back(Push(&start_gates[0], &zeros[0], &self.start))
        self.push(pushes)

    cdef int push(self, vector[Push]& pushes) except -1 nogil:
        """Compute each state `above` from its input and the state `below`, and empty the list."""
        cdef vector[Row] first_rows, second_rows
        cdef Push push
        for push in pushes:
            if not push.below.has_recurrent_gates:
                first_rows.push_back(self.first_recurrent.row(push.below.hidden[0], push.below.recurrent_gates[0]))
                second_rows.push_back(self.second_recurrent.row(push.below.hidden[1], push.below.recurrent_gates[1]))
                push.below.has_recurrent_gates = True
        self.first_recurrent.apply(first_rows)
        self.second_recurrent.apply(second_rows)

        # The second layer's input gates borrow the room of the new state's recurrent ones, which come later.
        for push in pushes:
            self.step(push, 0, push.input_gates)
            second_rows.push_back(self.second_input.row(push.above.hidden[0], push.above.recurrent_gates[1]))
        self.second_input.apply(second_rows)
        for push in pushes:
            self.step(push, 1, push.above.recurrent_gates[1])
            push.above.has_recurrent_gates = False
        pushes.clear()
        return 0

    cdef void step(self, Push push, int layer, const float* input_gates) noexcept nogil:
        cdef Step step
        step.input_gates = input_gates
        step.recurrent_gates = push.below.recurrent_gates[layer]
        step.last_cell = push.below.cell[layer]
        step.cell = push.above.cell[layer]
        step.hidden = push.above.hidden[layer]
        lstm_step(step, self.size)


cdef class Words:
    """What each word of a batch gives the parser. A sentence's words are followed by a row for its end."""

    cdef const float[:, ::1] vectors
    cdef const float[:, ::1] stack_gates  # for pushing it
    cdef const float[:, ::1] hidden_terms  # for scoring the transitions while it is next

    def __init__(self, vectors, stack_gates, hidden_terms):
        self.vectors = vectors
        self.stack_gates = stack_gates
        self.hidden_terms = hidden_terms


cdef class TransitionParser:
    """The layers that choose and apply transitions. `constituency.py` builds them from the weights."""

    cdef StackLSTM stack_lstm, history_lstm
    cdef Linear stack_input, compose, hidden_layer, output_layer
    cdef const float[:, ::1] label_gates  # for pushing each open label on the stack
    cdef const float[:, ::1] transition_gates  # for pushing each transition on the history
    cdef int root  # the transition that opens ROOT

    def __init__(
        self, *, stack_lstm, history_lstm, stack_input, compose, hidden_layer, output_layer, label_gates,
        transition_gates, root,
    ):
        self.stack_lstm = stack_lstm
        self.history_lstm = history_lstm
        self.stack_input = stack_input
        self.compose = compose
        self.hidden_layer = hidden_layer
        self.output_layer = output_layer
        self.label_gates = label_gates
        self.transition_gates = transition_gates
        self.root = root
        widths = {self.stack_lstm.size, compose.n_outputs, hidden_layer.n_outputs}
        if widths != {WIDTH} or output_layer.n_outputs > WIDTH:
            raise ValueError(f"the parser's layers must have {WIDTH} units")

    def parse(self, Words words, list first_words, list lengths):
        """For each sentence, the nodes and arities of its tree below ROOT, or None if no legal steps lead to a tree."""
        cdef vector[Sentence] sentences = vector[Sentence](len(lengths))
        cdef vector[Sentence*] active
        cdef size_t i
        for i in range(sentences.size()):
            self.begin(&sentences[i], first_words[i], lengths[i])
            active.push_back(&sentences[i])
        with nogil:
            while not active.empty():
                self.score(active, words)
                self.choose(active)
                self.advance(active, words)
        results = []
        for i in range(sentences.size()):
            results.append((sentences[i].nodes, sentences[i].arities) if sentences[i].is_finished else None)
        return results

    cdef begin(self, Sentence* sentence, Py_ssize_t first_word, int length):
        sentence.first_word = first_word
        sentence.length = length
        sentence.n_shifted = 0
        sentence.n_open = 0
        sentence.n_steps = 0
        sentence.last_transition = NONE
        sentence.is_finished = False
        sentence.stack.reserve(USUAL_DEPTH)
        add_entry(sentence, NONE, 0).state = self.stack_lstm.start
        sentence.history[0] = self.history_lstm.start

    cdef int score(self, vector[Sentence*]& active, Words words) except -1 nogil:
        cdef int history_size = self.history_lstm.size
        cdef vector[Row] rows
        cdef Sentence* sentence
        cdef const float* word_term
        for sentence in active:
            rectify(sentence.history[sentence.n_steps % 2].hidden[1], sentence.features, history_size)
            rectify(sentence.stack.back().state.hidden[1], &sentence.features[history_size], WIDTH)
            word_term = &words.hidden_terms[sentence.first_word + sentence.n_shifted, 0]
            rows.push_back(Row(&sentence.features[0], word_term, &sentence.hidden[0]))
        self.hidden_layer.apply(rows)
        for sentence in active:
            rectify(sentence.hidden, sentence.hidden, WIDTH)
            rows.push_back(self.output_layer.row(sentence.hidden, sentence.scores))
        self.output_layer.apply(rows)
        return 0

    cdef int choose(self, vector[Sentence*]& active) except -1 nogil:
        """Set each sentence's `last_transition` to its best legal one, and drop those that have finished or failed."""
        cdef vector[Sentence*] unfinished
        cdef Sentence* sentence
        cdef int best, transition
        for sentence in active:
            best = NONE
            for transition in range(self.output_layer.n_outputs):
                if best == NONE or sentence.scores[transition] > sentence.scores[best]:
                    if self.is_legal(sentence, transition):
                        best = transition
            sentence.last_transition = best
            sentence.is_finished = best == self.root  # which can only be closed at once
            if best != NONE and not sentence.is_finished and sentence.n_steps < STEPS_A_WORD * (sentence.length + 2):
                unfinished.push_back(sentence)
        active.swap(unfinished)
        return 0

    cdef bint is_legal(self, Sentence* sentence, int transition) noexcept nogil:
        cdef size_t depth = sentence.stack.size() - 1
        cdef bint has_words = sentence.n_shifted < sentence.length
        cdef bint has_just_opened = sentence.last_transition > CLOSE
        if transition == SHIFT:
            return has_words and (sentence.n_open > 0 or depth == 0)
        if transition == CLOSE:
            if sentence.n_open == 1 and has_just_opened and has_words:
                return sentence.stack[depth - 1].unary_depth <= UNARY_LIMIT
            return sentence.n_open > 0
        if depth == 0 or has_just_opened or sentence.n_open > sentence.length + SPARE_OPENS:
            return False
        if transition == self.root:
            return sentence.n_open == 0 and not has_words
        if sentence.n_open == 0 and has_words:
            return True
        return sentence.stack[depth].unary_depth <= UNARY_LIMIT

    cdef int advance(self, vector[Sentence*]& active, Words words) except -1 nogil:
        """Apply each sentence's `last_transition`."""
        cdef vector[Push] stack_pushes, history_pushes
        cdef vector[Sentence*] closing
        cdef Sentence* sentence
        cdef Push push
        cdef Py_ssize_t word
        cdef int transition
        for sentence in active:
            transition = sentence.last_transition
            if transition == SHIFT:
                word = sentence.first_word + sentence.n_shifted
                shift(sentence, &words.vectors[word, 0])
                push.input_gates = &words.stack_gates[word, 0]
            elif transition == CLOSE:
                close_phrase(sentence)
                closing.push_back(sentence)
                push.input_gates = sentence.phrase_gates
            else:
                add_entry(sentence, transition, 0)
                sentence.n_open += 1
                push.input_gates = &self.label_gates[transition - CLOSE - 1, 0]
            push.below = &sentence.stack[sentence.stack.size() - 2].state
            push.above = &sentence.stack.back().state
            stack_pushes.push_back(push)

            push.input_gates = &self.transition_gates[transition, 0]
            push.below = &sentence.history[sentence.n_steps % 2]
            sentence.n_steps += 1
            push.above = &sentence.history[sentence.n_steps % 2]
            history_pushes.push_back(push)
        self.compose_phrases(closing)
        self.stack_lstm.push(stack_pushes)
        self.history_lstm.push(history_pushes)
        return 0

    cdef int compose_phrases(self, vector[Sentence*]& closing) except -1 nogil:
        """Compute the vector and the gates of the phrase that each of these sentences has just closed."""
        cdef vector[Row] rows
        cdef Sentence* sentence
        cdef float* phrase
        for sentence in closing:
            rows.push_back(self.compose.row(sentence.pooled, sentence.stack.back().vector))
        self.compose.apply(rows)
        for sentence in closing:
            phrase = sentence.stack.back().vector
            rectify(phrase, phrase, WIDTH)
            rows.push_back(self.stack_input.row(phrase, sentence.phrase_gates))
        self.stack_input.apply(rows)
        return 0


cdef Entry* add_entry(Sentence* sentence, int open_label, int unary_depth) except NULL nogil:
    sentence.stack.resize(sentence.stack.size() + 1)
    cdef Entry* entry = &sentence.stack.back()
    entry.open_label = open_label
    entry.unary_depth = unary_depth
    return entry


cdef int shift(Sentence* sentence, const float* word) except -1 nogil:
    memcpy(add_entry(sentence, NONE, 1).vector, word, WIDTH * sizeof(float))
    sentence.n_shifted += 1
    sentence.nodes.push_back(SHIFT)
    sentence.arities.push_back(1)
    return 0


cdef int close_phrase(Sentence* sentence) except -1 nogil:
    """Replace the last open label and its children by one entry, and pool the children's vectors."""
    cdef size_t opened = sentence.stack.size() - 1
    while sentence.stack[opened].open_label == NONE:
        opened -= 1
    cdef int arity = sentence.stack.size() - opened
    cdef Entry* first = &sentence.stack[opened - 1]  # whose place the phrase takes
    cdef size_t child
    cdef int unit
    memcpy(sentence.pooled, first.vector, WIDTH * sizeof(float))
    for child in range(opened + 1, sentence.stack.size()):
        for unit in range(WIDTH):
            sentence.pooled[unit] = max(sentence.pooled[unit], sentence.stack[child].vector[unit])
    first.unary_depth = first.unary_depth + 1 if arity == 1 else 0
    sentence.nodes.push_back(sentence.stack[opened].open_label)
    sentence.arities.push_back(arity)
    sentence.stack.resize(opened)
    sentence.n_open -= 1
    return 0
