"""A kernel that a cluster's workers can import."""

import os
from contextlib import suppress
from pathlib import Path

from stk.kernels.tree_kernels import SubsetTreeKernel


class WatchedKernel(SubsetTreeKernel):
    """Notes which process indexes which trees. If it `dies`, one process ends abruptly at the sixth index."""

    def __init__(self, folder, dies=False):
        super().__init__()
        self.folder = folder
        self.dies = dies

    def against(self, Y):
        log = Path(self.folder, "indexed")
        with log.open("a") as file:
            print(os.getpid(), Y[0], file=file)
        if self.dies and len(log.read_text().splitlines()) >= 6:
            with suppress(FileExistsError):
                Path(self.folder, "died").touch(exist_ok=False)
                os._exit(9)
        return super().against(Y)
