"""A stand-in for a PlanarAlly server. `test_standin.py` holds it to recordings of a real one.

It is as trusting as the real one, and as silent: a handler that raises sends no answer.
"""

import json
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from urllib.parse import parse_qs
from uuid import uuid4

import socketio
from aiohttp import web

from tests.planarally.person import NAMESPACE

RECORDINGS = Path(__file__).parent / "recordings"
COOKIE = "AIOHTTP_SESSION"
DM = 1


def recording(name):
    lines = (RECORDINGS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def _first(event):
    return next(line["args"][0] for line in recording("edge-cases") if line.get("event") == event)


DEFAULTS = _first("Locations.Settings.Set")["default"]
FLOOR = _first("Board.Floor.Set")
EDITABLE = {layer["name"] for layer in FLOOR["layers"] if layer["player_editable"]}
SHAPE_FIELDS = _first("Shape.Add")["shape"].keys() - {"radius", "viewing_angle", "text", "font"}


@dataclass
class Location:
    id: int
    name: str
    options: dict = field(default_factory=lambda: {"spawn_locations": "[]"})
    initiative: dict | None = None


@dataclass
class Member:
    id: int
    name: str
    campaign: "Campaign"
    location: Location
    role: int = 0

    @property
    def dm(self):
        return self.role == DM


@dataclass
class Campaign:
    creator: str
    name: str
    code: str = field(default_factory=lambda: str(uuid4()))
    features: dict = field(default_factory=lambda: {"chat": True, "dice": True})
    defaults: dict = field(default_factory=DEFAULTS.copy)
    locations: dict = field(default_factory=dict)
    members: dict = field(default_factory=dict)


@dataclass
class Placed:
    shape: dict
    location: Location
    layer: str

    def allows(self, member, right="edit_access"):
        owners = self.shape["owners"]
        granted = any(owner["user"] == member.name and owner[right] for owner in owners)
        return member.dm or (self.layer in EDITABLE and (granted or self.shape[f"default_{right}"]))

    def seen_by(self, member):
        named = self.shape["name_visible"] or self.allows(member)
        return self.shape if named else self.shape | {"name": "?"}


def may(note, name, right):
    shared = (entry[right] for entry in note["access"] if entry["name"] in (name, "default"))
    return note["creator"] == name or any(shared)


class Site:
    """Accounts and campaigns, over HTTP."""

    def __init__(self):
        self.release = "2026.1.2"
        self.passwords = {}
        self.logins = {}
        self.campaigns = {}
        self.location_ids = count(1)
        self.sockets = {}
        self.sio = socketio.AsyncServer(async_mode="aiohttp")

    def routes(self):
        posts = (self.register, self.login, self.rooms, self.invite)
        return [
            web.get("/api/version", self.version),
            web.get("/api/rooms", self.list_rooms),
            web.delete("/api/rooms/{creator}/{name}", self.delete_room),
            *(web.post(f"/api/{handler.__name__}", handler) for handler in posts),
        ]

    def caller(self, request):
        return self.logins.get(request.cookies.get(COOKIE))

    async def version(self, _):
        return web.json_response({"release": self.release, "env": self.release})

    async def register(self, request):
        body = await request.json()
        if body["username"] in self.passwords:
            raise web.HTTPConflict
        self.passwords[body["username"]] = body["password"]
        return await self.login(request)

    async def login(self, request):
        body = await request.json()
        if self.passwords.get(body["username"]) != body["password"]:
            raise web.HTTPUnauthorized
        response, cookie = web.json_response({"email": None}), uuid4().hex
        self.logins[cookie] = body["username"]
        response.set_cookie(COOKIE, cookie)
        return response

    async def rooms(self, request):
        campaign = Campaign(self.caller(request), (await request.json())["name"])
        self.campaigns[campaign.creator, campaign.name] = campaign
        self.add_location(campaign, "start")
        self.join(campaign, campaign.creator).role = DM
        return web.Response()

    async def list_rooms(self, request):
        name, listed = self.caller(request), {"owned": [], "joined": []}
        for campaign in self.campaigns.values():
            if name in campaign.members:
                entry = {"name": campaign.name, "creator": campaign.creator}
                listed["owned" if campaign.creator == name else "joined"].append(entry)
        return web.json_response(listed)

    async def delete_room(self, request):
        del self.campaigns[self.caller(request), request.match_info["name"]]
        return web.Response()

    async def invite(self, request):
        code, name = (await request.json())["code"], self.caller(request)
        campaign = next(c for c in self.campaigns.values() if c.code == code)
        if name not in campaign.members:
            member = self.join(campaign, name)
            added = {"id": member.id, "name": name, "location": member.location.id}
            await self.tell(campaign.members[campaign.creator], "Room.Info.Players.Add", added)
        return web.Response()

    def add_location(self, campaign, name):
        location = Location(next(self.location_ids), name)
        campaign.locations[location.id] = location
        return location

    def join(self, campaign, name):
        user_id = list(self.passwords).index(name) + 1
        campaign.members[name] = Member(
            user_id, name, campaign, *[*campaign.locations.values()][:1]
        )
        return campaign.members[name]

    def sockets_of(self, member):
        return [sid for sid, other in self.sockets.items() if other is member]

    async def send(self, sid, event, payload=None):
        await self.sio.emit(event, payload, to=sid, namespace=NAMESPACE)

    async def tell(self, member, event, payload=None):
        for sid in self.sockets_of(member):
            await self.send(sid, event, payload)


class StandIn(Site):
    """The game's socket. The handler of "Shape.Get" is `on_shape_get`."""

    def __init__(self):
        super().__init__()
        self.shapes = {}
        self.notes = {}
        self.told = {}
        """A socket that asks for settings again is told what it was told the first time."""
        self.received = []
        self.failing = set()
        """Events to fail on, as another version of the server might."""
        self.sio.on("connect", self.connect, NAMESPACE)
        self.sio.on("disconnect", self.disconnect, NAMESPACE)
        self.sio.on("*", self.dispatch, NAMESPACE)

    async def connect(self, sid, environ):
        name = self.caller(environ["aiohttp.request"])
        if name is None:
            return await self.send(sid, "redirect", "/")
        query = parse_qs(environ["QUERY_STRING"])
        campaign = self.campaigns.get((query["user"][0], query["room"][0]))
        if campaign is None or name not in campaign.members:
            return False
        self.sockets[sid] = campaign.members[name]
        arrival = {"client": sid, "player": self.sockets[sid].id}
        return await self.relay(sid, "Client.Connected", arrival)

    async def disconnect(self, sid, _reason):
        if sid in self.sockets:
            await self.relay(sid, "Client.Disconnected", {"client": sid})
            del self.sockets[sid]

    async def dispatch(self, event, sid, *payload):
        self.received.append(event)
        try:
            assert event not in self.failing
            handler = getattr(self, f"on_{event.lower().replace('.', '_')}")
            return await handler(sid, self.sockets[sid], *payload)
        except (AssertionError, AttributeError, KeyError, TypeError):
            return self.sio.not_handled

    def others(self, sid):
        campaign = self.sockets[sid].campaign
        return [(s, m) for s, m in self.sockets.items() if s != sid and m.campaign is campaign]

    async def relay(self, sid, event, payload, to=lambda _: True):
        for other, member in self.others(sid):
            if to(member):
                await self.send(other, event, payload)

    async def relay_here(self, sid, event, payload, to=lambda _: True):
        here = self.sockets[sid].location
        await self.relay(sid, event, payload, lambda member: member.location is here and to(member))

    # Locations and people

    async def on_location_load(self, sid, me, whole=True):
        campaign, location = me.campaign, me.location
        await self.send(sid, "CLEAR" if whole else "PARTIAL-CLEAR")
        if whole:
            info = {"name": campaign.name, "creator": campaign.creator, "isLocked": False}
            more = {"invitationCode": campaign.code, "features": campaign.features, "mods": []}
            await self.send(sid, "Room.Info.Set", info | more)
        members = [self.member_info(member, me) for member in campaign.members.values()]
        await self.send(sid, "Players.Info.Set", members)
        listed = {
            id_: {"id": id_, "name": it.name, "archived": False}
            for id_, it in campaign.locations.items()
        }
        first = self.told.setdefault((sid, location.id), dict(location.options))
        options = {"options": first if whole else location.options}
        await self.send(sid, "Location.Set", listed[location.id] | options)
        if whole or not me.dm:
            defaults = self.told.setdefault(sid, dict(campaign.defaults))
            known = campaign.locations.values() if me.dm else [location]
            options = {"active": location.id, "locations": {it.id: it.options for it in known}}
            await self.send(sid, "Locations.Settings.Set", {"default": defaults} | options)
        await self.send(sid, "Board.Locations.Set", list(listed.values()))
        here = [placed for placed in self.shapes.values() if placed.location is location]
        layers = [
            layer | {"shapes": [it.seen_by(me) for it in here if it.layer == layer["name"]]}
            for layer in FLOOR["layers"]
            if me.dm or layer["name"] != "dm"
        ]
        await self.send(sid, "Board.Floor.Set", FLOOR | {"layers": layers})
        if location.initiative:
            await self.send(sid, "Initiative.Set", location.initiative)
        await self.send(sid, "Location.Loaded")

    def member_info(self, member, reader):
        core = {"id": member.id, "name": member.name, "role": member.role}
        info = {"core": core | {"location": member.location.id}}
        if reader.dm:
            info["clients"] = [{"client": sid} for sid in self.sockets_of(member)]
        return info

    async def on_location_new(self, sid, me, name):
        me.location = self.add_location(me.campaign, name)
        await self.on_location_load(sid, me, whole=False)

    async def on_location_change(self, _, me, change):
        moved = [me.campaign.members[name] for name in change["users"] if me.dm]
        for member in moved:
            member.location = me.campaign.locations[change["location"]]
            await self.tell(member, "Location.Change.Start")
        for member in moved:
            for sid in self.sockets_of(member):
                await self.on_location_load(sid, member, whole=False)

    async def on_location_options_set(self, sid, me, change):
        if "location" in change:
            location = me.campaign.locations[change["location"]]
            location.options = dict.fromkeys(DEFAULTS) | location.options | change["options"]
            await self.relay_here(sid, "Location.Options.Set", change)
        else:
            me.campaign.defaults |= change["options"]
            self.told[sid] = dict(me.campaign.defaults)
            await self.relay(sid, "Location.Options.Set", change)

    async def on_player_role_set(self, sid, me, change):
        member = next(m for m in me.campaign.members.values() if m.id == change["player"])
        member.role = change["role"]
        for other in self.sockets_of(member):
            await self.sio.disconnect(other, NAMESPACE)
        await self.send(sid, "Player.Role.Set", change)
        await self.relay(sid, "Player.Role.Set", change, lambda other: other.dm)

    async def on_client_viewport_set(self, sid, _, viewport):
        await self.relay(sid, "Client.Viewport.Set", {"client": sid, "viewport": viewport})

    async def on_client_options_location_set(self, sid, _, view):
        move = {"client": sid, "position": view["position"]}
        await self.relay_here(sid, "Client.Move", move, lambda other: other.dm)

    async def on_room_features_chat_set(self, sid, me, enabled):
        me.campaign.features["chat"] = enabled
        await self.relay(sid, "Room.Features.Chat.Set", enabled)

    async def on_initiative_active_set(self, sid, me, active):
        blank = {"location": me.location.id, "round": 0, "turn": 0, "sort": 0, "data": []}
        me.location.initiative = blank | {"isActive": active}
        await self.relay_here(sid, "Initiative.Active.Set", active)

    async def on_chat_add(self, sid, _, line):
        await self.relay(sid, "Chat.Add", line)

    async def on_dice_roll_result(self, sid, _, roll):
        audience = {"all": lambda _: True, "dm": lambda other: other.dm, "none": lambda _: False}
        await self.relay(sid, "Dice.Roll.Result", roll, audience[roll["shareWith"]])

    # Shapes

    async def on_shape_add(self, sid, me, added):
        shape, layer = added["shape"], added["layer"]
        assert shape.keys() >= SHAPE_FIELDS
        assert isinstance(shape.get("line_width", 0), int) or shape["type_"] == "line"
        if added["floor"] != FLOOR["name"] or not (me.dm or layer in EDITABLE):
            return
        placed = Placed(shape, me.location, layer)
        if not added["temporary"]:
            assert shape["uuid"] not in self.shapes
            shape["custom_data"] = []
            self.shapes[shape["uuid"]] = placed
        for other, member in self.others(sid):
            if member.location is me.location and (member.dm or layer != "dm"):
                await self.send(other, "Shape.Add", added | {"shape": placed.seen_by(member)})

    async def on_shape_get(self, _, me, uuid):
        return {"shape": self.shapes[uuid].seen_by(me)}

    async def on_shapes_position_update(self, sid, me, update):
        for move in [] if update["temporary"] else update["shapes"]:
            placed = self.shapes.get(move["uuid"])
            if placed and placed.allows(me, "movement_access"):
                (x, y), *later = move["position"]["points"]
                placed.shape |= {"x": x, "y": y, "angle": move["position"]["angle"]}
                placed.shape |= {"vertices": json.dumps(later)} if later else {}
        await self.relay_here(sid, "Shapes.Position.Update", update["shapes"])

    async def on_shapes_remove(self, sid, me, removal):
        uuids = removal["uuids"]
        if not removal["temporary"]:
            uuids = [uuid for uuid in uuids if uuid in self.shapes]
            if not uuids or not all(self.shapes[uuid].allows(me) for uuid in uuids):
                return
            for uuid in uuids:
                del self.shapes[uuid]
        await self.relay_here(sid, "Shapes.Remove", uuids)

    async def on_shapes_layer_change(self, sid, _, change):
        for uuid in change["uuids"]:
            self.shapes[uuid].layer = change["layer"]
        await self.relay_here(sid, "Shapes.Layer.Change", change)

    async def on_shape_text_value_set(self, sid, _, change):
        if not change["temporary"]:
            self.shapes[change["uuid"]].shape["text"] = change["text"]
        await self.relay_here(sid, "Shape.Text.Value.Set", change)

    async def on_shape_options_name_set(self, sid, _, change):
        placed = self.shapes[change["shape"]]
        placed.shape["name"] = change["value"]
        to = (lambda _: True) if placed.shape["name_visible"] else placed.allows
        await self.relay_here(sid, "Shape.Options.Name.Set", change, to)

    async def on_shape_options_locked_set(self, sid, _, change):
        self.shapes[change["shape"]].shape["is_locked"] = change["value"]
        await self.relay_here(sid, "Shape.Options.Locked.Set", change)

    async def on_shape_options_tracker_create(self, sid, _, tracker):
        self.shapes[tracker["shape"]].shape["trackers"].append(dict(tracker))
        await self.relay_here(sid, "Shape.Options.Tracker.Create", tracker)

    async def on_shape_options_tracker_update(self, sid, _, change):
        for tracker in self.shapes[change["shape"]].shape["trackers"]:
            tracker |= change if tracker["uuid"] == change["uuid"] else {}
        await self.relay_here(sid, "Shape.Options.Tracker.Update", change)

    async def on_shape_customdata_add(self, sid, _, datum):
        placed = self.shapes[datum["shapeId"]]
        placed.shape["custom_data"].append(datum)
        await self.relay_here(sid, "Shape.CustomData.Add", datum, placed.allows)

    # Notes

    async def on_note_new(self, _, me, note):
        assert {"title", "text", "rooms", "showOnHover", "showIconOnShape"} <= note.keys()
        dropped = {"creator": me.name, "tags": [], "access": [], "shapes": []}
        self.notes.setdefault(note["uuid"], note | dropped)

    async def on_note_get(self, _, me, uuid):
        note = self.notes.get(uuid)
        return note if note and may(note, me.name, "can_view") else None

    async def on_note_search(self, _, me, search):
        found = [
            {key: note[key] for key in ("uuid", "title", "creator", "tags")}
            for _, note in sorted(self.notes.items())
            if may(note, me.name, "can_view")
            and note["rooms"][0]["roomName"] == me.campaign.name
            and search["search"] in note["title"].lower()
        ]
        return [found, len(found)]

    def editable(self, me, uuid):
        note = self.notes.get(uuid)
        return note if note and may(note, me.name, "can_edit") else None

    async def tell_readers(self, sid, note, event, payload):
        await self.relay(sid, event, payload, lambda other: may(note, other.name, "can_view"))

    async def on_note_text_set(self, sid, me, change):
        if note := self.editable(me, change["uuid"]):
            note["text"] = change["value"]
            await self.tell_readers(sid, note, "Note.Text.Set", change)

    async def on_note_title_set(self, sid, me, change):
        if note := self.editable(me, change["uuid"]):
            note["title"] = change["value"]
            await self.tell_readers(sid, note, "Note.Title.Set", change)

    async def on_note_shape_add(self, sid, me, link):
        if note := self.editable(me, link["note_id"]):
            note["shapes"].append(link["shape_id"])
            self.shapes[link["shape_id"]].shape["notes"].append(note)
            await self.tell_readers(sid, note, "Note.Shape.Add", link)

    async def on_note_remove(self, sid, me, uuid):
        if note := self.editable(me, uuid):
            del self.notes[uuid]
            await self.tell_readers(sid, note, "Note.Remove", uuid)

    async def on_note_access_add(self, sid, me, grant):
        if note := self.editable(me, grant["note"]):
            note["access"].append({key: grant[key] for key in ("name", "can_view", "can_edit")})
            await self.relay(sid, "Note.Add", note, lambda m: grant["name"] in ("default", m.name))

    async def on_note_access_remove(self, sid, me, change):
        if note := self.editable(me, change["uuid"]):
            note["access"] = [entry for entry in note["access"] if entry["name"] != change["value"]]
            if may(note, "default", "can_view"):
                await self.relay(sid, "Note.Access.Remove", change)
            else:
                await self.relay(
                    sid, "Note.Remove", note["uuid"], lambda m: m.name == change["value"]
                )

    async def on_note_access_edit(self, sid, me, grant):
        """Only as Overland uses it: to turn on or off what everyone may see."""
        if note := self.editable(me, grant["note"]):
            everyone = next(entry for entry in note["access"] if entry["name"] == "default")
            saw = {m.name: may(note, m.name, "can_view") for _, m in self.others(sid)}
            everyone |= {key: grant[key] for key in ("can_view", "can_edit")}
            for other, member in self.others(sid):
                if saw[member.name] == may(note, member.name, "can_view"):
                    await self.send(other, "Note.Access.Edit", grant)
                elif grant["can_view"]:
                    await self.send(other, "Note.Add", note)
                else:
                    await self.send(other, "Note.Remove", note["uuid"])


@asynccontextmanager
async def serve():
    server, app = StandIn(), web.Application()
    app.add_routes(server.routes())
    server.sio.attach(app)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    server.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield server
    finally:
        await server.sio.shutdown()
        await runner.cleanup()
