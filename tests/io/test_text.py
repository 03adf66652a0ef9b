import pytest

from stk.io.text import read_lines


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Где находится мой заказ?\n", "cp1251"),
        ("Πού είναι η παραγγελία μου;\n", "cp1253"),
        ("我的包裹在哪裡\n為什麼扣款兩次\n", "big5"),
        ("내 주문은 어디에 있나요\n", "euc_kr"),
        ("注文はどこですか\n", "shift_jis"),
    ],
)
def test_another_encoding_is_refused_and_not_misread(text, encoding, tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(text.encode(encoding))
    with pytest.raises(ValueError, match="name its encoding, perhaps with encoding="):
        list(read_lines(path))
    assert "".join(read_lines(path, encoding)) == text
