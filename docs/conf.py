"""Builds the manual as a site: `sphinx-build -W docs OUT`.

The pages are written to be read as plain files, so the site's additions are made here and not in them.
"""

import re
from pathlib import Path
from typing import Any

import stk

DOCS = Path(__file__).parent

project = "stk"
release = stk.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
templates_path = ["_templates"]
default_role = "py:obj"
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
autodoc_typehints = "none"  # the docstrings give the types
napoleon_google_docstring = False
napoleon_use_ivar = True
suppress_warnings = ["ref.ref"]  # inherited docstrings refer to scikit-learn's own manual

# Files outside this folder that pages link to, and the page of the site that shows each.
OUTSIDE_PAGES = {
    "README.md": "index",
    "CHANGELOG.md": "changelog",
    **{f"resources/{path.parent.name}/README.md": "resources" for path in DOCS.parent.glob("resources/*/README.md")},
}
LINK = re.compile(r"\]\((?!https?:|#)([^)#]+)(#[^)]*)?\)")
HEADING_OR_CODE = re.compile(r"^#+ |^```.*?^```", re.MULTILINE | re.DOTALL)
EXAMPLE_LINK = re.compile(r"^The script is \[.*\]\((\.\./examples/\w+\.py)\)\.$", re.MULTILINE)


def _with_site_links(text: str, folder: Path) -> str:
    """Point the links of a file in `folder` at the site's pages."""

    def relink(link: re.Match[str]) -> str:
        target = (folder / link[1]).resolve().relative_to(DOCS.parent.resolve()).as_posix()
        if target in OUTSIDE_PAGES:
            page = f"{OUTSIDE_PAGES[target]}.md"
        elif target.startswith("docs/"):
            page = target.removeprefix("docs/")
        else:
            page = f"../{target}"
        return f"]({page}{link[2] or ''})"

    return LINK.sub(relink, text)


def _outside_text(page: str) -> str:
    paths = [DOCS.parent / name for name, shown_on in OUTSIDE_PAGES.items() if shown_on == page]
    return "\n".join(_with_site_links(path.read_text(encoding="utf-8"), path.parent) for path in sorted(paths))


def _demoted(found: re.Match[str]) -> str:
    return f"#{found[0]}" if found[0].startswith("#") else found[0]


def _site_page(app: Any, page: str, source: list[str]) -> None:
    text = source[0]
    if page == "index":
        pages = re.findall(r"^- \[.*\]\(([\w-]+)\.\w+\)", text, re.MULTILINE)
        text = _outside_text(page) + "\n```{toctree}\n:hidden:\n\n" + "\n".join(pages) + "\n```\n"
    elif page == "changelog":
        text = _outside_text(page)
    elif page == "resources":
        text = _with_site_links(text, DOCS) + "\n" + HEADING_OR_CODE.sub(_demoted, _outside_text(page))
    elif (DOCS / f"{page}.md").exists():
        text = EXAMPLE_LINK.sub(r"```{literalinclude} \1\n```", _with_site_links(text, DOCS))
    source[0] = text


def setup(app: Any) -> None:
    """Sphinx calls this on starting."""
    app.connect("source-read", _site_page)
