"""Print docs/settings.md from the settings' definitions."""

from paddle_sac.cli.flags import choices, default_text, flag
from paddle_sac.config.settings import GROUPS

print("""# Settings

Each setting is a flag of `train.py`, a key in a YAML file (`--config FILE`) and a keyword of `Config`.
Later sources win: defaults, the task's tuning, a [preset](presets.md), the file, flags. A preset replaces the task's tuning.
Every count of steps is in transitions, summed over environments. A switch is turned off as `--no-NAME`.

```yaml
env: Pendulum-v1
steps: 1e5            # or 100_000
batch-size: 128       # or batch_size
hidden_sizes: [64, 64]
```

Files are YAML 1.2 in UTF-8 or UTF-16, of at most 100,000 bytes.
This page is made by `python docs/make_settings.py > docs/settings.md`.""")  # noqa: E501

for group in GROUPS:
    print(f"\n## {group.__doc__}\n\n| Flag | Default | Meaning |\n|---|---|---|")
    for name, field in group.model_fields.items():
        options = ", ".join(f"`{choice}`" for choice in choices(name, field))
        meaning = f"{field.description} One of {options}." if options else field.description
        print(f"| `{flag(name)}` | {default_text(field)} | {meaning} |")
