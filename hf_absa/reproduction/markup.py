"""Lines of plain text as a Markdown or LaTeX table, the first line being its header."""

import re

_LATEX = {"±": r"$\pm$", "–": "--", "\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"}
_LATEX |= {sign: f"${sign}$" for sign in "<>|"} | {"+": r"+\allowbreak{}"}
_ROW_END = r" \tabularnewline[2pt]"


def as_markdown(title: str, lines: list[list[str]], note: str) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*|~$&]|<(?![\d ])|\](?=\()|\b_|_\b", r"\\\g<0>", " ".join(text.split()))

    head, *body = (f"| {' | '.join(map(escape, line))} |" for line in lines)
    return "\n".join([f"# {escape(title)}", "", head, "|---" * len(lines[0]) + "|", *body, "", escape(note), ""])


def as_latex(title: str, lines: list[list[str]], note: str) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[&%$#_{}±–<>|\\^~+]", lambda match: _LATEX.get(match[0], "\\" + match[0]), text)

    head, *body = (" & ".join(rf"\raggedright {escape(cell)}" for cell in line) + _ROW_END for line in lines)
    caption, count = escape(f"{title}. {note}"), len(lines[0])
    columns = rf"*{{{count}}}{{p{{\dimexpr\linewidth/{count}-2\tabcolsep}}}}"  # cells wrap, so the table fits the page
    opening = [r"\begin{table}", rf"\caption{{{caption}}}", r"\medskip\scriptsize", rf"\begin{{tabular}}{{{columns}}}"]
    return "\n".join([*opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", r"\end{table}", ""])
