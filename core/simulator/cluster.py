"""The same runs on Dask. Its workers need surrolab, and must see the same folders."""

import logging
import shlex
import sys
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from surrolab.core.errors import InputError, Stopped
from surrolab.core.options import Lines, option
from surrolab.core.simulator.folders import writing
from surrolab.core.simulator.kit import Kit
from surrolab.core.simulator.records import Order, Run
from surrolab.core.simulator.slot import Interrupted, Slot
from surrolab.core.simulator.venues import Pool, Venue

_GLANCE = 0.25  # seconds between two looks for a stop
_PATIENCE = 10  # seconds to wait for a scheduler, or for stopped runs to end
_USUAL_JOBS = 10
_IDLE_SECONDS = 60  # for which a job is kept, as the next round of a loop may need it


def _library(name: str) -> Any:
    try:
        library = import_module(name)
    except ImportError:
        raise InputError(
            "A cluster needs Dask. In surrolab's folder, install it with: pip install '.[cluster]'"
        ) from None
    logging.getLogger("distributed").setLevel(logging.ERROR)  # it tells of each worker that leaves
    return library


def _make(kit: Kit, order: Order, stop_name: str) -> Run:
    """On a worker. If that dies, Dask calls this again on another, which gives a new folder."""
    if not order.folder.parent.is_dir():
        raise InputError(
            f"A worker cannot see {order.folder.parent}. Keep the project on a disk that the "
            "cluster shares, or write the run folders and carry them there."
        )
    kit.inventory.check_programs()
    slot, stop = Slot(kit), _library("distributed").Event(stop_name)
    if stop.is_set():
        raise Stopped
    with ThreadPoolExecutor(1) as thread:
        making = thread.submit(slot.make, order)
        try:
            while not wait([making], _GLANCE).done and not stop.is_set():
                pass
        finally:
            slot.interrupt()
    slot.close()
    if isinstance(making.exception(), Interrupted):
        raise _library("distributed").Reschedule
    return making.result()


@contextmanager
def _pool(client: Any, kit: Kit, room: Callable[[], int]) -> Iterator[Pool]:
    distributed = _library("distributed")
    stop = distributed.Event(f"surrolab-{uuid.uuid4().hex}", client)
    under_way: dict[Future[Run], Any] = {}

    def submit(order: Order) -> Future[Run]:
        made: Future[Run] = Future()

        def pass_on(task: Any) -> None:
            try:
                made.set_result(task.result())
            except distributed.KilledWorker:
                fault = "each worker that it was given to died"
                made.set_result(Run(order.key, order.inputs, fault=fault))
            except (InputError, Stopped) as error:
                made.set_exception(error)
            except BaseException as error:
                made.set_exception(InputError(f"The cluster could not make a run: {error!r}."))
            under_way.pop(made)

        under_way[made] = client.submit(_make, kit, order, stop.name, pure=False)
        under_way[made].add_done_callback(pass_on)
        return made

    try:
        yield Pool(submit, room)
    finally:
        with suppress(OSError, RuntimeError):  # the scheduler may have gone
            stop.set()
            if client.nthreads():
                wait(list(under_way), _PATIENCE)


