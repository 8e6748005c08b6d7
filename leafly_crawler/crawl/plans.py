"""The kinds of site that can be crawled."""

from leafly_crawler.crawl.leafly.plan import LeaflyPlan
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.crawl.options import Options, Scope
from leafly_crawler.crawl.plan import Plan
from leafly_crawler.crawl.shops.plan import ShopsPlan
from leafly_crawler.errors import InputError
from leafly_crawler.fetch.gate import MAX_LIVE_RATE
from leafly_crawler.fetch.request import is_loopback

PLANS: list[type[Plan]] = [ShopsPlan, LeaflyPlan]  # the first that takes the options gets the crawl


def plan_for(options: Options) -> Plan:
    plan = next(filter(None, (kind.from_options(options) for kind in PLANS)), None)
    if plan is None:
        raise InputError("Say what to crawl: --state (such as nevada), --stores FILE or --shops FILE.")
    if options.rate > MAX_LIVE_RATE and is_live(plan):
        raise InputError(
            f"--rate above {MAX_LIVE_RATE:g} a second is refused, unless the site is on this machine (loopback)."
        )
    return plan


def plan_named(name: str) -> type[Plan]:
    return next(kind for kind in PLANS if kind.name == name)


def plan_of(ledger: Ledger) -> Plan:
    """The plan that a folder was crawled with."""
    scope = Scope(**ledger.fact("scope"))
    return plan_named(scope.plan)(scope)


def is_live(plan: Plan) -> bool:
    return not all(map(is_loopback, plan.sites))
