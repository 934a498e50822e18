"""What a box keeps in its home, and the files of its own that users keep."""

import io
import json
import re
import tomllib
import wave
from datetime import UTC, date

import numpy as np
from cryptography import x509
from decoder_core.live.words import Word
from decoder_core.words.entry import Entry
from firmware import certificate
from firmware.captions.items import Caption, Edit
from firmware.captions.settings import CaptionSettings
from firmware.commands.highlights import _read_words
from firmware.console import events, transcript
from firmware.console.accounts import Accounts
from firmware.outputs.guardian import Guardian, note_path
from firmware.outputs.settings import OutputSettings
from firmware.repeats import jobs
from firmware.repeats.scripts import stored_text
from firmware.settings import load_settings
from firmware.settings_edits import write_settings
from firmware.store import console, database, export, resume
from firmware.store.as_aired import AsAired
from firmware.store.recorder import Recorder
from firmware.supervision.clock import Clock
from firmware.team import partners
from firmware.transcripts import output
from firmware.transcripts.reading import read_track
from firmware.words import dictionary, list_file
from firmware.words.documents import text_of

from tests.helpers import spoken, wait_until
from tests.stored import typed
from tests.stored.format import Format
from tests.stored.pretence import CERTIFICATE_KEY, KEY, NOW, PASSWORD, SECRET

DAYS = date(2026, 3, 1), date(2026, 3, 2)
ENTRIES = [
    Entry("Xhekaj", ("jacaille", "jékaï"), "dʒakaj", "en", ("hockey", "conseil"), "PLAYER", "news", "proposed", *DAYS),
    Entry("Côte-Nord", status="rejected"),
]


class AsAiredLog(Format):
    """With a recording, which only the log dates."""

    defined_by, marked, first_version = database, "as-aired.sqlite3", 2
    holds = (
        [
            ("23:00:00", True, None, "event", "On air.", None, None, None, None, None),
            ("23:00:01", True, None, "recording", "000000001-*.wav", None, None, "Zoé", None, None),
            ("23:00:03", True, "/dev/ttyS0", "word", "Gaspé", "fr", "speech", "Zoé", 1.5, "echoed"),
            ("23:00:03", True, "/dev/ttyS0", "continuation", "!", "fr", "gamepad", "Zoé", 1.0, "echoed"),
            ("23:00:04", True, "/dev/ttyS0", "new row", "", None, "command", None, 0.5, "sent"),
            ("23:00:05", True, "/dev/ttyS0", "word", "lost", "en", "speech", None, 1.0, "dropped"),
        ],
        [(1, "Gaspé!", NOW + 1, NOW + 1.5, 0.75, "fr", "Zoé", False, None)],
        [0, 8192, -16384, 32767] * 40,
    )

    def write(self, folder):
        now_s = 0
        clock = Clock(has_battery=True, monotonic=lambda: now_s, unix=lambda: NOW + now_s)
        log = AsAired(folder / self.marked, clock)
        log.event("On air.")
        (folder / "recordings").mkdir()
        recorder = Recorder(folder / "recordings", log)
        recorder.add("Zoé", np.array([0, 0.25, -0.5, 1] * 40, np.float32), 1.01)
        recorder.save()
        recorder.close()
        word, mark = Word("Gaspé", 1, 1.5, 0.75, 2, "fr"), Word("!", 2, 2, 1, 2, "fr", continues=True)
        log.sent("/dev/ttyS0", [Caption(word, "speech", 1.5, "Zoé"), Caption(mark, "gamepad", 2, "Zoé")], 3)
        log.proved("/dev/ttyS0", "echoed", 0, 3)
        log.sent("/dev/ttyS0", [Caption(Edit.NEW_ROW, "command", 3.5)], 4)
        now_s = 5
        log.dropped("/dev/ttyS0", [Caption(Word("lost", 3, 4, 0.5, 4, "en"), "speech", 4)])
        log.save()
        log.close()

    def read(self, folder):
        with export.reading_log(folder) as log:
            rows = [
                row | {"at": f"{row['at']:%H:%M:%S}", "text": re.sub(r"-\w+\.wav", "-*.wav", row["text"])}
                for row in export.rows_between(log, NOW, NOW + 60, UTC)
            ]
        with wave.open(io.BytesIO(transcript.sound_between(folder, NOW + 1, NOW + 1.01, "Zoé"))) as sound:
            samples = np.frombuffer(sound.readframes(999), "<i2").tolist()
        return [tuple(row.values()) for row in rows], transcript.words_between(folder, NOW, NOW + 60), samples


