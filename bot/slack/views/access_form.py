"""The admins' form for one channel: its views, rules, notes and audience."""

from dataclasses import dataclass, replace

from bot.access.changes import Access, Holding
from bot.access.grants import MAX_NOTES, Grants
from bot.access.wording import for_admins
from bot.slack.format import blocks
from bot.slack.format.text import escape, mention
from bot.slack.views.grant_inputs import (
    grant_inputs,
    granted_names,
    picked,
    read_grant_inputs,
    view_picker,
)
from bot.slack.views.interaction import Interaction, done
from bot.state.database import State
from bot.state.questions import reference
from bot.state.work import owe_home
from tools.results import Json
from tools.wording import listing

AUDIENCES = (("guests", "Guests"), ("external", "People from other organisations"))
KEEPS_ITS_RULE = (
    "A new rule replaces a view's old one. With these three left empty, a view keeps its rule. "
    "To lift a rule, both allow and revoke the view."
)


@dataclass(frozen=True)
class AccessForm:
    state: State
    grants: Grants

    def view(self, holder: str, chosen_source: str = "") -> Json:
        """Views are added and removed rather than listed, since a channel can have thousands."""
        access = self.grants.of(holder)
        allowing, source = grant_inputs(self.grants, holder, chosen_source, optional=True)
        options = {kind: blocks.option(label, kind) for kind, label in AUDIENCES}
        parts = [
            blocks.mrkdwn(f"{mention(holder)} can read {escape(listing(for_admins(access)))}."),
            *allowing,
            *([blocks.note(KEEPS_ITS_RULE)] if any(h.has_rule for h in access.holdings) else []),
            *([view_picker("Revoke views", "granted", "", optional=True)] if access.views else []),
            blocks.text_input(
                "Notes for the model about this channel",
                "notes",
                access.notes,
                optional=True,
                multiline=True,
                max_length=MAX_NOTES,
            ),
            blocks.field(
                "Show data even if these can read the channel",
                "audience",
                "checkboxes",
                optional=True,
                options=list(options.values()),
                initial_options=[options[kind] for kind in access.audience],
            ),
        ]
        kept = {"holder": holder, "source": source, "allowed": access.audience}
        kept["notes"] = reference(access.notes)  # The notes themselves might not fit.
        return blocks.modal("Data access", parts, "Save", "save_access", **kept)

    def open_access(self, click: Interaction) -> None:
        click.open_modal(self.view(click.value))

    def save_access(self, form: Interaction) -> Json:
        holder, inputs = form.kept["holder"], form.inputs
        source, added, ruled = read_grant_inputs(self.grants, inputs)
        # Only what this admin changed counts, so an old form cannot undo a later change.
        notes = inputs["notes"].strip()
        notes_changed = reference(notes) != form.kept.get("notes")
        ticked = set(inputs.get("audience") or [])
        toggled = {kind: kind in ticked for kind in ticked ^ set(form.kept["allowed"])}

        def edit(access: Access) -> Access:
            held = granted_names(access)
            revoked = picked(inputs.get("granted") or [], held)
            access = self.grants.removing([held[name] for name in revoked if name in held])(access)
            if ruled:
                access = access.replacing([Holding(grant) for grant in ruled])
            else:
                access = access.adding(source, added)
            return replace(
                access,
                notes=notes if notes_changed else access.notes,
                guests=toggled.get("guests", access.guests),
                external=toggled.get("external", access.external),
            )

        changes = self.grants.change(holder, edit, form.user, announce=True)
        owe_home(self.state, form.user)
        saved = f"Saved: {'; '.join(one.for_admins(30) for one in changes) or 'nothing changed'}."
        return done("Data access", " ".join([saved, *self.grants.still_readable(holder, changes)]))
