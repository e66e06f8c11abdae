"""A search for the settings that learn a task soonest, on Optuna."""

import json
import shutil
import statistics
from pathlib import Path
from typing import Any

from paddle_sac import run_directory
from paddle_sac.config import Config
from paddle_sac.config.sources import Settings, overlay
from paddle_sac.config.yaml_text import to_yaml
from paddle_sac.errors import UserError, WorkerError, extra_module
from paddle_sac.files import write_atomically
from paddle_sac.notices import notify
from paddle_sac.tables import EVALUATIONS
from paddle_sac.training.seeds import train_seeds
from paddle_sac.training.starting import settled

BEST_SETTINGS = "best.yaml"
_JOURNAL = "trials.log"
_SEEDS = (1000, 1001)  # far from those that people report on
_NOT_THE_RESULT = {"seed", "seeds", "run_dir", "ray_address", "quiet"}


def tune(given: Settings, space: Settings, trials: int) -> Path:
    """Search `space`, but for the settings that are `given`. Gives the file of the best settings.

    The first trial changes nothing. In a directory that holds a search, it goes on to `trials` in all.
    """
    optuna = extra_module("optuna", "tune")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    request = Config(**given)
    base = settled(request.changed(run_dir=None, resume=False), make_env=None)
    fixed = {name: value for name, value in base.saved().items() if name in given.keys() - _NOT_THE_RESULT}
    space = {name: _options(base, name, options) for name, options in space.items() if name not in given}
    seeds = request.seeds or _SEEDS
    directory = request.run_dir or run_directory.new_run(f"tune-{base.env}")
    if not (directory / _JOURNAL).exists():
        run_directory.require_unused(directory)

    with run_directory.claimed(directory):
        journal = optuna.storages.journal.JournalFileBackend(str(directory / _JOURNAL))
        storage = optuna.storages.JournalStorage(journal)
        study = optuna.create_study(
            storage=storage, study_name="sac", direction="maximize", load_if_exists=True
        )
        search = json.dumps([fixed, space, seeds], sort_keys=True)
        if study.user_attrs.get("search", search) != search:
            raise UserError(f"{directory} holds a search with other settings. Choose another --run-dir.")
        study.set_user_attr("search", search)
        while len(finished := [trial for trial in study.trials if trial.state.is_finished()]) < trials:
            study.sampler = optuna.samplers.TPESampler(seed=request.seed + len(finished))
            trial = study.ask()
            chosen = {name: _suggest(trial, name, each) for name, each in space.items()} if finished else {}
            where = {
                "seeds": seeds,
                "run_dir": directory / f"trial-{trial.number}",
                "ray_address": base.ray_address,
            }
            score = _score(overlay(fixed, chosen) | where)
            notify(f"Trial {trial.number} scored {score:.1f} with {json.dumps(chosen)}.")
            study.tell(trial, score)
            if study.best_trial.number == trial.number and score > -float("inf"):
                write_atomically(directory / BEST_SETTINGS, to_yaml(fixed | chosen).encode())
    if not (directory / BEST_SETTINGS).exists():
        raise UserError("no trial finished. The lines above say why.")
    return directory / BEST_SETTINGS


def _options(base: Config, name: str, options: Any) -> Any:
    """Checked as values of the setting: a list of choices, or the two ends of a range."""

    def checked(value: Any) -> Any:
        return base.changed(**{name: value}).saved()[name]

    if isinstance(options, list) and options:
        return [checked(value) for value in options]
    if isinstance(options, dict) and options.keys() == {"low", "high"}:
        low, high = checked(options["low"]), checked(options["high"])
        if type(low) in (int, float) and 0 < low < high:
            return {"low": low, "high": high}
    raise UserError(f"the search space needs a list for {name}, or {{low: A, high: B}} with 0 < A < B.")


def _suggest(trial: Any, name: str, options: Any) -> Any:
    if isinstance(options, list):
        return json.loads(trial.suggest_categorical(name, [json.dumps(value) for value in options]))
    if isinstance(options["low"], int):
        return trial.suggest_int(name, **options, log=True)
    return float(f"{trial.suggest_float(name, **options, log=True):.2g}")


def _score(settings: Settings) -> float:
    """The mean return over the whole curve, so that sooner is better. A trial that fails is the worst."""
    try:
        train_seeds(Config(**settings))
    except (UserError, WorkerError) as error:
        notify(f"The trial failed: {error}")
        return -float("inf")
    runs = [path.parent for path in settings["run_dir"].glob(f"*/{run_directory.PROGRESS}")]
    for run in runs:
        shutil.rmtree(run / run_directory.CHECKPOINT)  # each holds a replay
    return statistics.mean(
        statistics.mean(row["eval_return"] for row in EVALUATIONS.read(run)) for run in runs
    )
