"""The settings. Each field is a flag, a YAML key, a check and a line of the manual; each class, a group."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from paddle_sac.config.kinds import (
    Arguments,
    BelowOne,
    Betas,
    Count,
    Location,
    NonNegative,
    Number,
    Positive,
    Seeds,
    Share,
    Size,
    Sizes,
    Switch,
    host_and_port,
)


class Group(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True, protected_namespaces=()
    )


class Run(Group):
    """Run"""

    env: str | None = None
    """Gymnasium id, such as Pendulum-v1 or module:Env-v0."""
    env_kwargs: Arguments = {}
    """Arguments of the environment, as KEY=VALUE pairs."""
    preset: str | None = None
    """A named set of settings, used in place of the task's tuning."""
    seed: Count = 0
    """Seed of every random stream."""
    steps: Size | None = 1_000_000
    """Budget in transitions, summed over environments."""
    updates: Size | None = None
    """Budget in updates. Given alone, it replaces the budget in steps."""
    stop_at_return: Number | None = None
    """Stop once an evaluation's mean return reaches this."""
    run_dir: Location | None = None
    """Where the run is kept. By default a new directory under runs/."""
    resume: bool = False
    """Continue the run in the run directory, or else the newest one."""


class Reporting(Group):
    """Evaluation, logs and checkpoints (an interval of 0 means never)"""

    eval_every: Count = 5_000
    """Steps between evaluations."""
    eval_episodes: Size = 10
    """Episodes in an evaluation."""
    confirm_episodes: Count = 0
    """Further episodes for a policy that may be the best so far. The mean of all decides."""
    eval_video: bool = False
    """Record the first episode of each evaluation under videos/."""
    log_every: Count = 1_000
    """Steps between logged training metrics."""
    tensorboard: bool = False
    """Write TensorBoard's events beside VisualDL's log."""
    checkpoint_every: Count = 25_000
    """Most steps between checkpoints. At 0, one is written only when the run stops."""
    checkpoint_seconds: NonNegative = 120.0
    """Most seconds between checkpoints."""
    quiet: bool = False
    """Show no progress."""


class Environment(Group):
    """Environment"""

    max_episode_steps: Size | None = None
    """Truncate episodes after this many of the environment's steps. By default its own limit."""
    action_repeat: Annotated[Size, Field(le=1000)] = 1
    """Times that each action is taken, its rewards summed."""
    frame_stack: Annotated[Size, Field(le=1000)] = 1
    """Latest observations that the policy sees."""
    chunk_len: Annotated[Size, Field(le=1000)] = 1
    """Actions that the policy emits at once, and that the critic scores together."""
    normalize_obs: bool = True
    """Standardise observations by their running mean and deviation."""
    symlog_obs: Switch = "off"
    """Squash observations by sign(x) log(1 + abs(x)). With auto, all but images."""
    learned_reward: Literal["distance_to_goal", "goal_classifier"] | None = None
    """Train on the reward model's reward. Evaluation still reports the true one."""
    reward_model: Location | None = None
    """Path prefix of a saved Paddle inference model."""
    reward_input: Literal["frame", "observation"] = "frame"
    """What the reward model reads."""
    reward_demos: Location | None = None
    """For distance_to_goal: an .npz file with one array of inputs for each demonstration."""


class Schedule(Group):
    """Schedule and replay"""

    warmup_steps: Count = 5_000
    """Steps gathered before the first update."""
    warmup_actions: Literal["random", "policy"] = "random"
    """Where the warm-up's actions come from."""
    update_every: Size = 1
    """Steps or episodes between rounds of updates."""
    update_unit: Literal["steps", "episodes"] = "steps"
    """What update-every counts."""
    updates_per_round: Size = 1
    """Updates in a round."""
    actor_every: Size = 2
    """Critic updates for each update of the actor and temperature."""
    target_every: Size = 1
    """Critic updates for each sync of the target."""
    lr_schedule: Literal["inverse", "constant", "linear"] = "inverse"
    """Inverse: rates fall as 1 / (1 + updates / lr-halved-at), to a tenth. Linear: to 0 over the budget."""
    lr_halved_at: Size = 100_000
    """Updates after which the inverse schedule has halved the rates."""
    batch_size: Size = 128
    """Transitions in an update."""
    replay_size: Size | None = None
    """Observations kept in replay. By default 1,000,000, or 100,000 with images."""
    recent_share: Share = 0.5
    """Share of a batch that favours new transitions. The rest is uniform. Unused if prioritized."""
    n_step: Annotated[Size, Field(le=1000)] = 1
    """Rewards summed before the bootstrap."""


