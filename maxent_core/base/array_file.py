"""Arrays in zip archives, as model files and stored runs keep them."""

import threading
import zipfile

import numpy as np

# NumPy reads an array's header with `ast`, which before Python 3.11.8 can raise SystemError if two
# threads are in it at once.
_ONE_READER = threading.Lock()


def read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member, _ONE_READER:
        array = np.lib.format.read_array(member, allow_pickle=False)
        member.read()  # the checksum is verified at the member's end
    return array
