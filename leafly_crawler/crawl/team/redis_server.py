"""Refusing, before any work is queued, a Redis server that cannot be trusted with it."""

from typing import Any

import redis

from leafly_crawler.errors import InputError


def require_fit_server(server: Any, address: str) -> None:
    try:
        info = server.info()
    except redis.ResponseError as error:
        # A cluster has only database 0. Any other error is a server that will not say what it is.
        info = {"cluster_enabled": "cluster mode" in str(error)}
    if info.get("cluster_enabled"):
        problem = "is a Redis Cluster, which is not supported. Use a single Redis server."
    elif info.get("maxmemory") and (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        problem = f"drops keys when it is full ({policy}), which would lose work. Set maxmemory-policy to noeviction."
    elif info.get("role") == "slave":
        problem = "is a replica. Give the address of its primary."
    elif int(str(info.get("redis_version", 7)).partition(".")[0]) < 7:
        problem = f"runs Redis {info['redis_version']}, and version 7 or later is needed."
    else:
        return
    raise InputError(f"The queue at {address} {problem}")
