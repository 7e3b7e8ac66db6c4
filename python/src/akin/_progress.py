"""The progress bar."""

import threading

from tqdm import tqdm

from akin.solver.v1.run_pb2 import Progress


class ProgressBar(tqdm):  # type: ignore[type-arg]  # Only its stubs are generic.
    # tqdm's default lock starts multiprocessing's resource tracker, a process that lasts as long as the interpreter.
    _lock = threading.RLock()

    def show_progress(self, progress: Progress | None) -> None:
        if progress is not None:
            self.total = progress.questions + progress.questions_to_go if progress.questions_to_go > 0 else None
            self.set_postfix_str(f"{progress.clusters} clusters" if progress.clusters > 0 else "", refresh=False)
            self.update(progress.questions - self.n)
