"""Files that people bring. The settings have every key, so that none can be dropped or renamed unseen."""

SETTINGS = """# Régie 2
lang = "fr"
delay = "long"
model = "/srv/model"
threads = 2
audio = "USB Audio"
audio_channel = 2
inserter = "/dev/ttyUSB0"
protocol = "evertz"
on_air = true
console = "127.0.0.1:8031"
source = "programme"
speaker_marks = false
sound_labels = true
certificate = "/srv/console.pem"
certificate_key = "/srv/console.key"
partner_address = "127.0.0.1:8032"
name = "Gaspé 1"
words = "/srv/words.csv"
script = "/srv/script.txt"
topic = "weather"
topics = ["weather", "sports"]
respeaker = "Zoé"
voice = "Zoé"
agreed_to_recording = ["Zoé"]

[captions]
rows = 2
base_row = 14
lifted_row = 10
channel = "CC3"
erase_after_s = 6
double_codes = false
french_space_before = ":"

[link]
mode = "text"
baud = 9600
framing = "8N1"
dial = "555-0100"
modem_setup = "ATZ"
monitor = "/dev/ttyUSB1"
must_answer = false
reply_wait_s = 1.5
leave_command = "^C<cr>"
take_command = "^A3 2 F{field}<cr>"
restore_command = "^A7<cr>"
poll_commands = ["^AS<cr>"]
poll_on_air = true
reports = true
tick_pin = 4
echo_command = "^A5<cr>"
end_echo_command = "^G"
text_airs_by = "word"
refusal_pattern = "ERR"
bypass_pattern = "BYP"
no_video_pattern = "NOV"
cdp_zeros = 2

[[outputs]]
inserter = "/dev/ttyUSB2"
protocol = "cdp"
link = { baud = 57600 }
captions = { rows = 4 }

[[streams]]
service = "zoom"
url = "https://zoom.invalid/cc?id=test-only"
password = "test-only"
language = "fr-CA"

[style]
scores = true
numbers = "as-heard"
upper_case = true
speaker_mark = "-"
story_mark = "--"
filter_profanity = false
profanity_mask = "***"
also_rude = ["zut"]
not_rude = ["phoque"]
fastest_words_a_minute = 180
cue_word = "boîte"
replace = { "l'otan" = "l'OTAN" }
macros = { merci = "Merci d'être là." }
spoken_commands = { "au revoir" = "macro:merci" }
topics.sports = { scores = true, replace = { canadiens = "Canadiens" } }

[gamepad]
layout = "xbox"
map = { "l1+down" = "label:singing" }

[headset]
output = "Headset"
programme = "Line"
channel = 1
volume = 0.5

[panel]
backend = "lgpio"
inputs = { on_air = 5 }
outputs = { tally = 6 }

[schedule]
time_zone = "America/Montreal"
quiet_s = 60
trust_clock = "battery"
slots = [{ days = ["mon", "fri"], start = "18:00:00", end = "18:30:00" }]

[alarms]
webhook = "https://alarms.invalid/test-only"
snmp_host = "nms.invalid"
snmp_port = 1162
snmp_community = "test-only"
snmp_oid = "1.3.6.1.4.1.32473.1"
quiet_s = 20
uncaptioned_speech_s = 15
longest_delay_s = 5
hung_decoder_s = 8
hottest_c = 70

[sync]
at = "04:30:00"
spread_minutes = 30
send_audio = true

[report]
gap_s = 8
french_delay_s = 4
english_delay_s = 5
french_accuracy = 90
english_ner = 99
counts_insertions = false
ner_benign = 0.2
ner_nonsense = 0.4
ner_false = 0.9
"""

FLEET_SETTINGS = """database = "postgresql://fleet:test-only@database.invalid/fleet"
address = "127.0.0.1:8040"
mirror = "https://mirror.invalid/model"
night_at = "02:15:00"
dask = "tcp://dask.invalid:8786"
model = "/srv/model"
webhooks = { main = "https://alarms.invalid/test-only" }

[[sources]]
feed = "https://news.invalid/feed.xml"
organisation = "main"
lang = "fr"
topic = "weather"
baseline = true
hosts = ["www.news.invalid"]
depth = 2
most_pages = 50
pause_s = 2

[[sources]]
site = "https://town.invalid/"

[[sources]]
folder = "/srv/scripts"
"""

BOOT_FILE = f"""name = "Gaspé 1"
lang = "fr"
audio = "USB Audio"

[unit]
version = 1
serial = "CB-0001"
site = "Gaspé"
time_zone = "America/Montreal"
password = "test-only-password"
bench_test = true

[network]
address = "192.0.2.20/24"
gateway = "192.0.2.1"
dns = "192.0.2.2"
time_server = "time.invalid"
wifi = "Régie"
wifi_password = "test-only"
country = "CA"

[server]
url = "https://fleet.invalid:8030"
token = "cb1.test-only.{"a" * 52}"
"""

ARPA = r"""\data\
ngram 1=4
ngram 2=2
ngram 3=1

\1-grams:
-99 <s> -0.3
-0.5 </s>
-0.5 il -0.2
-0.6 pleut -0.1

\2-grams:
-0.2 <s> il -0.1
-0.3 il pleut

\3-grams:
-0.1 <s> il pleut

\end\
"""
