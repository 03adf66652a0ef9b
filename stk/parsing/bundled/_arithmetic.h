// The two loops in which the bundled parser spends its time, at the widest vectors that the CPU has.
//
// BLAS would round a row differently beside other rows, so that a tree could depend on its batch. Here each output is
// summed in the order of its inputs, whatever the number of rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace stk_parsing {

// Weights are stored in panels: for each input, its weights for PANEL consecutive outputs.
constexpr int PANEL = 16;
// The number of outputs is a multiple of this.
constexpr int OUTPUT_MULTIPLE = 2 * PANEL;

// output = input . weights + addend
struct Row {
    const float* input;
    const float* addend;
    float* output;
};

struct Weights {
    const float* panels;
    int n_inputs;
    int n_outputs;
};

#ifdef __GNUC__
#define STK_INLINE inline __attribute__((always_inline))
template <int LANES> struct Vector {
    typedef float Floats __attribute__((vector_size(4 * LANES)));
    typedef float Unaligned __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
    Floats lanes;
    STK_INLINE void load(const float* values) { lanes = *(const Unaligned*)values; }
    STK_INLINE void store(float* values) const { *(Unaligned*)values = lanes; }
    STK_INLINE void add_product(const Vector& other, float factor) { lanes += other.lanes * factor; }
};
#else
#define STK_INLINE __forceinline
template <int LANES> struct Vector {
    float lanes[LANES];
    STK_INLINE void load(const float* values) { std::memcpy(lanes, values, sizeof(lanes)); }
    STK_INLINE void store(float* values) const { std::memcpy(values, lanes, sizeof(lanes)); }
    STK_INLINE void add_product(const Vector& other, float factor) {
        for (int lane = 0; lane < LANES; lane++) lanes[lane] += other.lanes[lane] * factor;
    }
};
#endif

// The sums of ROWS rows and COLUMNS outputs, which stay in registers.
template <int LANES, int ROWS, int COLUMNS>
STK_INLINE void multiply_block(const Weights& weights, const Row* rows, int first_column) {
    constexpr int VECTORS = COLUMNS / LANES;
    const size_t panel_size = size_t(weights.n_inputs) * PANEL;
    const float* panels = weights.panels + first_column / PANEL * panel_size;
    Vector<LANES> sums[ROWS][VECTORS] = {};
    for (size_t input = 0; input < size_t(weights.n_inputs); input++) {
        Vector<LANES> loaded[VECTORS];
        for (int vector = 0; vector < VECTORS; vector++) {
            const int column = vector * LANES;
            const float* panel = panels + column / PANEL * panel_size;
            loaded[vector].load(panel + input * PANEL + column % PANEL);
        }
        for (int row = 0; row < ROWS; row++) {
            const float value = rows[row].input[input];
            for (int vector = 0; vector < VECTORS; vector++) sums[row][vector].add_product(loaded[vector], value);
        }
    }
    for (int row = 0; row < ROWS; row++) {
        for (int vector = 0; vector < VECTORS; vector++) {
            const int column = first_column + vector * LANES;
            Vector<LANES> result;
            result.load(rows[row].addend + column);
            result.add_product(sums[row][vector], 1.0f);
            result.store(rows[row].output + column);
        }
    }
}

template <int LANES, int ROWS, int COLUMNS>
STK_INLINE void multiply_rows(const Weights& weights, const Row* rows, int n_rows) {
    constexpr int CACHED_ROWS = 16 * ROWS;  // whose inputs stay in the cache while every panel passes
    for (int start = 0; start < n_rows; start += CACHED_ROWS) {
        const int end = std::min(start + CACHED_ROWS, n_rows);
        for (int column = 0; column < weights.n_outputs; column += COLUMNS) {
            int row = start;
            for (; row + ROWS <= end; row += ROWS) multiply_block<LANES, ROWS, COLUMNS>(weights, rows + row, column);
            for (; row + 2 <= end; row += 2) multiply_block<LANES, 2, COLUMNS>(weights, rows + row, column);
        }
    }
    if (n_rows % 2 == 0) return;
    for (int column = 0; column < weights.n_outputs; column += OUTPUT_MULTIPLE) {
        multiply_block<LANES, 1, OUTPUT_MULTIPLE>(weights, rows + n_rows - 1, column);
    }
}

