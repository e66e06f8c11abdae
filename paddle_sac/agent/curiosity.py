"""The curiosity bonus, behind NumPy."""

import numpy as np
from numpy.typing import NDArray

from paddle_sac.agent.agent import Agent
from paddle_sac.algorithm.curiosity import Curiosity
from paddle_sac.kernels.tensors import to_tensor
from paddle_sac.randomness import Purpose, Stream, derive_seed
from paddle_sac.replay import Batch


class CuriosityBonus:
    def __init__(self, agent: Agent) -> None:
        self._agent, config = agent, agent.config
        self.curiosity = Curiosity(
            agent.observations.vector_size * config.frame_stack,
            agent.actions.choices or agent.actions.size * config.chunk_len,
            config.curiosity_models,
            config.curiosity,
            Stream(derive_seed(config.seed, Purpose.CURIOSITY)),
        )

    def __call__(self, single_steps: Batch) -> NDArray[np.float32]:
        agent = self._agent
        obs, next_obs = agent.inputs.vector(single_steps.frames)
        arrays = obs, agent.actions.features(single_steps.action), next_obs
        with agent.learning.applied():
            return self.curiosity.learn(*(to_tensor(array, agent.like) for array in arrays)).numpy()