class Losses(Group):
    """Losses and optimisers"""

    gamma: Share = 0.99
    """Discount."""
    tau: Annotated[Share, Field(gt=0)] = 0.01
    """Share of the critic blended into its target at a sync. 1 is a hard copy."""
    alpha: NonNegative = 0.1
    """Temperature: where it starts, if it is learned. In the units of scaled rewards."""
    learn_alpha: bool = True
    """Tune the temperature toward the target entropy."""
    target_entropy: Number | None = None
    """By default entropy-per-dim for each dimension of a chunk, or 0.1 log(choices) if discrete."""
    entropy_per_dim: Number = -0.5
    """Target entropy for each dimension of a continuous action. The paper has -1."""
    learning_rate: Positive = 1e-3
    """Adam's rate, wherever none of the next three is given."""
    actor_lr: Positive | None = None
    """The actor's rate."""
    critic_lr: Positive | None = None
    """The critics' rate."""
    alpha_lr: Positive | None = None
    """The temperature's rate."""
    actor_betas: Betas = (0.9, 0.999)
    """Adam's betas for the actor."""
    critic_betas: Betas = (0.9, 0.999)
    """Adam's betas for the critics."""
    alpha_betas: Betas = (0.9, 0.999)
    """Adam's betas for the temperature."""
    grad_clip_value: Positive | None = None
    """Limit on each element of the actor's and critics' gradients."""
    grad_clip_norm: Positive | None = None
    """Limit on the norm of the actor's gradient, and on that of the critics'."""
    reward_scale: Positive = 1.0
    """Factor on rewards."""
    normalize_rewards: bool = True
    """Also divide rewards by the running deviation of the discounted return."""
    cap_values: bool = True
    """Hold the critics' targets to the most that the rewards seen so far could add up to."""


class Critics(Group):
    """Critics"""

    critics: Size = 2
    """Number of critics."""
    critic_subset: Size | None = None
    """Take the target's minimum over this many critics, drawn at random. By default over all."""
    actor_q: Literal["min", "mean"] = "min"
    """How the actor combines the critics."""
    critic_head: Literal["scalar", "categorical", "two_hot", "quantile"] = "scalar"
    """What a critic predicts."""
    critic_loss: Literal["mse", "smooth_l1"] = "mse"
    """Loss of the scalar head."""
    atoms: Annotated[Size, Field(ge=2)] = 51
    """Atoms of the categorical head."""
    v_min: Number = -10.0
    """Lowest atom."""
    v_max: Number = 10.0
    """Highest atom."""
    quantiles: Size = 25
    """Quantiles of each critic, with the quantile head."""
    drop_quantiles: Count = 2
    """Highest quantiles left out of the target, for each critic."""


class Networks(Group):
    """Networks"""

    model_size: Literal["nano", "micro", "mini", "XXS", "XS", "S", "M", "L", "XL"] | None = None
    """DreamerV3's sizes, with its block of linear, LayerNorm and SiLU. Explicit settings win."""
    hidden_sizes: Sizes = (256, 256)
    """Hidden layers of the actor and of each critic."""
    actor_width: Size | None = None
    """Width of the actor's hidden layers."""
    actor_depth: Annotated[Count, Field(le=100)] | None = None
    """Number of the actor's hidden layers."""
    critic_width: Size | None = None
    """Width of a critic's hidden layers."""
    critic_depth: Annotated[Count, Field(le=100)] | None = None
    """Number of a critic's hidden layers."""
    dense_encoder: bool = False
    """Before the actor and before the critics, an encoder as wide and as deep as they are."""
    activation: Literal["relu", "silu", "tanh", "elu"] = "relu"
    """Activation of hidden layers."""
    actor_layer_norm: bool = True
    """LayerNorm in the actor's hidden layers."""
    critic_layer_norm: bool = True
    """LayerNorm in the critics' hidden layers."""
    critic_dropout: BelowOne = 0.0
    """Dropout rate in the critics' hidden layers."""
    init: Literal["uniform", "orthogonal"] = "uniform"
    """Initial weights."""
    log_std_min: Number = -20.0
    """Lower bound of the policy's log standard deviation."""
    log_std_max: Number = 2.0
    """Its upper bound."""
    log_std_bound: Literal["clip", "tanh"] = "clip"
    """How those bounds are kept."""
    noisy_actor: bool = False
    """Learned noise on the actor's weights, off in evaluation."""


