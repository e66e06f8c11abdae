"""An agent from a run's settings, or from a model file."""

from os import PathLike
from pathlib import Path
from typing import Any

from paddle_sac import algorithm
from paddle_sac.agent import snapshot
from paddle_sac.agent.agent import Agent
from paddle_sac.agent.hardware import select_device
from paddle_sac.agent.networks import Blueprint
from paddle_sac.algorithm.heads import Head
from paddle_sac.algorithm.temperature import Temperature
from paddle_sac.capacity import require_memory
from paddle_sac.config import Config
from paddle_sac.config.conflicts import conflicts_with_task
from paddle_sac.config.settings import Hardware
from paddle_sac.envs.actions import ActionFormat, action_format
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.envs.spaces import Space, build_space
from paddle_sac.errors import UserError
from paddle_sac.files import read_tree, reading
from paddle_sac.randomness import Purpose, Stream, derive_seed
from paddle_sac.run_directory import model_file


def build_agent(
    config: Config, observation_space: Space, action_space: Space, model: Any = None, training: bool = True
) -> Agent:
    """A user's own `model` takes the place of the networks that the settings describe."""
    select_device(config)
    actions, head = action_format(action_space), _head(config)
    observations = ObservationFormat(observation_space)
    for conflict in conflicts_with_task(
        config, actions.choices > 0, bool(observations.image_shapes), observations.vector_size > 0
    ):
        raise UserError(conflict)
    rng, own_model = Stream(derive_seed(config.seed, Purpose.LEARNER)), model is not None
    if model is None:
        blueprint = Blueprint(config, observations, actions, head)
        needed = blueprint.bytes_needed(config.batch_size if training else 1)
        require_memory(needed, "the networks", "Lower hidden_sizes, critics or batch_size.")
        model = blueprint.build(rng)
    clipping = config.grad_clip_value, config.grad_clip_norm
    sac = algorithm.SAC(
        model,
        config.gamma,
        config.tau,
        _temperature(config, actions),
        algorithm.AdamSettings(config.actor_lr or config.learning_rate, config.actor_betas, *clipping),
        algorithm.AdamSettings(config.critic_lr or config.learning_rate, config.critic_betas, *clipping),
        distribution=algorithm.Categorical() if actions.choices else algorithm.SquashedGaussian(),
        head=head,
        actor_every=config.actor_every,
        target_every=config.target_every,
        rng=rng,
    )
    agent = Agent(sac, observation_space, action_space, config)
    agent.own_model = own_model
    return agent


def _temperature(config: Config, actions: ActionFormat) -> Temperature:
    if not config.learn_alpha:
        return algorithm.FixedTemperature(config.alpha)
    rate = algorithm.AdamSettings(config.alpha_lr or config.learning_rate, config.alpha_betas)
    target = config.target_entropy
    if target is None and not actions.choices:
        target = config.entropy_per_dim * actions.size * config.chunk_len
    return algorithm.LearnedTemperature(config.alpha, target, rate)


def _head(config: Config) -> Head:
    ensemble = config.critic_subset, config.actor_q
    match config.critic_head:
        case "scalar":
            return algorithm.ScalarHead(config.critic_loss, *ensemble)
        case "categorical":
            return algorithm.CategoricalHead(config.atoms, config.v_min, config.v_max, *ensemble)
        case "two_hot":
            return algorithm.TwoHotHead(*ensemble)
        case "quantile":
            return algorithm.QuantileHead(config.quantiles, config.drop_quantiles, *ensemble)


def load(path: str | PathLike[str], device: str = "auto", model: Any = None) -> Agent:
    """The agent in a model file, or a run directory's best. Nothing in the file is run or imported.

    If it was trained with a model of your own, give a like `model` to take the weights.
    """
    file = model_file(Path(path))
    with reading(file):
        tree = read_tree(file)
        if tree["own_model"] and model is None:
            raise UserError(f"{file} holds a model of your own. Open it from Python: load(path, model=...).")
        # The machine that trained it has no say in how this one runs it.
        config = Config(**tree["settings"] | dict(Hardware()) | {"device": device})
        spaces = build_space(tree["observation_space"]), build_space(tree["action_space"])
        agent = build_agent(config, *spaces, model, training=False)
        snapshot.restore(agent, tree, file)
    return agent
