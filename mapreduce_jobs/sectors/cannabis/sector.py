"""What dispensaries sell."""

from functools import cache

from mapreduce_jobs.sectors.cannabis.columns import FEATURE_COLUMNS, FEATURE_FLAGS
from mapreduce_jobs.sectors.cannabis.lexicon import CATEGORIES, WORD_LISTS
from mapreduce_jobs.sectors.cannabis.limits import DOSE_LIMITS, builtin_limits_path, load_limits
from mapreduce_jobs.sectors.cannabis.matching import MATCHING
from mapreduce_jobs.sectors.cannabis.measures import MEASURES
from mapreduce_jobs.sectors.cannabis.shops import DISPENSARY, SIBLINGS
from mapreduce_jobs.sectors.cannabis.wording import WORDING
from mapreduce_jobs.sectors.common.sector import Rules, Sector, UserTable


@cache
def _rules() -> Rules:
    from mapreduce_jobs.sectors.cannabis.coding import CODING
    from mapreduce_jobs.sectors.cannabis.features import RULES_VERSION, add_features
    from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON
    from mapreduce_jobs.sectors.cannabis.reasons import REASONS

    return Rules(RULES_VERSION, add_features, LEXICON, CODING, REASONS)


CANNABIS = Sector(
    name="cannabis",
    columns=FEATURE_COLUMNS,
    flags=FEATURE_FLAGS,
    word_lists=WORD_LISTS,
    rules=_rules,
    shop_kind=DISPENSARY,
    siblings=SIBLINGS,
    matching=MATCHING,
    measures=MEASURES,
    wording=WORDING,
    categories=CATEGORIES,
    user_tables=(UserTable(DOSE_LIMITS, builtin_limits_path(), load_limits),),
)
