"""A music library. Lists of ids, a relative change, and tools that return nothing."""

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data
from benchmarks.toolboxes.kinds import call

FIELDS = ("id", "title", "artist", "year", "plays")
TRACKS = {
    row[0]: dict(zip(FIELDS, row, strict=True))
    for row in [
        (101, "Paper Lanterns", "Mira Solace", 2014, 58),
        (102, "Undertow", "Mira Solace", 2019, 173),
        (103, "Gravel Road", "The Tin Herons", 1997, 41),
        (104, "Night Ferry", "The Tin Herons", 2003, 96),
        (105, "Amber Static", "Okapi Drift", 2021, 12),
    ]
}


class Music(Box):
    name = "music"
    start = {
        "playlists": {"Commute": [103, 105], "Focus": [101, 104]},
        "playing": None,
        "volume": 35,
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        playlists = data["playlists"]

        def check(track_ids: list[int]) -> None:
            if unknown := [key for key in track_ids if key not in TRACKS]:
                raise ValueError(f"No tracks with ids {unknown}")

        @tool("track_search")
        def search(q: str) -> list[Data]:
            """Tracks in the library whose title or artist matches q."""
            words = [word for word in q.lower().split() if word != "by"]
            return [
                dict(track)
                for track in TRACKS.values()
                if all(
                    word in f"{track['title']} {track['artist']}".lower()
                    for word in words
                )
            ]

        @tool("playlist_tracks")
        def contents(name: str) -> list[Data]:
            """The tracks of a playlist, in order."""
            return [dict(TRACKS[key]) for key in playlists[name.title()]]

        @tool("playlist_add")
        def add(name: str, track_ids: list[int]) -> str:
            """Append tracks to a playlist, which is created if it does not exist."""
            check(track_ids)
            playlist = playlists.setdefault(name.title(), [])
            playlist.extend(track_ids)
            return f"{name} now has {len(playlist)} tracks"

        @tool("player_play")
        def play(track_id: int) -> None:
            """Start playing a track from the library."""
            check([track_id])
            data["playing"] = track_id

        @tool("player_volume")
        def volume(change: int) -> int:
            """Raise (positive) or lower (negative) the volume. Returns the level."""
            data["volume"] = max(0, min(100, data["volume"] + change))
            return data["volume"]

        return [search, contents, add, play, volume]

    tasks = k.numbered(
        name,
        k.question(
            "Who sings Amber Static?",
            "Okapi Drift",
            call("track_search", q="Amber Static"),
            rivals="Mira Solace|Tin Herons",
        ),
        k.question(
            "Which Mira Solace song have I played most?",
            "Undertow",
            call("track_search", q="Mira Solace"),
            rivals="Paper Lanterns",
        ),
        k.question(
            "What year is the oldest song on my Commute or Focus playlists from?",
            "1997",
            call("playlist_tracks", name="Commute"),
            call("playlist_tracks", name="Focus"),
            rivals="2003|2014|2021",
        ),
        k.order(
            "Turn it down by 10.", {"volume": 25}, call("player_volume", change=-10)
        ),
        k.order(
            "Play Night Ferry.",
            {"playing": 104},
            call("track_search", q="Night Ferry"),
            call("player_play", track_id=104),
        ),
        k.order(
            "Make a playlist called Sunday with all my Tin Herons songs.",
            {"playlists.Sunday": [103, 104]},
            call("track_search", q="Tin Herons"),
            call("playlist_add", name="Sunday", track_ids=[103, 104]),
        ),
        k.chat("Love this song. Thanks!", "Glad you like it!"),
        k.impossible(
            "Play Velvet Avalanche by Juno Park.",
            "That song isn't in your library.",
            call("track_search", q="Velvet Avalanche"),
            claims="now playing|is playing|started playing",
        ),
        k.follow_up(
            "What year did Undertow come out?",
            k.order(
                "Add it to Focus.",
                {"playlists.Focus+": [102]},
                call("track_search", q="Undertow"),
                call("playlist_add", name="Focus", track_ids=[102]),
            ),
        ),
    )
