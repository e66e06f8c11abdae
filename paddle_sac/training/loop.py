"""Algorithm 1 of the paper."""

from paddle_sac.training.run import Run
from paddle_sac.training.schedule import updates_due


def run_loop(run: Run) -> None:
    config, progress, collector, learner = run.config, run.progress, run.collector, run.learner
    run.attend()
    while not run.is_over():
        transition = collector.next()  # a ~ pi(a|s), s' ~ p(s'|s, a)

        run.saveable = False  # until this step's updates are all made
        learner.store(transition)  # D <- D + (s, a, r, s')
        progress.count_step(transition.episode)
        for _ in range(updates_due(config, progress, episode_ended=transition.episode is not None)):
            learner.update(progress)  # critics, actor, temperature, target
        run.saveable = True

        run.attend(transition.episode)  # log, evaluate, checkpoint
    run.finish()
