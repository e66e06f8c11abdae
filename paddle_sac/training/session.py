"""Setting a run up, and ending it safely whatever happens."""

from contextlib import ExitStack, closing

from paddle_sac import run_directory
from paddle_sac.agent import Agent, build_agent
from paddle_sac.config import Config
from paddle_sac.config.yaml_text import to_yaml
from paddle_sac.envs import making
from paddle_sac.envs.decisions import DecisionEnv
from paddle_sac.envs.goals import goals_of
from paddle_sac.envs.groups import EnvGroup, SingleEnv, VectorEnvs
from paddle_sac.errors import NonFiniteError, WriteError
from paddle_sac.files import write_atomically
from paddle_sac.notices import notify
from paddle_sac.training import commands
from paddle_sac.training.collector import Collector
from paddle_sac.training.interrupts import Interrupted, Interrupts
from paddle_sac.training.learner import Learner
from paddle_sac.training.loop import run_loop
from paddle_sac.training.resuming import resumed_config
from paddle_sac.training.run import Run


def train(config: Config, make_env: making.EnvFactory | None = None) -> Agent:
    """Train to the end of the budget, and return the last agent; `agent.config.run_dir` has the best.

    `make_env()` makes an environment, in place of `config.env`.
    """
    if config.resume:
        config = resumed_config(config)
    elif config.run_dir:
        run_directory.require_unused(config.run_dir)
    if config.env and make_env is None:
        config = config.changed(env=making.current_id(config.env))

    with ExitStack() as resources:
        # All that can be refused comes first, so that a mistake leaves no directory behind.
        env = DecisionEnv(config, make_env)
        envs = resources.enter_context(closing(_group(env, config, make_env)))
        eval_env = resources.enter_context(making.make_env(config, make_env, render=config.eval_video))
        agent = build_agent(config, env.env.observation_space, env.env.action_space)
        learner, collector = (
            Learner(agent, goals_of(env.env, env.observations, config)),
            Collector(envs, agent),
        )

        directory = config.run_dir or run_directory.new_run(config.env)
        agent.config = config.changed(run_dir=directory)
        resources.enter_context(run_directory.claimed(directory))
        if not config.resume:
            run_directory.require_unused(directory)  # again, now that no one else can start here
        run = Run(directory, learner, collector, eval_env, resources.enter_context(Interrupts()))
        write_atomically(directory / run_directory.CONFIG, to_yaml(config.saved()).encode())
        if not config.quiet:
            notify(
                f"Resuming {directory} at step {run.progress.step:,}."
                if config.resume
                else f"Training in {directory}."
            )
        collector.replay_episodes(env.deterministic)
        _run_to_the_end(run, from_python=make_env is not None)
    return agent


def _group(first: DecisionEnv, config: Config, make_env: making.EnvFactory | None) -> EnvGroup:
    if config.num_envs == 1:
        return SingleEnv(first)
    others = [DecisionEnv(config, make_env) for _ in range(config.num_envs - 1)]
    return VectorEnvs([first, *others], first.actions.size * config.chunk_len)


def _run_to_the_end(run: Run, from_python: bool) -> None:
    run.open()
    try:
        with closing(run.display):
            run_loop(run)
    except BaseException as error:
        # A second Ctrl-C may have struck anywhere, and a failed write would fail again.
        if run.saveable and (
            isinstance(error, Interrupted) or not isinstance(error, KeyboardInterrupt | WriteError)
        ):
            try:
                run.checkpoint()
            except (WriteError, NonFiniteError) as failure:
                notify(f"The last steps could not be saved: {failure}")
        notify(
            f"The run is saved at step {run.saved_step:,}. Resume it: "
            f"{commands.resume_hint(run.directory, from_python)}"
        )
        raise
    if not run.config.quiet:
        best = "" if run.best_return is None else f" Best mean return: {run.best_return:.1f}."
        notify(f"Finished {run.progress.step:,} steps in {run.progress.seconds:,.0f} s.{best}")
        notify(f"Evaluate: {commands.evaluate_hint(run.directory, run.config, from_python)}")
        notify(f"Curves:   {commands.visualdl_hint(run.directory)}")
