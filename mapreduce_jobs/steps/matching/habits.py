"""Learn the words that some stores add to a brand's names and others leave out, such as the name of its only line."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from mapreduce_jobs.steps.matching.grouping import Name, Words

FEWEST_NAMES = 3  # that come both with the words and without
FEWEST_USES = 4  # two will do if so many names have the words, none of them at a store with a plain name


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
    users: defaultdict[str, set[Name]] = defaultdict(set)
    repeated = [added for added, same in pairs.items() if len(same) > 1]
    wanted = frozenset().union(*repeated)
    for name in names.values() if wanted else ():
        for word in () if name.leader else wanted & name.words:
            users[word].add(name)
    for habit in sorted(repeated, key=lambda added: (-len(pairs[added]), sorted(added))):
        same = pairs[habit]
        if len(same) >= FEWEST_NAMES:
            is_habit = all(stores(name).isdisjoint(stores(plain)) for name, plain in same)
        else:
            using = set.intersection(*(users[word] for word in habit))
            plain_stores = set().union(*(stores(plain) for _, plain in same))
            is_habit = len(using) >= FEWEST_USES and all(plain_stores.isdisjoint(stores(name)) for name in using)
        if is_habit:
            found = dict(same) | found
    return found
