# Non-negative numbers with a double's precision and no limit on their range, and arithmetic that
# lets one loop be compiled for both them and plain doubles. Zeroed memory is zero in both.

from libc.math cimport floor, ldexp, log2, pow
from libc.stdint cimport int64_t


cdef struct Wide:
    double fraction  # zero, or within 2 ** -256 .. 2 ** 256
    int64_t exponent  # the value is fraction * 2 ** exponent


ctypedef fused number:
    double
    Wide


cdef inline Wide balanced(double fraction, int64_t exponent) noexcept nogil:
    cdef double high = 1.157920892373162e77  # 2 ** 256
    cdef Wide result
    while fraction >= high:
        fraction /= high
        exponent += 256
    while 0 < fraction < 1 / high:
        fraction *= high
        exponent -= 256
    result.fraction = fraction
    result.exponent = exponent if fraction != 0 else 0
    return result


cdef inline double shifted(double fraction, int64_t exponent) noexcept nogil:
    return fraction if exponent == 0 else ldexp(fraction, <int>max(-4096, min(exponent, 4096)))


cdef inline Wide power(double base, double exponent) noexcept nogil:
    cdef double plain = pow(base, exponent), bits
    if base == 0 or 1e-300 < plain < 1e300:
        return balanced(plain, 0)
    bits = log2(base) * exponent
    return balanced(pow(2, bits - floor(bits)), <int64_t>floor(bits))


cdef inline double as_double(number value) noexcept nogil:
    if number is double:
        return value
    else:
        return shifted(value.fraction, value.exponent)


cdef inline number like(const number* kind, Wide value) noexcept nogil:
    """`value` in the type that `kind` points to."""
    if number is double:
        return shifted(value.fraction, value.exponent)
    else:
        return value


cdef inline number lifted(const number* kind, double value) noexcept nogil:
    """A finite `value` in the type that `kind` points to."""
    if number is double:
        return value
    else:
        return balanced(value, 0)


cdef inline number times(number a, number b) noexcept nogil:
    if number is double:
        return a * b
    else:
        return balanced(a.fraction * b.fraction, a.exponent + b.exponent)


cdef inline number plus(number a, number b) noexcept nogil:
    if number is double:
        return a + b
    else:
        if a.fraction == 0 or (b.fraction != 0 and b.exponent > a.exponent):
            a, b = b, a
        return balanced(a.fraction + shifted(b.fraction, b.exponent - a.exponent), a.exponent)
