"""The layers of the bundled parser's networks. No row's result depends on the other rows, even in its last bit."""

import numpy as np

from libc.math cimport sqrtf
from libcpp.vector cimport vector


cdef extern from "_arithmetic.h" namespace "stk_parsing" nogil:
    const int PANEL
    const int OUTPUT_MULTIPLE

    ctypedef struct Loops:
        void (*multiply)(const Weights& weights, const Row* rows, int n_rows) noexcept nogil
        void (*step)(const Step& step, int size) noexcept nogil

    const Loops* loops_for(int lanes)


cdef enum:
    CACHE_LINE = 64  # bytes
    MAXOUT_ROWS = 96  # at a time, so that their pieces stay in the cache

VECTOR_WIDTHS = [lanes for lanes in (4, 8, 16) if loops_for(lanes) != NULL]
cdef const Loops* loops = loops_for(VECTOR_WIDTHS[len(VECTOR_WIDTHS) - 1])


def use_vector_width(int lanes):
    """Compute with vectors of this many floats, one of `VECTOR_WIDTHS`. The widest is used until this is called."""
    global loops
    if lanes not in VECTOR_WIDTHS:
        raise ValueError(f"this CPU has no vectors of {lanes} floats")
    loops = loops_for(lanes)


cdef void lstm_step(Step step, int size) noexcept nogil:
    loops.step(step, size)


