"""The words that the shared grammar needs for nicotine products."""

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.lexicon import Lexicon

NICOTINE, OTHER_SUBSTANCE = "nicotine", "other substance"

LEXICON = Lexicon(
    labels=dict.fromkeys(["nicotine", "nic", "nikotin"], NICOTINE)
    | dict.fromkeys("vg pg caffeine taurine melatonin cbd thc tar coolant sucralose".split(), OTHER_SUBSTANCE),
    spellings={sym.PIECE: "pod pods cartridge cartridges pouch pouches device devices disposable disposables vapes"},
    lists_options=True,
)
