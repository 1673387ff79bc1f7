"""Between a watcher and the user: put names to a finding, and hold it back if it is allowed."""

from dataclasses import dataclass, field, replace
from functools import cache

from antlion.sensor.allow import AllowList
from antlion.sensor.directory import Directory
from antlion.sensor.incidents import Incident, NewDevice


@dataclass
class Screen:
    directory: Directory = field(default_factory=Directory)
    allow: AllowList = field(default_factory=AllowList)
    allowed: int = 0

    def incident(self, incident: Incident, again: bool = False) -> Incident | None:
        """`again` marks traffic that was allowed a moment ago, and so is counted already."""
        if self.allows(incident):
            self.allowed += not again
            return None
        names = {peer: self.directory.peer_name(peer, incident.time, incident.device) for peer in incident.peers}
        return replace(
            incident,
            device_name=self.directory.device_name(incident.device, incident.time),
            peer_names={peer: name for peer, name in names.items() if name},
        )

    def allows(self, incident: Incident) -> bool:
        name_of = cache(lambda peer: self.directory.peer_name(peer, incident.time, incident.device))
        return self.allow.covers(incident.device, incident.kind, incident.contacts, name_of)

    def new_device(self, found: NewDevice) -> NewDevice | None:
        if self.allow.covers_new_device(found.device):
            return None
        return replace(found, device_name=self.directory.device_name(found.device, found.time))
