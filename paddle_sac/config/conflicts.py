"""Settings that are each valid and cannot hold together."""

from collections.abc import Iterator
from typing import Any


def conflicts(config: Any) -> Iterator[str]:
    if config.steps is None and config.updates is None:
        yield "the run has no budget. Set steps or updates."
    if config.learn_alpha and config.alpha == 0:
        yield "a learned temperature cannot start at alpha 0. Raise alpha, or turn learn_alpha off."
    if config.log_std_min >= config.log_std_max:
        yield "log_std_min must be below log_std_max."
    if config.v_min >= config.v_max:
        yield "v_min must be below v_max."
    if config.critic_subset and config.critic_subset > config.critics:
        yield f"critic_subset is {config.critic_subset}, but critics is only {config.critics}."
    if config.critic_head == "quantile" and config.drop_quantiles >= config.quantiles:
        yield "drop_quantiles must be below quantiles, or the target is empty."
    if config.critic_head != "scalar" and config.critic_loss != "mse":
        yield (
            f"critic_loss {config.critic_loss} needs critic_head scalar; {config.critic_head} has its "
            "own loss."
        )
    if config.learned_reward and not config.reward_model:
        yield "learned_reward needs reward_model, the path of a saved Paddle inference model."
    if config.reward_model and not config.learned_reward:
        yield "reward_model needs learned_reward: distance_to_goal or goal_classifier."
    if config.learned_reward == "distance_to_goal" and not config.reward_demos:
        yield "learned_reward distance_to_goal needs reward_demos, to find the goal."
    if config.cudnn_deterministic and config.cudnn_autotune:
        yield "cudnn_autotune is not deterministic. Turn it or cudnn_deterministic off."
    for other, chosen in (
        ("frame_stack", config.frame_stack > 1),
        ("prioritized", config.prioritized),
        ("hindsight", config.hindsight == "on"),
    ):
        if config.recurrent and chosen:
            yield f"recurrent cannot be combined with {other}. Choose one."
    if bool(config.ray_address) != bool(config.workers) and not (config.ray_address and config.seeds):
        yield "ray_address and workers go together. Give both, or give ray_address with seeds."
    if config.workers and config.seeds:
        yield "workers cannot be combined with seeds. Choose one."
    if len(set(config.seeds)) < len(config.seeds):
        yield "seeds has a seed twice."
    least = 2 * config.streams * (config.frame_stack + 1)
    if config.replay_size and config.replay_size < least:
        yield f"replay_size must be at least {least} for this num_envs and frame_stack."


def conflicts_with_task(config: Any, discrete: bool, has_images: bool, has_vector: bool) -> Iterator[str]:
    if discrete and config.chunk_len > 1:
        yield "chunk_len needs continuous actions, and these are discrete. Use action_repeat."
    if discrete and config.noise_correlation:
        yield "noise_correlation needs continuous actions, and these are discrete. Try curiosity."
    if has_images and config.recurrent:
        yield "recurrent cannot read images. Use frame_stack."
    if config.curiosity and not has_vector:
        yield (
            "curiosity predicts the observation's numbers, and this one has only images. Try "
            "noise_correlation."
        )