class Dask(Venue):
    """On a Dask cluster that is already running."""

    name: ClassVar[str] = "dask"

    scheduler: str = option("", "Scheduler", "Its address, as in tcp://node7:8786.")

    @contextmanager
    def pool(self, kit: Kit, workers: int | None, root: Path) -> Iterator[Pool]:
        if not self.scheduler:
            raise InputError("Give the address of the Dask scheduler.")
        connect = _library("distributed").Client
        try:
            client = connect(self.scheduler, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {self.scheduler}: {error}") from None

        def room() -> int:
            return workers or max(sum(client.nthreads().values()), 1)

        with client, _pool(client, kit, room) as pool:
            yield pool


class _Queue(Venue):
    """Each job of the queue is one worker, which makes one run after another."""

    cluster: ClassVar[str]

    queue: str = option("", "Queue", "Or partition. If not given, the usual one.")
    cores: int = option(1, "Cores", "For each run.", ge=1)
    memory: str = option("2GB", "Memory", "For each run.")
    walltime: str = option(
        "", "Wall time", "Of each job, as the queue writes it. A new job follows."
    )
    account: str = option("", "Account", "That is charged.", expert=True)
    directives: Lines = option(
        (), "Directives", "More for the queue, as in --qos=long.", expert=True, lines=True
    )
    prologue: Lines = option(
        (),
        "Prologue",
        "Shell lines that start each job, as in module load.",
        expert=True,
        lines=True,
    )
    interface: str = option("", "Network interface", "Such as ib0.", expert=True)

    @contextmanager
    def pool(self, kit: Kit, workers: int | None, root: Path) -> Iterator[Pool]:
        jobs, refusals, logs = workers or _USUAL_JOBS, list[str](), root / "cluster"
        with ExitStack() as stack:
            with writing(logs):
                logs.mkdir(exist_ok=True)
                keys = _keys(Path(stack.enter_context(TemporaryDirectory(".keys", dir=logs))))
            try:
                cluster = stack.enter_context(self._cluster(logs, keys, refusals))
            except (OSError, RuntimeError, ValueError) as error:
                raise InputError(f"The {self.name} cluster cannot be set up: {error}") from None
            # Dask takes a task that it has not timed for a short one, and would start few jobs.
            cluster.adapt(maximum_jobs=jobs, target_duration="1ms", wait_count=_IDLE_SECONDS)
            client = _library("distributed").Client(cluster, set_as_default=False)

            def room() -> int:
                if refusals and all(each.job_id is None for each in list(cluster.workers.values())):
                    said = refusals[0].rpartition("stderr:")[2].split()
                    raise InputError(f"No job could be submitted to {self.name}: {' '.join(said)}")
                if len(cluster.workers) < len(cluster.worker_spec):  # a job has reached its time
                    cluster.scale(len(cluster.worker_spec))
                return jobs

            yield stack.enter_context(_pool(stack.enter_context(client), kit, room))

    def _cluster(self, logs: Path, keys: Any, refusals: list[str]) -> Any:
        kind = getattr(_library("dask_jobqueue"), self.cluster)

        class Job(kind.job_cls):  # type: ignore[misc, name-defined]
            def job_script(self) -> str:
                """Dask pastes in the paths of the keys and the logs as they are."""
                return super().job_script().replace(str(logs), shlex.quote(str(logs)))

            async def start(self) -> None:
                try:
                    await super().start()
                except (OSError, RuntimeError, ValueError) as error:  # Dask would only log it
                    refusals.append(str(error))
                    self.status = _library("distributed").Status.running

            async def close(self) -> None:
                await super().close()
                self.status = _library("distributed").Status.closed

        given = {name: getattr(self, name) or None for name in ("queue", "walltime", "interface")}
        return kind(
            job_cls=Job,
            cores=self.cores,
            processes=1,
            memory=self.memory,
            nanny=False,
            python=shlex.quote(sys.executable),
            worker_extra_args=["--nthreads=1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"],
            job_extra_directives=list(self.directives) or None,
            job_script_prologue=list(self.prologue) or None,
            log_directory=str(logs),
            security=keys,
            scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            **{"project" if self.name == "lsf" else "account": self.account or None},
            **given,
        )


def _keys(folder: Path) -> Any:
    """Anyone who can reach a Dask scheduler can run code on it, unless it asks for a key."""
    security = _library("distributed").Security
    made, key, certificate = security.temporary(), folder / "key", folder / "certificate"
    key.write_text(made.tls_worker_key)
    certificate.write_text(made.tls_worker_cert)
    files = {"tls_ca_file": str(certificate)}
    for role in ("client", "scheduler", "worker"):
        files |= {f"tls_{role}_key": str(key), f"tls_{role}_cert": str(certificate)}
    return security(require_encryption=True, **files)


class Slurm(_Queue):
    """As jobs of SLURM, from its login node."""

    name: ClassVar[str] = "slurm"
    cluster: ClassVar[str] = "SLURMCluster"


class Pbs(_Queue):
    """As jobs of PBS, from its login node."""

    name: ClassVar[str] = "pbs"
    cluster: ClassVar[str] = "PBSCluster"


class Lsf(_Queue):
    """As jobs of LSF, from its login node."""

    name: ClassVar[str] = "lsf"
    cluster: ClassVar[str] = "LSFCluster"
