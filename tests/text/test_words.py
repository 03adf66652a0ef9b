import pytest

from stk.text.markup import plain_text
from stk.text.words import split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Turn it off, not on!", "turn it off not on"),
        ("I can't, won’t and DON'T; it doesnt, I cannot", "i can not will not and do not it does not i can not"),
        ("C, C++, C#, F# or C++11? a+b", "c c++ c# f# or c++ 11 a b"),
        ("C/C++ (Notepad++) gets an A+.", "c c++ notepad++ gets an a+"),
        ("Is == like != or < here? $5", "is == like != or < here $ 5"),
        ("good👍🏽 bad👎 ❤️ 🇫🇷", "good 👍 bad 👎 ❤ 🇫🇷"),
        ("Café cafe\u0301 ＣＡＦＥ Straße Łódź İz pass\u00adword", "cafe cafe cafe strasse lodz iz password"),
        ("мой мои किताब", "мой мои किताब"),
        ("HTTPServer max_size IDs", "httpserver http server max_size max size ids"),
        ("Python 3.11.", "python 3.11 3 11"),
        ("用C++写", "用 c++ 写"),
        ("half \ud83d an emoji", "half an emoji"),
        ("?! ...", ""),
    ],
)
def test_words_keep_what_changes_the_meaning(text, words):
    assert split_words(text) == words.split()


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("电脑", "我的笔记本电脑坏了"),
        ("火车", "哪里可以买火车票"),
        ("大学", "北京大学图书馆怎么走"),
        ("パスワード", "パスワードをリセットするには"),
        ("ﾊﾟｽﾜｰﾄﾞ", "パスワードリセットの方法"),
        ("設定", "設定変更のやり方"),
        ("비밀번호", "비밀번호를 잊었어요"),
        ("รถไฟ", "ซื้อตั๋วรถไฟที่ไหน"),
        ("order total", "Why does getOrderTotal fail?"),
    ],
)
def test_a_part_finds_its_compound(query, text):
    assert set(split_words(query)) & set(split_words(text))


def test_parts_can_be_left_out():
    assert split_words("高血压患者能吃getVC吗？", parts=False) == ["高血压", "患者", "能", "吃", "getvc", "吗"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p>One</p><p><a href="https://example.org" rel="nofollow">two</a></p>', "One two"),
        ("un<b>believ</b>able<br>next", "unbelievable next"),
        ("first<br/>second", "first second"),
        ("first <br /> second", "first second"),
        (" <p>\nIndented", "Indented"),
        ("<select><option>a</option><option>b</option></select>", "a b"),
        ("<P>Never closed<P>at all", "Never closed at all"),
        ("<ul><li><b>a</b></li><li><b>b</b></li></ul>", "a b"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        ("<style>p {color: red}</style><script>f()</script><!-- note --><p>Seen</p>", "Seen"),
        ("<p>A List<int> if a < b, or <code>&lt;div&gt;</code></p>", "A List<int> if a < b, or <div>"),
        ('See <img src="a.png"> this', "See this"),
        ("Tom &amp; Jerry&#39;s", "Tom & Jerry's"),
    ],
)
def test_html_is_read_as_its_text(markup, text):
    assert plain_text(markup).split() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "Is a < b, or a<b and c>d?",
        "Sort a List<int> or a Map<String, List<B>>",
        "How do I centre a <div>?",
        "<div> or <span>?",
        "Is <br> better than <p> here?",
        "Why is <div></div> invisible?",
        "#include <vector>",
        "https://example.org/?a=1&copy=2",
    ],
)
def test_plain_text_keeps_its_brackets(text):
    assert plain_text(text) == text


def test_the_text_of_html_is_not_read_as_html_again():
    assert plain_text(plain_text("<code>&lt;b&gt;bold&lt;/b&gt;</code>")) == "<b>bold</b>"
