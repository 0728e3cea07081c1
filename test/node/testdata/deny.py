"""deny.py ERRNO NUMBER,... PROGRAM [ARG...]: runs PROGRAM with those amd64 system calls failing."""

import ctypes
import errno
import os
import struct
import sys

LOAD_NUMBER, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, FAIL = 0x7FFF0000, 0x50000
PR_SET_SECCOMP, FILTER = 22, 2

steps = [(LOAD_NUMBER, 0, 0, 0)]
for number in sys.argv[2].split(","):
    steps += [(JUMP_IF_EQUAL, 0, 1, int(number)), (RETURN, 0, 0, FAIL | getattr(errno, sys.argv[1]))]
steps.append((RETURN, 0, 0, ALLOW))

code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
assert ctypes.CDLL(None).prctl(PR_SET_SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execvp(sys.argv[3], sys.argv[3:])
