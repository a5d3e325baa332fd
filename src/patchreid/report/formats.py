"""Tables as CSV, Markdown and LaTeX. Whatever a cell holds stays text in each."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from patchreid.report.table import Row, Table
from patchreid.tables import write_csv

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&#~$!]")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # In braces, so that the end of the row above does not take them for its own options.
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
    "–": "--",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308", "`'^~\"", strict=True))
_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=14mm]{geometry}
\usepackage{booktabs}
\begin{document}
"""


def write_tables(folder: Path, tables: Sequence[Table], remarks: Sequence[str]) -> None:
    """Each table in three formats, and all of them below `remarks` in tables.md and tables.tex."""
    texts = {}
    for table in tables:
        write_csv(folder / f"{table.name}.csv", list(table.records[0]), (r.values() for r in table.records))
        texts[f"{table.name}.md"], texts[f"{table.name}.tex"] = markdown(table), latex(table)
    texts["tables.md"] = "\n".join(
        ["# Tables\n", *(escape_markdown(remark) + "\n" for remark in remarks), *map(markdown, tables)]
    )
    body = [*(escape_latex(remark) + "\n" for remark in remarks), *map(latex, tables)]
    texts["tables.tex"] = _PREAMBLE + "\n".join(body) + "\\end{document}\n"
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


def markdown(table: Table) -> str:
    columns = range(len(table.header))
    grid = [
        [escape_markdown(cell) for cell in table.header],
        [":--" if column in table.text_columns else "--:" for column in columns],
        *(_markdown_cells(row) + [""] * (len(columns) - len(row.cells)) for row in table.rows),
    ]
    lines = "\n".join(f"| {' | '.join(cells)} |" for cells in grid)
    return (
        "\n\n".join([f"## {escape_markdown(table.title)}", lines, *map(escape_markdown, table.notes)]) + "\n"
    )


def latex(table: Table) -> str:
    """A float that needs only booktabs."""
    count = len(table.header)
    alignment = "".join("l" if column in table.text_columns else "r" for column in range(count))
    lines = [
        r"\begin{table*}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{escape_latex(table.title)}}}\smallskip",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(escape_latex, table.header)) + r" \\",
    ]
    for number, row in enumerate(table.rows):
        if number == 0 or row.kind == "heading":
            lines.append(r"\midrule")
        lines.append(_latex_row(row, count) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}\par\smallskip\raggedright"]
    lines += [escape_latex(note) + r"\par" for note in table.notes]
    return "\n".join([*lines, r"\end{table*}", ""])


def escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))


def escape_latex(text: str) -> str:
    return "".join(map(_latex_character, " ".join(text.split())))


def _latex_character(character: str) -> str:
    if character in _LATEX or " " <= character <= "~":
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # pdfLaTeX stops at a character that it has no font for.
    return f"(U+{ord(character):04X})"


def _markdown_cells(row: Row) -> list[str]:
    first, *rest = map(escape_markdown, row.cells)
    shape = {"main": "{}", "minor": "&emsp;{}", "heading": "**{}**", "remark": "&emsp;*{}*"}[row.kind]
    return [shape.format(first), *rest]


def _latex_row(row: Row, columns: int) -> str:
    cells = " & ".join(escape_latex(cell.replace(" ± ", "±")) for cell in row.cells)
    indent = r"\quad " if row.kind in ("minor", "remark") else ""
    if row.spans:
        return rf"\multicolumn{{{columns}}}{{p{{0.7\textwidth}}}}{{{indent}\emph{{{cells}}}}}"
    return indent + cells
