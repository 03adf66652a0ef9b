# Numbers with a double's precision and no limit on their range, and arithmetic that lets one loop be
# compiled for both them and plain doubles. Zeroed memory is zero in both.
#
# Cython picks the version of a function from the types of its arguments. So a function that has no other
# argument of the type `number` takes `kind`, a pointer that is never read, and only names the type.

from libc.math cimport INFINITY, fabs, ldexp
from libc.stdint cimport int64_t


cdef struct Wide:
    double fraction  # zero, or of a size between 2 ** -256 and 2 ** 256
    int64_t exponent  # the value is fraction * 2 ** exponent


ctypedef fused number:
    double
    Wide


cdef inline Wide balanced(double fraction, int64_t exponent) noexcept nogil:
    """The same value, with its fraction in range."""
    cdef double high = 1.157920892373162e77  # 2 ** 256
    cdef Wide result
    while high <= fabs(fraction) < INFINITY:
        fraction /= high
        exponent += 256
    while 0 < fabs(fraction) < 1 / high:
        fraction *= high
        exponent -= 256
    result.fraction = fraction
    result.exponent = exponent if fraction != 0 else 0
    return result


cdef inline double shifted(double fraction, int64_t exponent) noexcept nogil:
    """fraction * 2 ** exponent, which is zero or infinite past the range of a double."""
    if exponent == 0:
        return fraction
    return ldexp(fraction, <int>max(-4096, min(exponent, 4096)))


cdef inline double as_double(number value) noexcept nogil:
    if number is double:
        return value
    else:
        return shifted(value.fraction, value.exponent)


cdef inline Wide as_wide(number value) noexcept nogil:
    """A double is stored as it is, so that `from_wide` gives it back at no cost."""
    cdef Wide result
    if number is double:
        result.fraction = value
        result.exponent = 0
        return result
    else:
        return value


cdef inline number from_wide(const number* kind, Wide value) noexcept nogil:
    if number is double:
        return shifted(value.fraction, value.exponent)
    else:
        return balanced(value.fraction, value.exponent)


cdef inline number from_double(const number* kind, double value) noexcept nogil:
    if number is double:
        return value
    else:
        return balanced(value, 0)


cdef inline number zero(const number* kind) noexcept nogil:
    return from_double(kind, 0)


cdef inline bint is_zero(number value) noexcept nogil:
    if number is double:
        return value == 0
    else:
        return value.fraction == 0


cdef inline number times(number a, number b) noexcept nogil:
    if number is double:
        return a * b
    else:
        return balanced(a.fraction * b.fraction, a.exponent + b.exponent)


cdef inline number plus(number a, number b) noexcept nogil:
    if number is double:
        return a + b
    else:
        if a.fraction == 0:
            return b
        if b.fraction == 0:
            return a
        if a.exponent >= b.exponent:
            return balanced(a.fraction + shifted(b.fraction, b.exponent - a.exponent), a.exponent)
        return balanced(b.fraction + shifted(a.fraction, a.exponent - b.exponent), b.exponent)
