"""The replay, against plain lists of the same episodes."""

import numpy as np
import pytest
import tasks
from hypothesis import given
from hypothesis import strategies as st

from paddle_sac import Config
from paddle_sac.envs.goals import goals_of
from paddle_sac.envs.observations import ObservationFormat
from paddle_sac.randomness import Stream
from paddle_sac.replay import (
    Gatherer,
    HindsightGatherer,
    Picker,
    PrioritizedPicker,
    ReplayBuffer,
    SequenceGatherer,
)

GAMMA = 0.5


def fill(capacity, events, streams=1):
    """Each event is (stream, ending). A frame, action and reward all equal their row's number."""
    replay, episodes, open_episodes, terminal = (
        ReplayBuffer(capacity, 1, np.float32, 1, streams),
        [],
        {},
        set(),
    )
    for stream, ending in events:
        if stream not in open_episodes:
            open_episodes[stream] = [replay.total]
            episodes.append(open_episodes[stream])
            replay.begin(stream, [replay.total])
        row = replay.total
        open_episodes[stream].append(row)
        replay.add(stream, [row], row, 0.0 if ending == "terminated" else GAMMA, [row])
        if ending == "terminated":
            terminal.add(row)
        if ending:
            del open_episodes[stream]
    return (
        replay,
        {row: (episode, time) for episode in episodes for time, row in enumerate(episode)},
        terminal,
    )


def test_n_step_sums_stop_at_episode_ends_and_at_the_newest_entry():
    replay, _, _ = fill(5, [(0, None), (0, "terminated"), (0, None), (0, "truncated"), (0, None)])
    batch = Gatherer(replay, n_step=3, stack=1).gather(Picker(replay, 1, Stream(0)).pick(200)[0])
    found = set(
        zip(*(part.ravel().tolist() for part in (*batch.frames, batch.reward, batch.discount)), strict=True)
    )
    assert found == {(3, 5, 4 + 0.5 * 5, 0.25), (4, 5, 5, 0.5), (6, 7, 7, 0.5)}


endings = st.sampled_from([None, None, None, None, "terminated", "truncated"])
events = st.lists(st.tuples(st.integers(0, 2), endings), min_size=1, max_size=80)


@given(events, st.integers(1, 4), st.integers(1, 3), st.integers(10, 40), st.booleans())
def test_batches_equal_their_episodes(events, n_step, stack, capacity, prioritized):
    replay, places, terminal = fill(capacity, [*events, *[(0, None)] * 4], streams=3)
    picker = (
        PrioritizedPicker(replay, stack, Stream(0), 1, 1) if prioritized else Picker(replay, stack, Stream(0))
    )
    rows, _ = picker.pick(1000)
    whole = {
        row
        for row, (episode, time) in places.items()
        if time and episode[max(time - stack, 0)] >= replay.oldest
    }
    assert set(rows) == whole
    batch = Gatherer(replay, n_step, stack).gather(np.array(sorted(whole)))
    for index, row in enumerate(batch.rows):
        episode, time = places[row]
        taken = episode[time : time + n_step]
        stacks = [
            [episode[max(end - back, 0)] for back in reversed(range(stack))]
            for end in (time - 1, time - 1 + len(taken))
        ]
        assert batch.frames[:, index, :, 0].tolist() == stacks
        assert batch.action[index] == row
        assert batch.reward[index] == sum(GAMMA**step * reward for step, reward in enumerate(taken))
        assert batch.discount[index] == (0 if taken[-1] in terminal else GAMMA ** len(taken))


@given(events, st.integers(1, 4), st.integers(1, 6), st.integers(0, 4), st.integers(10, 40))
def test_sequences_are_their_episodes_in_order(events, n_step, length, burn_in, capacity):
    replay, places, _ = fill(capacity, [*events, (0, None), (0, None)], streams=3)
    batch = SequenceGatherer(replay, n_step, length, burn_in, Stream(0)).gather(
        Picker(replay, 1, Stream(0)).pick(30)[0]
    )
    plain, sequences = Gatherer(replay, n_step, 1).gather(batch.rows), batch.frames.shape[1]
    np.testing.assert_array_equal(batch.frames.ravel()[batch.history.positions], plain.frames[:, :, 0, 0])
    np.testing.assert_array_equal(batch.reward, plain.reward)
    for row, position in zip(batch.rows, batch.history.positions[0], strict=True):
        (episode, time), (steps, sequence) = places[row], divmod(position, sequences)
        assert batch.frames[: steps + 1, sequence].ravel().tolist() == episode[time - 1 - steps : time]
        assert steps >= min(burn_in, sum(earlier >= replay.oldest for earlier in episode[: time - 1]))
        assert batch.history.actions[steps, sequence] == (episode[time - 1] if time > 1 else 0)


