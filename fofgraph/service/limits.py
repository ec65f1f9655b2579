"""What one request may ask for, and how the service spends its time. docs/service.md states these."""

MAX_TOP = 1_000
MAX_OFFSET = 10_000
MAX_IDS = 2_000  # in `follows`, and in `exclude`
MAX_EVENTS = 10_000
MAX_BODY_BYTES = 4 * 2**20
BODY_SECONDS = 20
IDLE_SECONDS = 75  # longer than the minute for which proxies tend to keep a connection

# Work below these sizes takes about a millisecond at most, and is quicker done at once than handed to a thread.
LIGHT_PATHS = 200_000
LIGHT_ROWS = 100
LIGHT_BODY_BYTES = 16 * 2**10

# How long a commit may wait for company. It costs every worker several answers' time, so a busy one waits longer.
GATHER_SECONDS, BUSY_GATHER_SECONDS = 0.003, 0.025
BUSY_QUESTIONS = 10  # during one commit

HEAVY_THREADS = 2
MAX_WAITING = 256  # heavy requests in one worker; past this it is busy

CONFIRM_EVERY_SECONDS = 0.25
MAX_UNCONFIRMED_SECONDS = 5
STOP_SECONDS = 60