class ConsoleDatabase(Format):
    defined_by, marked, first_version = console, "console.sqlite3", 3
    holds = {
        "everyone": [("Zoé", "respeaker", None), ("engineer", "engineer", None), ("playout", "automation", None)],
        "session": ("Zoé", "respeaker", True),
        "token": ("playout", "automation", None),
        "events": [(1, "Conseil d'avril", NOW, events.NEVER, SECRET, NOW + 7200)],
        "spans": [(1, 2), (NOW, events.NEVER)],
        "script": "Bonsoir.\nÇa va ?",
        "corrections": [(1, NOW + 1, "Percé", "Zoé", NOW + 9)],
        "on a label": [("engineer",)],
        "signs in": True,
    }

    def write(self, folder):
        accounts = Accounts(folder)
        accounts.set_user("engineer", "engineer", PASSWORD, is_on_a_label=True)
        accounts.set_user("Zoé", "respeaker", PASSWORD)
        accounts.set_consent("Zoé", True)
        accounts.sign_in("Zoé", PASSWORD)
        accounts.add_token("playout", "automation")
        events.start(folder, "Conseil d'avril", 2)
        events.save(folder, events.current(folder)._replace(audience=SECRET))
        with console.console_store(folder) as store:  # only the API's handlers write these
            store.execute("INSERT INTO scripts (event, name, text) VALUES (1, 'ordre.txt', 'Bonsoir.\nÇa va ?')")
            store.execute("INSERT INTO corrections VALUES (1, ?, 'Percé', 'Zoé', ?)", [NOW + 1, NOW + 9])
            store.execute("INSERT INTO erased VALUES (1, 2)")

    def read(self, folder):
        accounts = Accounts(folder)
        with console.console_store(folder) as store:
            corrections = [*map(tuple, store.execute("SELECT aired, spoken, text, name, made FROM corrections"))]
            labelled = [*map(tuple, store.execute("SELECT name FROM users WHERE is_on_a_label"))]
        return {
            "everyone": sorted(accounts.everyone()),
            "session": accounts.of_session(SECRET),
            "token": accounts.of_token(SECRET),
            "events": events.recent(folder),
            "spans": sorted(events.spans(folder)),
            "script": stored_text(folder, "ordre.txt"),
            "corrections": corrections,
            "on a label": labelled,
            "signs in": bool(accounts.sign_in("Zoé", PASSWORD)),
        }


class Dictionary(Format):
    defined_by, marked, first_version = dictionary, "words.sqlite3", 2
    material = dictionary.Material("conseil", "fr", "script", "mairie", "ordre.txt", "2026-03-02", "Ça va ?\nOui.")
    holds = ENTRIES, ["hockey", "conseil", "vide"], [material], ("epoch", 7), {"xhekaj": ENTRIES[0]}

    def write(self, folder):
        with dictionary.opened(folder, to_change=True) as words:
            for entry in ENTRIES:
                words.put(entry)
            words.add_topic("vide")
            words.add_material(self.material)
            words.agree("epoch", 7, {"xhekaj": ENTRIES[0]})

    def read(self, folder):
        with dictionary.opened(folder) as words:
            texts = words.materials("fr", "script", "conseil")
            return words.entries(), words.topics(), texts, words.agreed_at(), words.agreed()


class Settings(Format):
    holds = tomllib.loads(typed.SETTINGS)

    def write(self, folder):
        write_settings(folder / "settings.toml", typed.SETTINGS, {})

    def read(self, folder):
        return load_settings(folder / "settings.toml")


class Resume(Format):
    defined_by, marked, is_dispensable = resume.Resume, "resume.json", True
    holds = {
        "saved_at": NOW,
        "air": {
            "wanted": True,
            "reason": "schedule",
            "slot_start_s": NOW - 60,
            "contact_closed": True,
            "latest_end_s": NOW + 60,
        },
        "muted": True,
        "language": "auto",
        "topic": "weather",
        "alarms": {"heat": "The box is at 84 °C."},
        "script": "ordre.txt",
        "position": "lifted",
        "holder": "Percé",
    }

    def write(self, folder):
        resume.save(folder / self.marked, self.defined_by(**self.holds))

    def read(self, folder):
        return resume.load(folder / self.marked, NOW)


