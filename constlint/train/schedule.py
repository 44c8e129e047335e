"""How long a training run is: sized to two cores, to a GPU, or as in the study."""

from constlint.records.frozen import frozen


@frozen
class Schedule:
    """For GRPO. The defaults are the study's, which does not give those from `rank` on."""

    steps: int = 100
    prompts: int = 4  # a step
    group: int = 3  # rewrites of each
    temperature: float = 0.5
    kl_weight: float = 0.05
    learning_rate: float = 5e-6
    gradient_clip: float = 1.0
    rank: int = 8
    layer_share: float = 1.0  # the last layers, which get an adapter
    steps_between_tests: int = 10


SCHEDULES = {
    # Adapting only the last third cuts the backward pass, and few steps need a high rate.
    "small": Schedule(8, 2, 4, 0.9, learning_rate=1e-4, layer_share=1 / 3, steps_between_tests=8),
    "large": Schedule(temperature=0.9, learning_rate=5e-5),
    "study": Schedule(),
}
