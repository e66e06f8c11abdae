"""The Agent of PARL's three roles."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from numpy.typing import ArrayLike, NDArray

from paddle_sac.agent import snapshot
from paddle_sac.agent.export import export
from paddle_sac.agent.hardware import kernel_options
from paddle_sac.agent.inputs import inputs_for
from paddle_sac.agent.memory import Memory
from paddle_sac.algorithm import SAC
from paddle_sac.config import Config
from paddle_sac.envs.actions import action_format
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.envs.spaces import Space
from paddle_sac.errors import UserError
from paddle_sac.files import make_parent, read_tree, reading, write_tree
from paddle_sac.kernels.tensors import to_tensor
from paddle_sac.model.model import plain_stack
from paddle_sac.parl_bases import AgentBase
from paddle_sac.replay import Batch


class Agent(AgentBase):
    """Takes raw observations, one or a batch, and gives actions in the environment's units.

    The algorithm acts in [-1, 1]; the agent scales to `action_space`. With no `config`,
    observations are not normalised.
    """

    def __init__(
        self, algorithm: SAC, observation_space: Space, action_space: Space, config: Config | None = None
    ) -> None:
        super().__init__(algorithm)
        self.own_model = True  # build_agent says otherwise: its networks follow from the settings
        self.config = config = config or Config(normalize_obs=False, precision="float32")
        self.reward_factor = config.reward_scale  # the critics' units, for one of the environment's
        self.observations = ObservationFormat(observation_space)
        self.actions = action_format(action_space)
        self.like = algorithm.model.parameters()[0]
        self.inputs = inputs_for(self.observations, self.actions, config, self.like, algorithm.rng)
        self.learning = kernel_options(config)
        self._acting = self.learning._replace(bfloat16=False)
        self._plain_stack = plain_stack(algorithm.model)
        self._steps_per_decision = config.chunk_len * config.action_repeat
        self.reset()

    def reset(self) -> None:
        """Call between episodes, if the policy stacks frames, repeats or chunks actions, or is recurrent."""
        self._memory = Memory()
        self._planned: deque[NDArray[Any]] = deque()

    def predict(self, obs: Any) -> Any:
        """The action with no exploration."""
        return self._act(obs, explore=False)

    def sample(self, obs: Any) -> Any:
        """An action drawn from the policy."""
        return self._act(obs, explore=True)

    def _act(self, obs: Any, explore: bool) -> Any:
        frames, batch = self.observations.encode(obs)
        if self._steps_per_decision == 1:
            return self.actions.to_env(self.decide(frames, self._memory, explore), batch)
        if not self._planned:
            chunk = np.split(self.decide(frames, self._memory, explore), self.config.chunk_len, axis=1)
            self._planned.extend(action for action in chunk for _ in range(self.config.action_repeat))
        return self.actions.to_env(self._planned.popleft(), batch)

    def decide(
        self, frames: NDArray[Any], memory: Memory, explore: bool, instead: NDArray[np.float32] | None = None
    ) -> NDArray[Any]:
        """A chunk of actions for each frame, in the policy's units; or note that `instead` was taken."""
        frames = memory.stacked(frames, self.config.frame_stack)
        with self._acting.applied():
            if instead is not None and not self.config.recurrent:
                actions = instead
            elif self._plain_stack is not None and not explore:
                actions = self.alg.distribution.mode_of_array(
                    self._plain_stack.infer(self.inputs.vector(frames))
                )
            else:
                with paddle.no_grad():
                    obs = self.inputs.for_acting(frames, memory)
                    chosen = (
                        self.alg.sample(obs, self.noise(len(frames), memory))[0]
                        if explore
                        else self._mode(obs)
                    )
                actions = chosen.numpy() if instead is None else instead
                self.inputs.remember(obs, actions, memory)
        memory.end_step()
        return actions

    def noise(self, rows: int, memory: Memory) -> NDArray[np.float32] | None:
        """The next standard normal draws of each episode, if exploration is correlated in time."""
        correlation = self.config.noise_correlation
        if not correlation:
            return None
        first, fresh = self.alg.rng.standard_normal(
            (2, rows, self.actions.size * self.config.chunk_len), np.float32
        )
        noise = correlation * memory.recall("noise", first) + (1 - correlation**2) ** 0.5 * fresh
        memory.keep("noise", noise)
        return noise

    def _mode(self, obs: Any) -> paddle.Tensor:
        with self.evaluating():
            return self.alg.predict(obs)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """No dropout or weight noise, for a block."""
        model = self.alg.model
        was_training = model.training
        model.eval()
        try:
            yield
        finally:
            if was_training:
                model.train()

    def learn(
        self, obs: Any, action: ArrayLike, reward: ArrayLike, next_obs: Any, terminal: ArrayLike
    ) -> tuple[float, float]:
        """One update from transitions as the environment gave them. Returns the two losses."""
        if self.config.frame_stack > 1 or self.config.chunk_len > 1 or self.config.recurrent:
            raise UserError(
                "this policy spans several steps, so single transitions cannot train it. Use train()."
            )
        frames = np.stack([self.observations.encode(each)[0] for each in (obs, next_obs)])[:, :, None]
        discount = self.alg.gamma * (1 - np.asarray(terminal, np.float32))
        rewards, discounts = (
            np.asarray(each, np.float32).reshape(frames.shape[1], 1) for each in (reward, discount)
        )
        return self.update(
            Batch(frames, self.actions.from_env(action), rewards * self.reward_factor, discounts)
        )

    def update(self, batch: Batch, best_reward: float = math.inf) -> tuple[float, float]:
        """One update from replay."""
        like = self.like
        with self.learning.applied():
            obs, next_obs = self.inputs.for_learning(batch)
            critic_loss, actor_loss = self.alg.learn(
                obs,
                to_tensor(batch.action, like),
                to_tensor(batch.reward, like),
                next_obs,
                terminal=None,
                discount=to_tensor(batch.discount, like),
                weight=None if batch.weight is None else to_tensor(batch.weight, like),
                best_reward=best_reward,
            )
        return critic_loss.item(), actor_loss.item()

    def acting_parameters(self) -> list[paddle.Tensor]:
        """All that acting depends on: with images, that includes the critics' encoder."""
        model = self.alg.model
        return model.parameters() if self.observations.image_shapes else model.get_actor_params()

    def errors(self) -> NDArray[np.float32]:
        """How wrong the critics were on each row of the latest update: the root of their mean loss."""
        return np.sqrt(np.abs(self.alg.metrics["row_losses"].numpy().mean(0)[:, 0]))

    def metrics(self) -> dict[str, float]:
        """Of the latest update."""
        alg, latest = self.alg, self.alg.metrics
        metrics = {"alpha": alg.alpha}
        if "critic_loss" in latest:
            with self._acting.applied():
                q = alg.head.values(latest["critic_outputs"])
            metrics |= {
                "critic_loss": latest["critic_loss"].item(),
                "q": q.mean().item() / self.reward_factor,
            }
        if "log_prob" in latest:
            metrics |= {
                "actor_loss": latest["actor_loss"].item(),
                "entropy": -latest["log_prob"].mean().item(),
            }
        return metrics

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file that also has the targets, optimisers and temperature."""
        tree = snapshot.snapshot(self, with_learner=True)
        if not snapshot.is_finite(tree):
            raise UserError(f"the agent's weights are not finite, so {path} was not written.")
        make_parent(Path(path))
        write_tree(Path(path), tree)

    def export(self, prefix: str | PathLike[str], onnx: bool = False) -> list[Path]:
        """Write `predict` as a static Paddle program, and as ONNX if asked. Gives the files."""
        return export(self, Path(prefix), onnx)

    def restore(self, path: str | PathLike[str]) -> None:
        """Take over what a model file holds, for the same spaces and networks."""
        with reading(Path(path)):
            snapshot.restore(self, read_tree(Path(path)), Path(path))
        self.reset()
