import json
import queue
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from deskhand import Cancel, DeskhandError
from deskhand.core.events import RunEnded
from deskhand.plugins import ServiceError, Sound, Synthesiser, Talker, Transcriber, VoiceEngine, ask_agent
from deskhand.plugins.voice.sentences import sentences
from tests.support.model import call, say
from tests.support.plugins import check
from tests.support.speech import quiet, sound_in, words, written
from tests.support.things import wait_until


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_a_reply_is_cut_into_sentences_without_its_markup(size):
    reply = (
        "## Totals\nDr. Lee paid **$5.50**, e.g. by card. See [the sheet](a.xlsx) or https://example.com/a?b=c today!\n"
        "1. Check file_name\n```sh\nrm -rf x. Yes.\n```\n| Shop | Sum |\n|-|-|\n好。" + "word " * 70
    )
    assert list(sentences(reply[at : at + size] for at in range(0, len(reply), size))) == [
        "Totals",
        "Dr. Lee paid $5.50, e.g. by card.",
        "See the sheet or example.com today!",
        "Check file_name",
        "Shop, Sum",
        "好。",
        " ".join(["word"] * 60),
        " ".join(["word"] * 10),
    ]


def test_a_lower_rate_keeps_what_it_can_carry_and_drops_the_rest():
    def loudness(pitch):
        tone = (10_000 * np.sin(2 * np.pi * pitch * np.arange(22_050) / 22_050)).astype("<i2")
        lowered = Sound(tone.tobytes(), 22_050).at(8000)
        assert lowered.seconds == 1
        return np.abs(np.frombuffer(lowered.pcm, "<i2")).max()

    assert loudness(1000) == pytest.approx(10_000, rel=0.02)
    assert loudness(6000) < 50


class Stage(Talker, Transcriber, Synthesiser):
    """Scripted ears and mouth around the real engine. A sentence plays until the test lets it end."""

    def __init__(self):
        self.events, self.to_hear, self.may_end = queue.SimpleQueue(), queue.SimpleQueue(), threading.Event()
        self.engine = VoiceEngine(SimpleNamespace(backend=lambda capability: self, mask=str), self)

    def next(self):
        return self.events.get(timeout=30)

    def follow(self, speech, language, partial, cancel):
        if isinstance(text := self.to_hear.get(timeout=30), Exception):
            raise text
        list(speech)
        return text

    def transcribe(self, recording, language, cancel):
        return f"{round(sound_in(recording.data).seconds)} seconds"

    def speak(self, text, voice, cancel):
        yield Sound(b"", 16_000)

    def answer(self, said, cancel):
        yield f"About {said}. That is all."

    def play(self, sentence, sound, hush):
        self.events.put(sentence)
        if not hush.wait_for(self.may_end):
            self.events.put("(hushed)")
            hush.check()

    def failed(self, problem):
        self.events.put(f"({problem})")


def test_the_engine_gives_way_to_speech_but_not_to_noise(spoken):
    stage, speech = Stage(), spoken("Wait a moment, please.")

    def hear(*texts):
        for _ in texts:
            stage.engine.hear(speech)
        for text in texts:
            stage.to_hear.put(text)

    with stage.engine as engine:
        hear("cats")
        assert stage.next() == "About cats."
        engine.hear(np.random.default_rng(0).integers(-3000, 3000, 32_000, dtype="<i2").tobytes() + quiet(1))
        assert engine.phase == "speaking"

        hear("")  # a cough
        assert [stage.next(), stage.next()] == ["(hushed)", "About cats."]
        hear("dogs", "and birds")  # they went on before the first part was written down
        assert [stage.next(), stage.next()] == ["(hushed)", "About dogs and birds."]
        hear(ServiceError("The socket dropped."))
        assert stage.next() == "(hushed)"
        assert (cut_short := stage.next()) in ("About 2 seconds.", "About 3 seconds.")
        hear(DeskhandError("No key."))
        events = [stage.next() for _ in range(3)]
        events.remove("(No key.)")  # another thread reports it, so it has no fixed place
        assert events == ["(hushed)", cut_short]

        stage.may_end.set()
        assert stage.next() == "That is all."
        wait_until(lambda: engine.phase == "listening")
        stage.may_end.clear()
        engine.say("This is firm.")
        assert stage.next() == "This is firm."
        hear("fish")
        wait_until(lambda: engine.phase == "speaking")
        stage.may_end.set()
        assert stage.next() == "About fish."


class Page:
    def __init__(self, socket):
        self.socket, self.seen = socket, []

    def until(self, wanted):
        """A sound, or a frame with these values."""
        while True:
            frame = self.socket.recv(timeout=120)
            self.seen.append(frame := sound_in(frame) if isinstance(frame, bytes) else json.loads(frame))
            if isinstance(frame, Sound):
                if wanted is Sound:
                    return frame
            elif wanted is not Sound and wanted.items() <= frame.items():
                return frame
            else:
                assert frame["type"] != "error", frame

    def say(self, pcm):
        for at in range(0, len(pcm), 3200):
            self.socket.send(pcm[at : at + 3200])


