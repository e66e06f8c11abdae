"""The settings that may change when a run resumes: they say how it is run, not what it learns."""

from paddle_sac.config.settings import Hardware, Reporting

CHANGEABLE = {
    "steps",
    "updates",
    "stop_at_return",
    "run_dir",
    "resume",
    "env_processes",
    "ray_address",
    "worker_timeout",
    "worker_restarts",
    *Reporting.model_fields,
    *Hardware.model_fields,
}