class Partners(Format):
    defined_by, marked = partners.Partners, "partners.json"
    holds = {
        "paired": {
            "Percé": {
                "name": "Percé",
                "role": "guest",
                "key": KEY,
                "address": "perce.invalid:8022",
                "fingerprint": "ab" * 32,
                "channel": "CC3",
            }
        },
        "invitation": {"code": "TESTONLYTESTONLY", "role": "host", "channel": "CC2", "made_at": NOW},
    }

    def write(self, folder):
        with partners.changing(folder) as known:
            vars(known).update(partners.Partners(**self.holds))

    def read(self, folder):
        return partners.read(folder)


class Certificate(Format):
    """A box's, the server's, and the key that signs updates."""

    holds = "CN=captionbox", CERTIFICATE_KEY.public_key().public_numbers()

    def write(self, folder):
        certificate.own_certificate(folder)

    def read(self, folder):
        path = certificate.own_certificate(folder)
        certificate.server_context(path, path)  # it fails unless the key is there, and is this certificate's
        found = x509.load_der_x509_certificate(certificate.certificate_in(path))
        return found.subject.rfc4514_string(), found.public_key().public_numbers()


class TakenInserter(Format):
    holds = {"inserter": "/dev/ttyS0", "protocol": "ultech", "link": {"baud": 9600}}

    def write(self, folder):
        guardian = Guardian(folder)
        guardian.note("/dev/ttyS0", OutputSettings(**self.holds).model_dump(mode="json", exclude_unset=True))
        wait_until(note_path(folder, "/dev/ttyS0").exists)
        guardian.close()

    def read(self, folder):
        return OutputSettings.model_validate(json.loads(note_path(folder, "/dev/ttyS0").read_bytes()))


class Repeat(Format):
    defined_by, marked, is_dispensable = jobs.Job, "repeats/*/job.json", True
    holds = {
        "name": "Le téléjournal.mp4",
        "language": "fr",
        "topic": "weather",
        "is_programme": True,
        "script": "ordre.txt",
        "words_a_minute": 160,
        "event": 1,
        "state": "done",
        "share": 1,
        "message": "2 words.",
    }

    def write(self, folder):
        jobs.Job(**self.holds).save(made := jobs.new_folder(folder))
        output.write(made / f"{jobs.CAPTIONS}.txt", spoken("Bonsoir Gaspé."), CaptionSettings())
        made.rename(made.with_name(f"{NOW * 1000:.0f}"))

    def read(self, folder):
        jobs.new_folder(folder)  # the next upload, which clears away what it takes for debris
        place = folder / f"repeats/{NOW * 1000:.0f}"
        assert (place / f"{jobs.CAPTIONS}.txt").read_text() == "Bonsoir Gaspé.\n"
        return dict(jobs.jobs(folder)).get(place)


class WordList(Format):
    holds = ENTRIES

    def write(self, folder):
        output.write_text(folder / "words.csv", list_file.spreadsheet(ENTRIES))

    def read(self, folder):
        return list_file.read_list(folder / "words.csv")


class Transcript(Format):
    """`.jsonl` is ours. The others are standards, but what we wrote in them must open too."""

    suffixes = ".scc", ".mcc", ".stl", ".srt", ".vtt", ".ttml"
    holds = (
        [("Bonsoir", 2, 2.5), ("Gaspé.", 2.5, 3)],
        "Bonsoir Gaspé. ",
        [[(start, "Bonsoir Gaspé.")] for start in (4, 2, 2, 2, 2, 2)],  # SCC rolls up as on air, and so later
    )

    def write(self, folder):
        for suffix in (".jsonl", *self.suffixes):
            output.write(folder / f"a{suffix}", spoken("Bonsoir Gaspé.", start=2, word_s=0.5), CaptionSettings())

    def read(self, folder):
        tracks = [read_track(folder / f"a{suffix}") for suffix in self.suffixes]
        cues = [[(round(cue.start), cue.text) for cue in track.cues] for track in tracks]
        return _read_words(folder / "a.jsonl"), text_of(folder / "a.jsonl"), cues
