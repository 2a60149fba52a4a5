from collections.abc import MutableMapping
from typing import Any

from deskhand.core.errors import NotFound
from deskhand.server.desk import Desk
from deskhand.server.routing import Api, ConversationId, Count, Done, Name, Shape
from deskhand.settings.config import add_rules, edit_config
from deskhand.settings.rules import Rule
from deskhand.store.devices import digest
from deskhand.store.permissions import Decided

api = Api("Rules")


class SavedRule(Shape):
    id: str
    rule: Rule
    description: str


class AuditQuery(Shape):
    conversation: ConversationId | None = None
    limit: Count = 100


def _saved(rule: Rule) -> SavedRule:
    """Its id comes from its content, so an edit of the file cannot make an id mean another rule."""
    return SavedRule(id=digest(rule.model_dump_json())[:12], rule=rule, description=f"{rule.action} {rule}")


@api.get("/rules")
def list_rules(desk: Desk) -> list[SavedRule]:
    """List the rules in config."""
    desk.runtime.reload()
    return [_saved(rule) for rule in desk.runtime.settings.rules]


@api.post("/rules")
def add_rule(desk: Desk, body: Rule) -> SavedRule:
    """Save a rule. It holds from each conversation's next run."""
    if (saved := _saved(body)) not in list_rules(desk):
        add_rules(desk.runtime.home.config, [body])
    return saved


@api.delete("/rules/<rule_id>")
def delete_rule(desk: Desk, rule_id: Name) -> Done:
    """Remove a rule."""

    def remove(config: MutableMapping[str, Any]) -> None:
        rules = config.get("rules", [])
        if not (places := [at for at, each in enumerate(rules) if _saved(Rule(**each.unwrap())).id == rule_id]):
            raise NotFound(f"There is no rule {rule_id}.")
        for at in reversed(places):
            del rules[at]

    edit_config(desk.runtime.home.config, remove)
    return Done()


@api.get("/audit")
def audit(desk: Desk, query: AuditQuery) -> list[Decided]:
    """List the gate's last decisions, oldest first."""
    key = desk.conversations.get(query.conversation).key if query.conversation else None
    return desk.runtime.permissions.decisions(min(query.limit, 5000), key)
