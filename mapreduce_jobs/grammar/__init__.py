"""A small grammar of quantities: tokens -> items -> labels, scopes and counts -> figures."""
