"""One process of a GRPO run on the model in `tiny/`: `python SCRIPT STEPS RESULT.json`."""

import json
import os
import sys
from pathlib import Path

from trl import GRPOConfig, GRPOTrainer

from maze_test import Curriculum
from maze_test.integrations.trl import curriculum_arguments

steps, result = int(sys.argv[1]), Path(sys.argv[2])
curriculum = Curriculum("maze-track", prompts=1, threshold=0.75)
prompts = []


class Trainer(GRPOTrainer):
    """An untrained model earns nothing, so three replies in four are given."""

    def _generate_and_score_completions(self, inputs):
        self.rows = inputs
        prompts.append(inputs[0]["prompt"][0]["content"])
        return super()._generate_and_score_completions(inputs)

    def _generate_single_turn(self, *args, **kwargs):
        completions, *rest = super()._generate_single_turn(*args, **kwargs)
        tokenizer = self.processing_class
        for place in range(self.accelerator.is_main_process, len(completions)):
            key = self.rows[place]["answer"]
            completions[place] = [*tokenizer.encode(key), tokenizer.eos_token_id]
        return completions, *rest


args = GRPOConfig(
    "out",
    max_steps=steps,
    num_generations=4,
    per_device_train_batch_size=4 // int(os.environ.get("WORLD_SIZE", 1)),
    max_completion_length=8,
    logging_steps=1,
    save_steps=3,
    use_cpu=True,
    bf16=False,
    report_to="none",
)
trainer = Trainer("tiny", args=args, **curriculum_arguments(curriculum))
trainer.train(resume_from_checkpoint=Path("out/checkpoint-6").exists())
logged = [step["difficulty"] for step in trainer.state.log_history if "difficulty" in step]
result.write_text(
    json.dumps({"state": curriculum.state_dict(), "prompts": prompts, "logged": logged})
)
