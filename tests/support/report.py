"""Figures as text: for the terminal, and for the tables in docs/."""

import re

HEADINGS = ("Figure", "Measured", "Budget", "Peer", "")
PROFILE_LINES = 12

# The benchmark and the soak both have tables there, so neither has all of the figures.
SHARED_PAGES = {"self-update.md"}
BLOCK = re.compile(r"(<!-- figures: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def _number(value):
    return "" if value is None else f"{value:,}"


def _cells(figure):
    budget = _number(figure.budget) if figure.least is None else f"≥ {_number(figure.least)}"
    return figure.name, _number(figure.value), budget, _number(figure.peer), figure.peer_name


def terminal_table(figures, with_profiles):
    def line(name, value, budget, peer, peer_name, missed=False):
        mark = "MISSED" if missed else ""
        return f"{name:<44}{value:>15} {budget:>16} {mark:<6}{peer:>11}  {peer_name}".rstrip()

    lines = [line(*HEADINGS)]
    for figure in figures:
        lines.append(line(*_cells(figure), figure.missed))
        if with_profiles and figure.profile:
            for name, cost in list(figure.profile.items())[:PROFILE_LINES]:
                lines.append(f"    {name:<40}{cost:>15,} {cost / figure.value:>16.1%}")
    return "\n".join(lines)


def _markdown(rows, alignment):
    rows = [rows[0], alignment, *rows[1:]]
    return "".join("| " + " | ".join(row) + " |\n" for row in rows)


def _list(figures, pattern):
    rows = [("Figure", "Measured", "Budget", "Peer")]
    for figure in (f for f in figures if re.fullmatch(pattern, f.name)):
        name, value, budget, peer, peer_name = _cells(figure)
        budget += " (missed)" * figure.missed
        rows.append((f"`{name}`", value, budget, peer and f"{peer} ({peer_name})"))
    columns = 4 if any(row[3] for row in rows[1:]) else 3
    return [row[:columns] for row in rows], ("---", "--:", "--:", "---")[:columns]


def _grid(figures, pattern):
    """The pattern's groups `row` and `column` place each figure."""
    cells = {}
    for figure in figures:
        if match := re.fullmatch(pattern, figure.name):
            cells[match["row"], match["column"]] = _number(figure.value)
    names, columns = (list(dict.fromkeys(key[i] for key in cells)) for i in (0, 1))
    rows = [("", *(column.replace("_", " ") for column in columns))]
    rows += [(f"`{name}`", *(cells.get((name, c), "") for c in columns)) for name in names]
    return rows, ("---", *("--:" for _ in columns))


def _filled_cells(table):
    """Each as the names of its row and its column."""
    rows = [line.split("|")[1:-1] for line in table.splitlines() if line.startswith("|")]
    return {
        (row[0], heading)
        for row in rows[2:]
        for heading, cell in zip(rows[0], row, strict=True)
        if cell.strip()
    }


def fill_in(page, figures, *, are_all=True):
    """Rewrites the table after each `<!-- figures: PATTERN -->` with the figures that match.
    If they are only some, a table that would lose a cell is kept."""

    def table(block):
        rows, alignment = (_grid if "?P<row>" in block[2] else _list)(figures, block[2])
        if len(rows) == 1 and are_all:
            raise ValueError(f"no figure matches {block[2]}")
        new = f"{block[1]}\n{_markdown(rows, alignment)}\n{block[3]}"
        is_whole = len(rows) > 1 and _filled_cells(block[0]) <= _filled_cells(new)
        return new if are_all or is_whole else block[0]

    return BLOCK.sub(table, page)


def update_page(path, figures, *, are_all):
    are_all = are_all and path.name not in SHARED_PAGES
    path.write_text(fill_in(path.read_text("utf-8"), figures, are_all=are_all), "utf-8")