def _aligned_copy(values):
    """The values in one row of floats that starts on a cache line."""
    memory = np.empty(values.size + CACHE_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    aligned = memory[start : start + values.size]
    aligned.reshape(values.shape)[...] = values
    return aligned


cdef class Linear:
    """An affine layer, from a weight matrix with one row for each output.

    Outputs of zero are added to fill the last panel, so compiled callers leave room for `weights.n_outputs`.
    """

    def __init__(self, weight, bias=None):
        self.n_outputs, n_inputs = weight.shape
        width = self.n_outputs + (OUTPUT_MULTIPLE - self.n_outputs % OUTPUT_MULTIPLE) % OUTPUT_MULTIPLE
        padded_weight = np.zeros((width, n_inputs), np.float32)
        padded_weight[: self.n_outputs] = weight
        padded_bias = np.zeros(width, np.float32)
        if bias is not None:
            padded_bias[: self.n_outputs] = bias
        self.panels = _aligned_copy(padded_weight.reshape(-1, PANEL, n_inputs).transpose(0, 2, 1))
        self.bias = padded_bias
        self.weights = Weights(&self.panels[0], n_inputs, width)

    cdef Row row(self, const float* input, float* output) noexcept nogil:
        """A row for `apply` that gets the layer's bias."""
        return Row(input, &self.bias[0], output)

    cdef void apply(self, vector[Row]& rows) noexcept nogil:
        """Compute the rows, and empty the list."""
        loops.multiply(self.weights, rows.data(), rows.size())
        rows.clear()

    def __call__(self, const float[:, :] inputs):
        """The outputs for each row of inputs."""
        _check_rows(inputs, self.weights.n_inputs)
        result = np.empty((inputs.shape[0], self.weights.n_outputs), np.float32)
        cdef float[:, ::1] outputs = result
        cdef vector[Row] rows
        cdef Py_ssize_t i
        with nogil:
            for i in range(inputs.shape[0]):
                rows.push_back(self.row(&inputs[i, 0], &outputs[i, 0]))
            self.apply(rows)
        return result[:, : self.n_outputs]


cdef _check_rows(const float[:, :] inputs, int width):
    if inputs.shape[1] != width or (inputs.shape[0] and inputs.strides[1] != sizeof(float)):
        raise ValueError(f"expected rows of {width} adjacent floats")


cdef class Maxout:
    """The largest of several affine pieces for each output, then layer normalisation. The shapes are thinc's."""

    cdef Linear pieces
    cdef const float[::1] gain
    cdef const float[::1] shift
    cdef int width

    def __init__(self, weight, bias, gain, shift):
        self.width = len(weight)
        self.pieces = Linear(np.concatenate(weight.transpose(1, 0, 2)), bias.T.ravel())
        self.gain = gain
        self.shift = shift

    def __call__(self, const float[:, :] inputs):
        """The outputs for each row of inputs. The rows may overlap, as windows over a text do."""
        _check_rows(inputs, self.pieces.weights.n_inputs)
        cdef Py_ssize_t n_rows = inputs.shape[0]
        result = np.empty((n_rows, self.width), np.float32)
        cdef float[:, ::1] outputs = result
        cdef float[:, ::1] pieces = np.empty((MAXOUT_ROWS, self.pieces.weights.n_outputs), np.float32)
        cdef vector[Row] rows
        cdef Py_ssize_t start = 0
        cdef Py_ssize_t count, i
        with nogil:
            while start < n_rows:
                count = min(n_rows - start, <Py_ssize_t>MAXOUT_ROWS)
                for i in range(count):
                    rows.push_back(self.pieces.row(&inputs[start + i, 0], &pieces[i, 0]))
                self.pieces.apply(rows)
                for i in range(count):
                    self.keep_largest(&pieces[i, 0], &outputs[start + i, 0])
                    self.normalise(&outputs[start + i, 0])
                start += count
        return result

    cdef void keep_largest(self, const float* pieces, float* output) noexcept nogil:
        cdef int piece, unit
        for unit in range(self.width):
            output[unit] = pieces[unit]
        for piece in range(1, self.pieces.n_outputs // self.width):
            pieces += self.width
            for unit in range(self.width):
                output[unit] = max(output[unit], pieces[unit])

    cdef void normalise(self, float* values) noexcept nogil:
        cdef double total = 0
        cdef double squares = 0
        cdef int unit
        for unit in range(self.width):
            total += values[unit]
            squares += <double>values[unit] * values[unit]
        cdef double mean = total / self.width
        cdef float scale = 1 / sqrtf(squares / self.width - mean * mean + 1e-8)
        for unit in range(self.width):
            values[unit] = (values[unit] - <float>mean) * scale * self.gain[unit] + self.shift[unit]


cdef class BidirectionalLSTM:
    """One layer, from the `Linear` layers that give each direction's gates from the input and from its last output."""

    cdef Linear forward_input, forward_recurrent, backward_input, backward_recurrent
    cdef int size

    def __init__(self, forward, backward):
        self.forward_input, self.forward_recurrent = forward
        self.backward_input, self.backward_recurrent = backward
        self.size = self.forward_recurrent.weights.n_inputs

    def __call__(self, inputs, const Py_ssize_t[::1] input_rows, const Py_ssize_t[::1] starts):
        """Both directions' outputs, side by side, at each position.

        Position i reads `inputs[input_rows[i]]`, so that equal words share the product of their input. Sentence s has
        the positions from `starts[s]` up to `starts[s + 1]`.
        """
        outputs = np.empty((input_rows.shape[0], 2 * self.size), np.float32)
        self.run(self.forward_recurrent, self.forward_input(inputs), input_rows, starts, outputs, False)
        self.run(self.backward_recurrent, self.backward_input(inputs), input_rows, starts, outputs, True)
        return outputs

    cdef run(
        self,
        Linear recurrent,
        const float[:, ::1] input_gates,
        const Py_ssize_t[::1] input_rows,
        const Py_ssize_t[::1] starts,
        float[:, ::1] outputs,
        bint is_backward,
    ):
        """Take one step in every unfinished sentence, until none is left."""
        cdef Py_ssize_t n_sentences = starts.shape[0] - 1
        cdef float[:, ::1] recurrent_gates = np.zeros((n_sentences, 4 * self.size), np.float32)
        cdef float[:, :, ::1] cells = np.zeros((2, n_sentences, self.size), np.float32)  # for even and odd times
        cdef Py_ssize_t column = self.size if is_backward else 0
        cdef Py_ssize_t time = 0
        cdef Py_ssize_t sentence, length, position
        cdef bint is_unfinished = True
        cdef vector[Row] rows
        cdef Step step
        with nogil:
            while is_unfinished:
                for sentence in range(n_sentences):
                    length = starts[sentence + 1] - starts[sentence]
                    if time >= length:
                        continue
                    position = starts[sentence] + (length - 1 - time if is_backward else time)
                    step.input_gates = &input_gates[input_rows[position], 0]
                    step.recurrent_gates = &recurrent_gates[sentence, 0]
                    step.last_cell = &cells[time % 2, sentence, 0]
                    step.cell = &cells[(time + 1) % 2, sentence, 0]
                    step.hidden = &outputs[position, column]
                    lstm_step(step, self.size)
                    if time + 1 < length:
                        rows.push_back(recurrent.row(step.hidden, &recurrent_gates[sentence, 0]))
                is_unfinished = not rows.empty()
                recurrent.apply(rows)
                time += 1
