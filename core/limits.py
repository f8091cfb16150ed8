"""The limits on input. Each is set above real use; past one, a caller gets TOO_LARGE.

Other modules limit what is learned from a large run, with no error:

- Copies are sought among a value's outermost 20,000 values, the first 5,000 of each list or object, with
  paths of up to 200 characters.
- An outcome is searched up to 1,048,576 characters a string and 4,194,304 in all, for 100,000 copies.
- Only a run's first 64 model calls teach the predictor, each with up to 32 kB of input.
- A template is not offered if filling it would add more than FILLED_CHARS.
- A run gives no scaffold or seed if its characters, times the work's longest name, pass 50 million.
- `record` leaves out withheld answers past the first 64 MB of a batch.
"""

BODY_BYTES = 16 * 2**20
BODY_VALUES = 500_000
GATEWAY_BODY_BYTES = 64 * 2**20
GATEWAY_STORED_REPLAY_BYTES = 128 * 2**10
ANSWER_BYTES = 64 * 2**20
ANSWER_VALUES = 2_500_000
RUN_CHARS = 8 * 2**20
PATH_CHARS = 64 * 2**20
FILLED_CHARS = 4 * 2**20
BATCH = 1_000
BATCH_LEARNED_BYTES = 128 * 2**20
JSON_DEPTH = 64
INTEGER_DIGITS = 4_000
NAME_CHARS = 512
TEXT_CHARS = 2**20
FILE_CHARS = 4 * 2**20
FILES = 1_000
SYNTAX_NODES = 1_000_000
DECLARATIONS = 20_000
STEPS = 2_000
LIST_ITEMS = 5_000
CONSTRAINTS = 200
PAGE = 1_000
LINEAGE_DEPTH = 200
LINEAGE_NODES = 10_000
QUERY_DEPTH = 15
QUERY_ALIASES = 30
QUERY_TOKENS = 20_000
QUERY_COST = 1_000_000
GRANTS = 1_000
PEERS = 100
SHARED = 2_000
SHARED_CONTEXTS = 100
SHARED_ENTRY_BYTES = 4 * 2**20
SHARED_ENTRY_VALUES = 500_000
BUNDLE_BYTES = 16 * 2**20
BUNDLE_VALUES = 1_000_000
PULL_BYTES = 2**20
