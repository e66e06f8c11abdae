"""Small tasks whose best return is known. As ids they are tasks:NAME-v0, or tests.tasks:NAME-v0."""

import time

import gymnasium
import numpy as np
from gymnasium import spaces


def box(*shape, low=-1.0, high=1.0, dtype=np.float32):
    return spaces.Box(low, high, shape, dtype)


class Task(gymnasium.Env):
    observation_space = box(1)
    action_space = box(1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        self.begin()
        return self.observe(), {}

    def step(self, action):
        self.time += 1
        reward, terminated = self.act(action)
        return self.observe(), reward, terminated, False, {}

    def begin(self):
        pass

    def observe(self):
        return np.zeros(1, np.float32)


class Constant(Task):
    """Reward 1 whatever is done. It ends only if given a `length`."""

    def __init__(self, length=None):
        self.length = length

    def act(self, action):
        return 1.0, self.time == self.length


class Scripted(Task):
    """One-step episodes that pay `rewards` in turn."""

    def __init__(self, rewards):
        self.rewards = iter(rewards)

    def act(self, action):
        return float(next(self.rewards)), True


class Counter(Task):
    """Observes and pays the time, in one array that it changes in place."""

    observation_space = box(1, low=0, high=1000)

    def __init__(self, length=3):
        self.length, self.array, self.actions = length, np.zeros(1, np.float32), []

    def observe(self):
        self.array[0] = self.time
        return self.array

    def act(self, action):
        self.actions.append(action)
        return float(self.time), self.time == self.length


class Match(Task):
    """One step, in which the action should equal the observation less `offset`. Best return 0."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(self, offset=0.0, render_mode=None):
        self.offset, self.render_mode = offset, render_mode
        self.observation_space = box(1, low=offset - 1, high=offset + 1)

    def begin(self):
        self.cue = self.np_random.uniform(-0.8, 0.8)

    def observe(self):
        return np.float32([self.cue + self.offset])

    def act(self, action):
        return -abs(float(action[0]) - self.cue), True

    def render(self):
        return np.full((16, 16, 3), 127 * (self.cue + 1), np.uint8)


class Cue(Match):
    """Match, with the cue a thousandth in size, among distractors of every kind and scale."""

    def __init__(self):
        self.observation_space = spaces.Dict(
            loud=box(2, 2, low=-1000, high=1000, dtype=np.float64),
            nested=spaces.Tuple([spaces.Discrete(3, start=-1), spaces.Dict(cue=box(1, low=4, high=6))]),
            switches=spaces.MultiBinary(2),
            dials=spaces.MultiDiscrete([2, 3]),
        )

    def observe(self):
        random = self.np_random
        return {
            "switches": random.integers(2, size=2, dtype=np.int8),
            "nested": (int(random.integers(-1, 2)), {"cue": np.float32([5 + self.cue / 1000])}),
            "loud": random.uniform(-1000, 1000, (2, 2)),
            "dials": random.integers([2, 3]),
        }


class Choose(Task):
    """Name the observed number, three times. Best return 3."""

    observation_space = action_space = spaces.Discrete(4, start=1)

    def observe(self):
        self.shown = int(self.np_random.integers(1, 5))
        return self.shown

    def act(self, action):
        return float(action == self.shown), self.time == 3


class Recall(Task):
    """The last action's sign should be that of a cue seen `delay` steps before. Best 1; guessing, 0."""

    observation_space = box(2)

    def __init__(self, delay=6):
        self.delay = delay

    def begin(self):
        self.cue = self.np_random.choice([-1.0, 1.0])

    def observe(self):
        return np.float32([self.cue * (self.time == 0), self.time == self.delay])

    def act(self, action):
        asked = self.time > self.delay
        return asked * self.cue * float(np.sign(action[0])), asked


class Side(Task):
    """One step: push toward the bright half of an image. Best return 1."""

    def __init__(self, channels_first=False, in_dict=False):
        self.channels_first, self.in_dict = channels_first, in_dict
        image = box(*((2, 16, 20) if channels_first else (16, 20, 2)), low=0, high=255, dtype=np.uint8)
        self.observation_space = spaces.Dict(image=image, extra=box(1)) if in_dict else image

    def begin(self):
        self.side = self.np_random.choice([-1.0, 1.0])

    def observe(self):
        image = self.np_random.integers(50, size=(16, 20, 2), dtype=np.uint8)
        image[:, slice(10, None) if self.side > 0 else slice(10)] += 150
        image = image.transpose(2, 0, 1) if self.channels_first else image
        return {"image": image, "extra": np.zeros(1, np.float32)} if self.in_dict else image

    def act(self, action):
        return self.side * float(action[0]), True


class Reach(Task):
    """Move a point to within `radius` of a goal, and be there when time runs out."""

    observation_space, action_space = box(4), box(2)
    radius = 0.2

    def begin(self):
        self.position, self.goal = self.np_random.uniform(-0.8, 0.8, (2, 2)).astype(np.float32)

    def observe(self):
        return np.concatenate([self.position, self.goal])

    def act(self, action):
        self.position = np.clip(self.position + 0.25 * action, -1, 1)
        return float(self.compute_reward(self.position, self.goal, {})), False

    def step(self, action):
        *result, _ = super().step(action)
        return *result, {"is_success": np.linalg.norm(self.position - self.goal) < self.radius}

    def compute_reward(self, achieved, desired, info):
        return -np.linalg.norm(achieved - desired, axis=-1)


class PixelReach(Reach):
    """Reach, seen as a red and a green square."""

    observation_space = box(32, 32, 3, low=0, high=255, dtype=np.uint8)

    def observe(self):
        image = np.zeros((32, 32, 3), np.uint8)
        for channel, point in enumerate((self.position, self.goal)):
            row, column = np.round((point + 1) * 14).astype(int)
            image[row : row + 4, column : column + 4, channel] = 255
        return image


class GoalReach(Reach):
    """Reach, paid -1 a step except very near the goal."""

    observation_space = spaces.Dict(observation=box(2), achieved_goal=box(2), desired_goal=box(2))
    radius = 0.06

    def observe(self):
        return {"observation": self.position, "achieved_goal": self.position, "desired_goal": self.goal}

    def compute_reward(self, achieved, desired, info):
        return -(np.linalg.norm(achieved - desired, axis=-1) > self.radius).astype(np.float32)


def blind_pendulum():
    """Pendulum with its velocity hidden."""
    pendulum = gymnasium.make("Pendulum-v1", disable_env_checker=True).unwrapped
    return gymnasium.wrappers.TransformObservation(pendulum, lambda obs: obs[:2], box(2))


for task in (Constant, Counter, Match, Cue, Choose, Recall, Side):
    gymnasium.register(f"{task.__name__}-v0", task)
for task in (Reach, PixelReach, GoalReach):
    gymnasium.register(f"{task.__name__}-v0", task, max_episode_steps=15)
gymnasium.register("BlindPendulum-v0", blind_pendulum, max_episode_steps=200)


def slow_pendulum(seconds=0.02):
    """Pendulum behind a simulator that waits at each step."""
    pendulum = gymnasium.make("Pendulum-v1", disable_env_checker=True).unwrapped
    return gymnasium.wrappers.TransformReward(pendulum, lambda reward: time.sleep(seconds) or reward)


gymnasium.register("SlowPendulum-v0", slow_pendulum, max_episode_steps=200)