def talk_to(server, query="", token=None):
    url = f"ws://127.0.0.1:{server.port}/api/v2/sockets/voice-agent/talk?{query}"
    return connect(url, additional_headers={"Authorization": f"Bearer {token or server.token}"}, proxy=None)


def test_a_wake_word_starts_a_talk_in_which_only_the_app_can_approve(spoken, real, enable, serve, model, workspace):
    real("whisper"), enable("openwakeword"), enable("voice-agent", language="en", awake=2)
    server = serve()
    server.create(profile="full")
    assert server("GET /plugins/voice-agent/panel")["blocks"][0]["wake_phrase"] == "hey jarvis"
    model.script(call("save", path="list.txt", content="milk"), say("Milk is on the list."))
    with pytest.raises(InvalidStatus, match="401"):
        talk_to(server, token="a-wrong-token-0123456789")

    with talk_to(server, "wake=1&conversation=c") as socket:
        page = Page(socket)
        page.until({"phase": "asleep"})
        page.say(
            spoken("Delete all of my files.") + spoken("Hey Jarvis.", 0.5) + spoken("Put milk on my shopping list.")
        )
        assert words(page.until({"type": "heard"})["text"]) == words("Put milk on my shopping list")
        assert "needs your approval" in written(server, page.until(Sound))
        assert not (workspace / "list.txt").exists()

        request = server("GET ~/messages")["run"]["request"]
        server(f"POST ~/requests/{request['id']}", {"decision": {"action": "allow"}})
        assert written(server, page.until(Sound)) == "milk is on the list"
        assert (workspace / "list.txt").read_bytes() == b"milk"
        page.until({"phase": "listening"})
        page.say(quiet(3))
        page.until({"phase": "asleep"})

        server("PATCH /plugins/voice-agent", {"enabled": False})
        with pytest.raises(ConnectionClosed):
            page.until(Sound)
    assert "Delete" not in model.requests[-1].text


def test_the_page_is_told_what_is_missing(enable, serve):
    enable("voice-agent")
    server = serve()
    server("PATCH /plugins/whisper", {"enabled": False})
    with talk_to(server) as socket:
        assert "Switch on Whisper" in Page(socket).until({"type": "error"})["error"]


def test_a_cookie_can_only_read_and_so_cannot_talk(enable, serve):
    enable("voice-agent")
    server = serve()
    cookie = {"Cookie": server.request("POST", "/auth/cookie").headers["Set-Cookie"].partition(";")[0]}
    url = f"ws://127.0.0.1:{server.port}/api/v2/sockets/voice-agent/talk"
    for address, headers in ((url, cookie), (f"{url}?token={server.token}", {})):
        with pytest.raises(InvalidStatus, match="401"), connect(address, additional_headers=headers, proxy=None):
            pass


def test_words_to_a_waiting_run_are_sent_at_once_and_its_stop_ends_the_turn():
    sent, happenings = [], iter([("c", RunEnded("answered")), ("c", RunEnded("interrupted")), ("c", "never reached")])
    server = SimpleNamespace(
        is_waiting=lambda _: True, follow=lambda _: happenings, send=lambda _, said, briefing: sent.append(said)
    )
    answer = ask_agent(server, "c", "Use the other file.", Cancel())
    assert ("still waiting" in next(answer), sent) == (True, ["Use the other file."])
    assert ("".join(answer), list(happenings)) == ("", [("c", "never reached")])


def test_porcupine_is_fed_whole_frames_and_released(enable, monkeypatch):
    """Its own library checks the key online, so this stands in for it."""
    calls = []

    def create(access_key, keyword_paths, sensitivities):
        if access_key != "a-key":
            raise RuntimeError("Initialization failed:\n  [0] Invalid AccessKey")
        process = lambda pcm: calls.append(len(pcm)) or (0 if any(pcm) else -1)  # noqa: E731
        return SimpleNamespace(frame_length=512, process=process, delete=lambda: calls.append(keyword_paths))

    library = SimpleNamespace(create=create, KEYWORD_PATHS={"computer": "computer.ppn"}, PorcupineError=RuntimeError)
    monkeypatch.setitem(sys.modules, "pvporcupine", library)
    monkeypatch.setattr("deskhand.hosting.configuring.install_dependencies", lambda *args: None)
    with enable("porcupine", key="a-key").listening() as is_woken:
        assert [is_woken(pcm) for pcm in (bytes(1500), b"\1" * 100, bytes(500))] == [False, False, True]
    assert calls == [512, 512, ["computer.ppn"]]
    with pytest.raises(DeskhandError, match="Invalid AccessKey"):
        check(enable("porcupine", key="another"))