// e^x as 2^n e^r, with a Taylor series for the small r. Unlike a call of expf, this vectorises.
STK_INLINE float exponential(float x) {
    constexpr float ROUNDER = 12582912.0f;  // 1.5 * 2^23: adding it leaves a whole number in the lowest bits
    constexpr int32_t LARGEST_BITS = 0x42200000;  // those of 40.0f, beyond which every gate is saturated
    int32_t bits;
    std::memcpy(&bits, &x, 4);
    bits = (bits & INT32_MIN) | std::min(bits & INT32_MAX, LARGEST_BITS);
    std::memcpy(&x, &bits, 4);

    const float rounded = x * 1.44269504f + ROUNDER;
    const float r = x - (rounded - ROUNDER) * 0.69314718f;
    const float higher_terms = 1 / 6.0f + r * (1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f)));
    const float series = 1 + r * (1 + r * (0.5f + r * higher_terms));
    uint32_t exponent;
    std::memcpy(&exponent, &rounded, 4);
    exponent = (exponent + 127) << 23;
    float power;
    std::memcpy(&power, &exponent, 4);
    return series * power;
}

STK_INLINE float sigmoid(float x) { return 1 / (1 + exponential(-x)); }
STK_INLINE float hyperbolic_tangent(float x) { return 2 * sigmoid(2 * x) - 1; }

// One step of an LSTM. Its gates, in torch's order, are the sum of a term for the input and one for the last output.
struct Step {
    const float* input_gates;
    const float* recurrent_gates;
    const float* last_cell;
    float* cell;
    float* hidden;
};

STK_INLINE void step_units(const float* __restrict a, const float* __restrict b, const float* __restrict last_cell,
                           float* __restrict cell, float* __restrict hidden, size_t size) {
    for (size_t unit = 0; unit < size; unit++) {
        const float input = sigmoid(a[unit] + b[unit]);
        const float forget = sigmoid(a[size + unit] + b[size + unit]);
        const float candidate = hyperbolic_tangent(a[2 * size + unit] + b[2 * size + unit]);
        cell[unit] = forget * last_cell[unit] + input * candidate;
    }
    for (size_t unit = 0; unit < size; unit++) {
        hidden[unit] = sigmoid(a[3 * size + unit] + b[3 * size + unit]) * hyperbolic_tangent(cell[unit]);
    }
}

struct Loops {
    void (*multiply)(const Weights& weights, const Row* rows, int n_rows);
    void (*step)(const Step& step, int size);
};

#define STK_DEFINE_LOOPS(NAME, TARGET, LANES, ROWS, COLUMNS)                                                   \
    TARGET static void multiply_##NAME(const Weights& weights, const Row* rows, int n_rows) {                  \
        multiply_rows<LANES, ROWS, COLUMNS>(weights, rows, n_rows);                                            \
    }                                                                                                          \
    TARGET static void step_##NAME(const Step& step, int size) {                                               \
        step_units(step.input_gates, step.recurrent_gates, step.last_cell, step.cell, step.hidden, size);      \
    }                                                                                                          \
    static const Loops NAME = {multiply_##NAME, step_##NAME};

STK_DEFINE_LOOPS(baseline, , 4, 2, 16)
#if defined(__GNUC__) && defined(__x86_64__)
STK_DEFINE_LOOPS(avx2, __attribute__((target("avx2,fma"))), 8, 6, 16)
STK_DEFINE_LOOPS(avx512, __attribute__((target("avx512f,avx2,fma"))), 16, 6, 32)
#endif

// The loops for vectors of this many floats, or null if the CPU lacks them.
inline const Loops* loops_for(int lanes) {
#if defined(__GNUC__) && defined(__x86_64__)
    if (lanes == 16 && __builtin_cpu_supports("avx512f")) return &avx512;
    if (lanes == 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &avx2;
#endif
    return lanes == 4 ? &baseline : nullptr;
}

}  // namespace stk_parsing
