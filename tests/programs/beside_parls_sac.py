"""Updates by PARL's SAC and by ours, from equal weights and noise."""

import copy

import numpy as np
import paddle
from parl.algorithms import SAC as ParlSAC
from programs.plain_model import PlainModel

from paddle_sac import SAC
from paddle_sac.randomness import Stream

their_noise = Stream(0)


def sample(normal, shape):
    noise = their_noise.standard_normal([*shape, *normal.loc.shape], np.float32)
    return normal.loc + normal.scale * paddle.to_tensor(noise)


paddle.distribution.Normal.sample = sample
paddle.seed(0)
settings = {"gamma": 0.9, "tau": 0.1, "alpha": 0.2, "actor_lr": 1e-3, "critic_lr": 2e-3}
theirs = ParlSAC(PlainModel(), **settings)
ours = SAC(copy.deepcopy(theirs.model), rng=Stream(0), **settings)
for _ in range(3):
    batch = [paddle.uniform([64, width], min=-0.5, max=0.5) for width in (3, 2, 1, 3)]
    batch.append(paddle.rand([64, 1]) < 0.2)
    np.testing.assert_allclose(
        *([loss.item() for loss in each.learn(*batch)] for each in (ours, theirs)), rtol=1e-4
    )
    tensors = ([*each.model.parameters(), *each.target_model.get_critic_params()] for each in (ours, theirs))
    for our, their in zip(*tensors, strict=True):
        np.testing.assert_allclose(our.numpy(), their.numpy(), atol=1e-5)
print("equal")
