import pytest

from stk.utils.checks import check_positive
from stk.utils.errors import argument, naming_options


def test_a_library_error_names_the_parameter_and_a_commands_the_option():
    with naming_options({"lam": "--lam"}), pytest.raises(ValueError, match=r"^--lam must be a number above 0"):
        check_positive("lam", 0)
    with pytest.raises(ValueError, match=r"^lam must be a number above 0"):
        check_positive("lam", 0)


def test_advice_is_spelt_as_the_user_would_type_it():
    settings = [("dtype", "float32"), ("normalize", True), ("normalize", False), ("cache", False), ("dtype",)]
    in_python = ["dtype='float32'", "normalize=True", "normalize=False", "cache=False", "dtype="]
    assert [argument(*setting) for setting in settings] == in_python
    with naming_options({"dtype": "--dtype", "normalize": "--normalize", "cache": "--no-cache"}):
        in_a_command = ["--dtype float32", "--normalize", "--no-normalize", "--no-cache", "--dtype"]
        assert [argument(*setting) for setting in settings] == in_a_command
