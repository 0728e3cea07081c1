"""Completes the handshake of the FUSE mount on descriptor 7, then reads every request and answers none."""

import os
import struct

unique = os.read(7, 1 << 20)[8:16]
os.write(7, struct.pack("Ii", 80, 0) + unique + struct.pack("IIIIHHI", 7, 31, 0, 0, 0, 0, 4096).ljust(64, b"\0"))
if not os.fork():
    os.closerange(0, 3)
    while True:
        os.read(7, 1 << 20)