class Encoders(Group):
    """Images and memory"""

    cnn_multiplier: Size = 16
    """Channels of the first of four convolutions; each next one doubles them."""
    image_shift: Count = 4
    """Most pixels by which training images are shifted at random."""
    recurrent: bool = False
    """Give the actor and the critics a GRU each, trained on sequences."""
    gru_units: Size = 64
    """Size of a GRU's state."""
    sequence_len: Annotated[Size, Field(le=10_000)] = 16
    """Consecutive transitions that a GRU is trained on."""
    burn_in: Annotated[Count, Field(le=10_000)] = 16
    """Earlier steps that it reads first. They have no loss of their own."""


class Exploration(Group):
    """Goals, priorities and exploration"""

    hindsight: Switch = "auto"
    """Relabel goals with those reached later in the episode. With auto, in goal environments."""
    hindsight_share: Share = 0.8
    """Share of a batch that is relabelled."""
    prioritized: bool = False
    """Replay transitions in proportion to their error."""
    priority_exponent: Share = 0.6
    """Power of the error in a priority."""
    importance_exponent: Share = 0.5
    """How fully importance weights undo that bias."""
    noise_correlation: BelowOne = 0.0
    """Correlation of the exploration noise from one step to the next, in the warm-up too."""
    curiosity: NonNegative = 0.0
    """Mean size of a bonus for the disagreement of models that predict the next observation."""
    curiosity_models: Annotated[Size, Field(ge=2, le=1000)] = 8
    """Number of those models."""


class Scale(Group):
    """Many environments, machines and seeds"""

    num_envs: Annotated[Size, Field(le=4096)] = 1
    """Environments stepped together. With workers, at least one each."""
    env_processes: Switch = "auto"
    """Give each of several environments a process. With auto, if a step takes over a millisecond."""
    ray_address: Annotated[str, AfterValidator(host_and_port)] | None = None
    """HOST:PORT of a running Ray cluster, for workers or seeds."""
    workers: Annotated[Count, Field(le=4096)] = 0
    """Ray actors that share the environments and gather the experience."""
    worker_timeout: Positive = 300.0
    """Seconds of silence after which a worker is replaced."""
    worker_restarts: Count = 10
    """Replacements after which the run stops."""
    seeds: Seeds = ()
    """Train once for each of these seeds, side by side, and summarise them."""


class Hardware(Group):
    """Hardware"""

    device: Literal["auto", "cpu", "gpu"] = "auto"
    """With auto, a GPU if Paddle has one."""
    threads: Annotated[Size, Field(le=64)] | None = None
    """Threads of the CPU kernels. By default the cores this process may use, up to 8."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """Of products between hidden layers in an update. With auto, bfloat16 on CPUs that have it."""
    kernels: bool = True
    """Use the fast CPU kernels in place of stock Paddle operations."""
    cudnn_deterministic: bool = False
    """Have cuDNN use only deterministic algorithms."""
    cudnn_autotune: bool = False
    """Have cuDNN search for its fastest convolutions."""


GROUPS: tuple[type[Group], ...] = (
    Run,
    Reporting,
    Environment,
    Schedule,
    Losses,
    Critics,
    Networks,
    Encoders,
    Exploration,
    Scale,
    Hardware,
)
