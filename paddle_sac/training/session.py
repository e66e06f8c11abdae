"""Setting a run up, and ending it safely whatever happens."""

from contextlib import ExitStack, closing
from typing import Any

from paddle_sac.agent import Agent, build_agent
from paddle_sac.config import Config
from paddle_sac.envs import making
from paddle_sac.envs.decisions import DecisionEnv, maker, with_true_rewards
from paddle_sac.envs.goals import goals_of
from paddle_sac.envs.groups import EnvGroup, SingleEnv
from paddle_sac.envs.subprocesses import ProcessEnvs, open_group
from paddle_sac.errors import NonFiniteError, UserError, WriteError
from paddle_sac.notices import notify
from paddle_sac.training import commands
from paddle_sac.training.callbacks import Callback, Callbacks
from paddle_sac.training.cluster import joined
from paddle_sac.training.collector import Collector, Source
from paddle_sac.training.interrupts import Interrupted, Interrupts
from paddle_sac.training.learner import Learner
from paddle_sac.training.loop import run_loop
from paddle_sac.training.ray_collector import RayCollector
from paddle_sac.training.run import Run
from paddle_sac.training.starting import claimed_directory, settled, write_config


def train(
    config: Config,
    make_env: making.EnvFactory | None = None,
    *,
    model: Any = None,
    on_evaluation: Callback | None = None,
    on_episode_end: Callback | None = None,
    stop: Callback | None = None,
) -> Agent:
    """Train to the end of the budget, and return the last agent; `agent.config.run_dir` has the best.

    `make_env()` makes an environment, in place of `config.env`; `model` is trained in place of the
    settings' networks. Callbacks get the agent and a dict of numbers. The run ends once `stop` is true.
    """
    config = settled(config, make_env)
    if config.seeds:
        raise UserError("train() gives one agent. For several seeds, call train_seeds().")
    if config.workers and model is not None:
        raise UserError("workers build their networks from the settings, so they cannot use your model.")

    with ExitStack() as resources:
        # All that can be refused comes first, so that a mistake leaves no directory behind.
        if config.workers:
            resources.enter_context(joined(config))
        eval_env = DecisionEnv(
            with_true_rewards(config), make_env, "rgb_array" if config.eval_video else None
        )
        resources.callback(eval_env.close)
        agent = build_agent(config, eval_env.observations.space, eval_env.actions.space, model)
        learner = Learner(agent, goals_of(eval_env.env, eval_env.observations, config))
        interrupts = Interrupts()
        collector, eval_envs = _open_environments(agent, make_env, eval_env, interrupts, resources)

        directory = resources.enter_context(claimed_directory(config))
        agent.config = config.changed(run_dir=directory)
        callbacks = Callbacks(on_evaluation, on_episode_end, stop)
        run = Run(directory, learner, collector, eval_envs, resources.enter_context(interrupts), callbacks)
        write_config(config, directory)
        if not config.quiet:
            notify(
                f"Resuming {directory} at step {run.progress.step:,}."
                if config.resume
                else f"Training in {directory}."
            )
        collector.replay_episodes(eval_env.deterministic)
        _run_to_the_end(
            run, own=[name for name, given in (("make_env", make_env), ("model", model)) if given is not None]
        )
    return agent


def _open_environments(
    agent: Agent,
    make_env: making.EnvFactory | None,
    eval_env: DecisionEnv,
    interrupts: Interrupts,
    resources: ExitStack,
) -> tuple[Source, EnvGroup]:
    """Where transitions come from, and where evaluations are played."""
    config = agent.config
    if config.workers:
        remote = RayCollector(agent, make_env, interrupts.check)
        return resources.enter_context(closing(remote)), SingleEnv(eval_env)
    first = DecisionEnv(config, make_env)
    if first.env.unwrapped is eval_env.env.unwrapped and (config.eval_every or config.num_envs > 1):
        raise UserError("make_env gave the same environment twice. Have it make a new one at each call.")
    envs = resources.enter_context(closing(open_group(config, make_env, first)))
    if not isinstance(envs, ProcessEnvs) or not config.eval_every or config.eval_video:
        return Collector(envs, agent), SingleEnv(eval_env)
    size, action_size = min(envs.size, config.eval_episodes), agent.actions.size * config.chunk_len
    eval_envs = ProcessEnvs(maker(with_true_rewards(config), make_env), size, action_size)
    return Collector(envs, agent), resources.enter_context(closing(eval_envs))


def _run_to_the_end(run: Run, own: list[str]) -> None:
    """`own` names the arguments that only Python can give again."""
    run.open()
    try:
        with closing(run.display):
            run_loop(run)
    except BaseException as error:
        # A second Ctrl-C may have struck anywhere, and a failed write would fail again.
        unsafe = isinstance(error, KeyboardInterrupt | WriteError) and not isinstance(error, Interrupted)
        if run.saveable and not unsafe:
            try:
                run.checkpoint()
            except (WriteError, NonFiniteError) as failure:
                notify(f"The last steps could not be saved: {failure}")
        notify(
            f"The run is saved at step {run.saved_step:,}. Resume it: "
            f"{commands.resume_hint(run.directory, own)}"
        )
        raise
    if not run.config.quiet:
        best = "" if run.best_return is None else f" Best mean return: {run.best_return:.1f}."
        notify(f"Finished {run.progress.step:,} steps in {run.progress.seconds:,.0f} s.{best}")
        notify(f"Evaluate: {commands.evaluate_hint(run.directory, run.config, own)}")
        notify(f"Curves:   {commands.visualdl_hint(run.directory)}")
