"""A small grammar of quantities: given a lexicon, text -> tokens -> items -> labels, scopes and counts -> figures."""
