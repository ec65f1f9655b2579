"""The words by which a cell or a name says that a row is a follow, or that it is something else."""

import re

from fofgraph.graph.graph import Kind


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FOLLOW = re.compile(
    r"(?i:(?:is[_ ]?|has[_ ]?)?(?:follow(?:s|ing|ed)?|friend(?:s|ship)?|knows?|trusts?|contact|edge|link(?:s|ed)?"
    r"|connect(?:s|ed|ion)|subscri(?:be[sd]?|ption)|accepted|approved|confirmed|active|mutual|ok|normal|public)"
    r"(?:[_ ]?(?:to|with|of))?)"
)
NOT_A_FOLLOW = re.compile(
    r"(?i:(?:block|mut|dismiss|unfollow|unfriend|unsubscrib|(?:dis)?lik|hat|distrust|remov|delet|report)"
    r"(?:e|s|es|ed|er|ee|ing)?|pending|requested|rejected|declined|denied|inactive|banned|foes?|enem(?:y|ies)"
    r"|posted|rated|viewed|retweet(?:s|ed)?|mention(?:s|ed)?|repl(?:y|ied)|not[_ ]\w+)"
)
DIRECTIONS = words("directed undirected")
TRUE, FALSE = words("true t yes y 1"), words("false f no n 0")

# What people like, join or buy, and do not follow as they follow a person.
THINGS = words(
    "photo image picture video post tweet toot status comment message article story item product order movie "
    "film book song track album game group community forum club team company organisation organization school "
    "course event page place venue business city country tag hashtag topic category interest skill repo "
    "repository project paper subreddit playlist domain server instance"
)
ROLES = words("reader author writer artist celebrity influencer streamer mentor mentee buddy vip owner")

_LIST_NAMES: dict[Kind, str] = {
    "avoid": "blocked domains|domain blocks",
    "block": "block(?:s|ed|ing| ?list)",
    "dismiss": "mut(?:es|ed|ing|e ?list)|(?:follow|friend) requests|unfollowed|dismissed|restricted|hide story",
}

DATE = r"(?:[0-9]{4}[-/][0-9]{1,2}[-/][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4})(?:[ T].*)?"
MEASURE = r"[-+]?[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?"


def kind_named(title: str) -> Kind | None:
    """What a file, table or list of such a name holds, if the name says that it is not follows."""
    spaced = " ".join(re.findall("[a-z]+", re.sub(r"\S*@[\w.-]+?(?=_|\.csv|$)", "", title.lower())))
    return next((kind for kind, name in _LIST_NAMES.items() if re.search(rf"\b(?:{name})\b", spaced)), None)


def is_number(cell: str) -> bool:
    return re.fullmatch("-?[0-9]+", cell) is not None


def all_match(pattern: str, cells: list[str]) -> bool:
    return all(map(re.compile(pattern).fullmatch, cells))
