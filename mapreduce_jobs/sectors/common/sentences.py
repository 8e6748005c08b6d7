"""Cut a description into sentences."""

import re

# Text with no full stop is read in stretches of this many characters, which keeps the time linear.
_LONGEST_SENTENCE = 1000
_STRETCH = re.compile(rf".{{1,{_LONGEST_SENTENCE}}}(?=\s|$)|.{{{_LONGEST_SENTENCE}}}", re.DOTALL)
_SENTENCE_END = re.compile(
    r"""[.!?\n](?:
        (?<=\n)(?<![:,]\n)(?![a-z])
      | (?<!\n)(?<!\b(?:fl|wt|Fl|Wt|FL|WT|Dr|St|Mt|vs).)(?<!pprox.)(?:\s+|$|(?<=[a-z]{2}.)(?=[A-Z]))
    )""",
    re.VERBOSE,
)
_SHORT_LINE = re.compile(r"(?:^|\n)[^\n]{1,45}\n")  # any heading, label or figure that stands alone
_URL = re.compile(r" ?\(?https?://\S*")
_LIST_HEADINGS = "ingredients|flavou?rs?|aromas?|tastes?"
_LIST_IN_LINES = re.compile(rf"^((?:{_LIST_HEADINGS})(?: profile)?):?((?:\n[^\n:.\d]{{1,20}}$){{2,12}})", re.I | re.M)


class Sentences:
    def __init__(self, headings: tuple[str, ...] = (), labels: str = "(?!)") -> None:
        """A line that holds only one of the `headings` stays with the next line, after a tab.

        So do lines that hold only a figure, or only a label that matches the regex `labels`: they were a table's cells.
        """
        cell = rf"(?:(?:{labels})(?: ?\(?(?:%|mg)\)?)? ?:?|[<~]? ?[\d.,]{{1,9}} ?(?:%|mg(?:/g)?|g)?|n/?[ad])"
        self._cells = re.compile(rf"^{cell}(?:\n{cell}$){{1,40}}", re.I | re.M)
        self._heading = re.compile(rf"^((?:{'|'.join([_LIST_HEADINGS, *headings])})(?: profile)?)\n", re.I | re.M)

    def split(self, description: str) -> list[str]:
        if "://" in description:
            description = _URL.sub("", description)
        if "\n" in description and _SHORT_LINE.search(description):
            description = self._cells.sub(lambda cells: cells[0].replace("\n", "\t"), description)
            description = self._heading.sub("\\1\t", _LIST_IN_LINES.sub(_as_one_line, description))
        cut = _SENTENCE_END.split(description)
        if len(description) > _LONGEST_SENTENCE:
            return [stretch for sentence in cut for stretch in _STRETCH.findall(sentence)] or [""]
        return cut


def _as_one_line(listed: re.Match[str]) -> str:
    return listed[1] + ": " + listed[2][1:].replace("\n", ", ")
