from libcpp.vector cimport vector


cdef extern from "_arithmetic.h" namespace "stk_parsing" nogil:
    ctypedef struct Row:
        const float* input
        const float* addend
        float* output

    ctypedef struct Weights:
        const float* panels
        int n_inputs
        int n_outputs

    ctypedef struct Step:
        const float* input_gates
        const float* recurrent_gates
        const float* last_cell
        float* cell
        float* hidden


cdef class Linear:
    cdef Weights weights
    cdef const float[::1] panels
    cdef const float[::1] bias
    cdef readonly int n_outputs

    cdef Row row(self, const float* input, float* output) noexcept nogil
    cdef void apply(self, vector[Row]& rows) noexcept nogil


cdef void lstm_step(Step step, int size) noexcept nogil
