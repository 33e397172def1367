"""Speaker attribution in transcripts and chats."""

from tidytf._nlp.transcripts.chat_dates import parse_dates
from tidytf._nlp.transcripts.non_speech import remove_stage_directions
from tidytf._nlp.transcripts.turns import split_turns, warn_if_unattributed
