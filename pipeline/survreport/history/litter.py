"""The files that other programs leave in a folder that is merely looked at, copied or synchronised."""

import fnmatch
import re

_PATTERNS = (
    # Word and Excel, LibreOffice, Vim and Jupyter, while or after a file is open
    *("~$*", "~WR*.tmp", ".~lock.*#", ".*.sw[op]", ".ipynb_checkpoints"),
    # File browsers
    *("desktop.ini", "Thumbs.db", "ehthumbs.db", ".DS_Store", "Icon\r", ".directory"),
    # A file's attributes, on a drive or in an archive that cannot hold them
    *("._*", ".AppleDouble", "__MACOSX", "*?Zone.Identifier", "@eaDir"),
    # Network drives, for a file that was replaced while open
    *(".nfs[0-9a-f]*", ".smbdelete*", ".fuse_hidden*"),
)
_LITTER = re.compile("|".join(map(fnmatch.translate, _PATTERNS)), re.IGNORECASE)


def is_litter(name: str) -> bool:
    """`name` is a path with forward slashes. All that lies in a folder of litter is litter too."""
    return any(map(_LITTER.match, name.split("/")))
