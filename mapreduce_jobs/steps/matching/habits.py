"""Learn the words that some stores add to a brand's names and others leave out, such as the name of its only line."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from mapreduce_jobs.steps.matching.grouping import Name, Words

FEWEST_NAMES = 3  # that come both with the words and without


def habits(names: Mapping[Words, Name], stores: Callable[[Name], set[int]], telling: Words) -> dict[Name, Name]:
    """The names of a block that only add such words, one or two at either end, each with its plain name.

    Words are no habit once any store lists a name both ways, as it would Lemon and Sour Lemon.
    """
    pairs: defaultdict[Words, set[tuple[Name, Name]]] = defaultdict(set)
    for name in names.values():
        for words in name.orders if len(name.words) > 1 and not name.leader else ():
            for added in words[:1], words[-1:], words[:2], words[-2:]:
                plain = names.get(name.words.difference(added))
                if (
                    plain
                    and plain.words
                    and not plain.leader
                    and telling.isdisjoint(added)
                    and "".join(added).isalpha()
                ):
                    pairs[frozenset(added)].add((name, plain))
    found: dict[Name, Name] = {}
    common = [added for added, same in pairs.items() if len(same) >= FEWEST_NAMES]
    for habit in sorted(common, key=lambda added: (-len(pairs[added]), sorted(added))):
        if all(stores(name).isdisjoint(stores(plain)) for name, plain in pairs[habit]):
            found = dict(pairs[habit]) | found
    return found
