"""The server: it lets clients in, pairs those who wait, and keeps the records and the page."""

import asyncio
import math
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ttt_core.support.errors import InputError
from ttt_core.support.written import tidy_record, write_outputs
from ttt_studies.arena.connection import Connection
from ttt_studies.arena.games import HostedGame
from ttt_studies.arena.journal import Entry
from ttt_studies.arena.page import REFRESH, page
from ttt_studies.arena.pairing import Championship, Scheme
from ttt_studies.arena.protocol import SIGNS, VERSION, Clock, block, check_login
from ttt_studies.arena.records import PAGE, Folder
from ttt_studies.arena.referee import Guest, Referee
from ttt_studies.arena.standings import Standing, standings

MOST_CLIENTS = 200  # macOS lets a process open 256 files
PATIENCE = 60.0  # seconds to log in, and to answer an offer
TICK = 0.5  # seconds between two looks at the page, the disk and those who wait
FAREWELL = REFRESH + 2.0  # seconds within which an open page asks again
HTTP = (
    "HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n"
    "Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'\r\n\r\n"
)


class Server:
    def __init__(
        self,
        game: HostedGame,
        clock: Clock,
        scheme: Scheme,
        folder: Folder,
        patience: float = PATIENCE,
    ) -> None:
        self.game, self.clock, self.scheme, self.folder = game, clock, scheme, folder
        self.standings: list[Standing] = []
        self.guests: dict[str, Guest] = {}
        scheme.records, self.patience = folder.records, patience
        self._terms = {"Protocol_Version": VERSION} | game.terms | clock.terms
        self._lines, self._logins = set[Connection](), set[asyncio.Task[None]]()
        self._stopping, self._failure = asyncio.Event(), list[InputError]()
        self._page, self._shown = "", object()
        self.is_live, self._watched_until = True, 0.0  # the time is on the loop's clock
        self._playing: set[str] = set()  # by name, since one may log in again during its offer

    async def run(self, listener: socket.socket, report: Callable[[], object]) -> None:
        """Until the scheme is over, `stop` is called or a record can't be written.

        If a browser has the standings open, we stay until it has had time to fetch the last page.
        """
        self.loop = asyncio.get_running_loop()
        await self._publish()
        accept = partial(Connection, self._greet)
        door = await self.loop.create_server(accept, sock=listener, backlog=MOST_CLIENTS)
        try:
            while not (self._stopping.is_set() or self.scheme.is_over):
                self._pair()
                await self._publish()
                report()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), TICK)
        finally:
            try:
                await self._hang_up([guest.line for guest in self.guests.values()])
                await self._publish()
                report()
                await asyncio.sleep(self._watched_until - self.loop.time())  # for the last page
            finally:
                door.close()
                await self._hang_up(list(self._lines))
        if self._failure:
            raise self._failure[0]

    def stop(self) -> None:
        self._stopping.set()

    def _greet(self, line: Connection) -> None:
        if len(self._lines) >= MOST_CLIENTS:
            _refuse(line, f"This server has its limit of {MOST_CLIENTS} connections.")
            return
        self._lines.add(line)
        line.gone.add_done_callback(lambda _: self._lines.discard(line))
        timer = self.loop.call_later(self.patience, _refuse, line, "No log-in came in time.")
        line.hear, line.lose = partial(self._first_line, line, timer), timer.cancel

    def _first_line(self, line: Connection, timer: asyncio.TimerHandle, text: str) -> None:
        timer.cancel()
        line.hear = lambda _: None
        match text.split():
            case ["GET", _, _]:
                if self.is_live:
                    self._watched_until = self.loop.time() + FAREWELL
                line.write((HTTP + self._page).encode())
                line.close()
            case _ if self._stopping.is_set():
                _refuse(line, "This server is stopping.")
            case ["LOGIN", name, password]:
                self._logins.add(task := asyncio.create_task(self._log_in(line, name, password)))
                task.add_done_callback(self._logins.discard)
            case ["INFO"]:
                line.send(*block("Info", self._terms))
                line.close()
            case _:
                _refuse(line, "Send LOGIN, a name and a password, with a space between them.")

    async def _log_in(self, line: Connection, name: str, password: str) -> None:
        try:
            check_login(name, password)
        except InputError as error:
            _refuse(line, str(error).partition(", not ")[0].removesuffix(".") + ".")
            return
        try:
            refusal = self.scheme.refusal(name) or await self.folder.accounts.refusal(
                name, password
            )
        except InputError as error:
            self._fail(error)
            return
        earlier = self.guests.get(name)
        if earlier and earlier.referee and earlier.referee.has_started:
            refusal = refusal or "That name is in a game, on another connection."
        if refusal:
            _refuse(line, refusal)
        elif line.is_open:
            if earlier:  # which may have died without a word
                earlier.line.close()
            guest = self.guests[name] = Guest(name, password, line, self.loop.time())
            line.hear, line.lose = partial(self._hear, guest), partial(self._lose, guest)
            line.send(f"LOGIN:{name} OK")
            self._move_on(guest)

    def _hear(self, guest: Guest, text: str) -> None:
        if text == "LOGOUT" and not guest.is_leaving:
            guest.is_leaving = True
            (guest.referee.excuse if guest.referee else self._move_on)(guest)
        elif guest.referee:
            guest.referee.hear(guest, text)
        else:
            guest.overlook()

    def _lose(self, guest: Guest) -> None:
        del self.guests[guest.name]
        if guest.referee:
            guest.referee.lose(guest)

    def _release(self, guest: Guest) -> None:
        self._playing.remove(guest.name)
        self._move_on(self.guests.get(guest.name, guest))

    def _move_on(self, guest: Guest) -> None:
        if guest.is_leaving or self.scheme.refusal(guest.name):
            guest.line.close()
        self.loop.call_soon(self._pair)

    def _pair(self) -> None:
        if self.scheme.is_over:
            self.stop()
        now = self.loop.time()
        busy = self._playing
        free = (x for x in self.guests.values() if x.name not in busy and x.free_since <= now)
        waiting = {guest.name: now - guest.free_since for guest in free}
        while not self._stopping.is_set() and (pair := self.scheme.next_pair(waiting, bool(busy))):
            self._offer([self.guests[name] for name in pair])
            del waiting[pair[0]], waiting[pair[1]]

    def _offer(self, guests: list[Guest]) -> None:
        records, (first, second) = self.folder.records, (guest.name for guest in guests)
        round_ = records.met[first, second] + 1
        number, play = records.new_id(), self.game.start(f"{first} {second} {round_}")
        referee = Referee(
            number, guests, play, self.clock, self._keep, self._release, self.patience
        )
        terms = self._terms | {"Game_ID": str(number), "Name+": first, "Name-": second}
        terms["Round"] = str(round_)
        for guest, sign in zip(guests, SIGNS, strict=True):
            guest.referee = referee
            self._playing.add(guest.name)
            own = self.scheme.terms(guest.name) | {"Your_Turn": sign}
            guest.line.send(*block("Game_Summary", terms | own))

    def _keep(self, record: Entry) -> bool:
        try:
            self.folder.records.add(record)
        except InputError as error:
            self._fail(error)
            return False
        return True

    def _fail(self, error: InputError) -> None:
        self._failure.append(error)
        self.stop()

    async def _hang_up(self, lines: list[Connection]) -> None:
        """Games in progress are dropped, and a championship plays them again."""
        self.stop()
        for task in self._logins:
            task.cancel()
        for guest in self.guests.values():
            if guest.referee:
                guest.referee.abandon()
        for line in lines:
            line.close()
        await asyncio.gather(*(line.gone for line in lines))

    async def _publish(self) -> None:
        """The fit and the disk take their time in a thread, on copies, while games go on."""
        scheme, online = self.scheme, frozenset(self.guests)
        is_live = not (self._stopping.is_set() or scheme.is_over)
        if self._shown == (shown := (len(self.folder.records), online, is_live)):
            return
        results = scheme.results
        latest = [game for game in self.folder.records.latest if game[1] in results]
        title, state = f"{self.game.name}: the {scheme.kind}", scheme.state(online)

        def work() -> None:
            for journal in self.folder.journals:
                journal.sync()
            names = {*scheme.entrants, *online}
            self.standings = standings(results, names, isinstance(scheme, Championship))
            self._page = page(title, state, self.standings, online, latest, is_live)
            with suppress(InputError):  # on Windows a browser may hold it; we try again
                write_outputs({self.folder.path / PAGE: self._page.encode()})
                tidy_record(self.folder.path)
                self._shown = shown

        await asyncio.to_thread(work)
        self.is_live = is_live
        scheme.ratings = {x.name: x.rating for x in self.standings if not math.isnan(x.rating)}


def _refuse(line: Connection, cause: str) -> None:
    line.send(f"LOGIN:incorrect {cause}")
    line.close()
