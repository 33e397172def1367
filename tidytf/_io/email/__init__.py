"""Readers for e-mail messages and mbox files."""

from tidytf._io.email.mbox import is_mailbox, is_mailbox_index, plan_mbox
from tidytf._io.email.messages import extract_body, read_message
from tidytf._io.email.outlook import read_outlook_message