@given(events, st.integers(10, 40), st.integers(1, 9))
def test_exported_rows_rebuild_the_replay(events, capacity, segment):
    replay, copy = fill(capacity, events, streams=3)[0], ReplayBuffer(capacity, 1, np.float32, 1, 3)
    copy.load_state_dict(replay.state_dict())
    for start in range(replay.oldest, replay.total, segment):
        copy.import_rows(replay.export_rows(start, min(start + segment, replay.total)))
    for name in ("frames", "actions", "payoffs", "links"):
        np.testing.assert_array_equal(getattr(copy, name), getattr(replay, name))


def test_uniform_sampling_is_uniform():
    replay, _, _ = fill(100, [(0, None), (0, "truncated")] * 5)
    _, counts = np.unique(Picker(replay, 1, Stream(0)).pick(100_000)[0], return_counts=True)
    np.testing.assert_allclose(counts, np.full(10, 10_000), rtol=0.04)


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_share_of_the_batch_favours_recent_rows(share):
    kept, narrowest = 20_000, 2_500
    replay, _, _ = fill(kept, ([(0, None)] * 9 + [(0, "truncated")]) * 2_500)
    rows, _ = Picker(replay, 1, Stream(0), share).pick(200_000)
    assert (replay.links[rows % kept, 0] >= replay.oldest).all()
    for age in (narrowest, 5_000, 10_000, 18_000):
        older_in_all = 1 - age / kept
        older_in_window = (np.log(kept / age) - older_in_all) / np.log(kept / narrowest)
        expected = share * older_in_window + (1 - share) * older_in_all
        assert np.mean(replay.total - rows > age) == pytest.approx(expected, abs=0.004)


def test_sampling_frequencies_and_weights_match_the_priorities():
    replay, _, _ = fill(700, [(0, None)] * 1000)
    picker = PrioritizedPicker(replay, 1, Stream(0), exponent=0.5, importance=0.7)
    picker.pick(1)
    rows = np.arange(replay.oldest + 1, replay.total)
    picker.report(rows, lambda: np.float32((1 + rows % 4) ** 2))
    drawn, weights = picker.pick(200_000)
    np.testing.assert_allclose(np.bincount(drawn % 4) / 200_000, [0.1, 0.2, 0.3, 0.4], atol=0.005)
    np.testing.assert_allclose(weights[:, 0], (1 + drawn % 4) ** -0.7, rtol=1e-3)
    replay.add(0, [0], 0, GAMMA, [0])
    assert np.mean(picker.pick(400_000)[0] == replay.total - 1) == pytest.approx(4 / (2.5 * 699), rel=0.12)


def test_hindsight_aims_at_later_goals_and_pays_for_them():
    env = tasks.GoalReach()
    observations = ObservationFormat(env.observation_space)
    goals, replay = goals_of(env, observations, Config()), ReplayBuffer(50, 6, np.float32, 1)
    for episode in (0, 10):
        frames = [
            observations.encode(
                {"observation": [0, 0], "achieved_goal": [episode + time, 0], "desired_goal": [99, 99]}
            )[0][0]
            for time in range(5)
        ]
        replay.begin(0, frames[0])
        for frame in frames[1:]:
            replay.add(0, [0], -1, GAMMA, frame)
    batch = HindsightGatherer(replay, 2, 1, goals, 0.8, Stream(0)).gather(
        Picker(replay, 1, Stream(0)).pick(2000)[0]
    )
    (start, end), (aim, next_aim) = (
        goals.achieved(batch.frames)[:, :, 0, 0],
        goals.desired(batch.frames)[:, :, 0, 0],
    )
    relabelled = aim != 99
    assert relabelled.mean() == pytest.approx(0.8, abs=0.03)
    assert set(zip(start[relabelled], aim[relabelled], strict=True)) == {
        (episode + time, episode + later)
        for episode in (0, 10)
        for time in range(4)
        for later in range(time + 1, 5)
    }
    np.testing.assert_array_equal(aim, next_aim)
    np.testing.assert_array_equal(
        batch.reward[:, 0], -1.0 * (aim != start + 1) - GAMMA * (end == start + 2) * (aim != end)
    )
    assert (goals.desired(replay.frames[:10]) == 99).all()
