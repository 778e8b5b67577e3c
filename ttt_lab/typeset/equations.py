"""The numbers of a document's equations."""

import json
from dataclasses import dataclass, field
from itertools import count

from ttt_lab.typeset.blocks import slug
from ttt_lab.typeset.document import Document


@dataclass
class EquationNumbers:
    by_label: dict[str, str] = field(default_factory=dict)  # ours or the author's, without brackets
    by_element: dict[int, str] = field(default_factory=dict)  # ours, by the id of the equation


def equation_numbers(document: Document, *, alone: bool) -> EquationNumbers:
    r"""A report numbers every equation, and a notebook alone only those that have a name.

    An equation with a \tag keeps it, and we skip that number. In an `align`, each line with a label
    gets a number of its own.
    """
    equations = [
        (equation, block)
        for node, block in document.passages
        for equation in ([node] if node.name == "tex" else node.find_all("tex", display=True))
    ]
    taken = {tag for equation, _ in equations for tag in json.loads(str(equation["tags"]))}
    numbers = (str(n) for n in count(1) if str(n) not in taken)
    found = EquationNumbers()
    for equation, block in equations:
        tags: dict[str, str] = json.loads(str(equation["labels"]))
        anchors = block.labels if equation is block.node else []
        if equation.has_attr("by-line"):
            own = {label: tag or next(numbers) for label, tag in tags.items()}
            number = next(iter(own.values()), "")
        else:
            number = ""
            if equation.has_attr("tag"):
                number = json.loads(str(equation["tags"]))[0].replace("$", "")
            elif tags or anchors or not alone:
                number = found.by_element[id(equation)] = next(numbers)
            own = dict.fromkeys(tags, number)
        for label, given in [*own.items(), *((anchor, number) for anchor in anchors)]:
            if given:
                found.by_label.setdefault(slug(label), given)
    return found
