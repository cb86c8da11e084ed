"""Runs a Llama-shaped transformers model with random weights, before and after gpukit_torch.accelerate."""

import argparse
import copy
from collections.abc import Callable

import gpukit_torch
import torch
from transformers import AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM, StaticCache

# Those of Llama 3.2 1B and Llama 3.1 8B.
SIZES = {
    "1b": {"hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16},
    "8b": {"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32},
}
VOCABULARY = 128256

Step = Callable[[], object]


def random_model(size: str) -> LlamaForCausalLM:
    config = LlamaConfig(**SIZES[size], num_attention_heads=32, num_key_value_heads=8, vocab_size=VOCABULARY)
    with torch.device("cuda"):
        return AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)


def twin_of(model: LlamaForCausalLM) -> LlamaForCausalLM:
    """Other modules over the same weights."""
    return copy.deepcopy(model, {id(weight): weight for weight in model.parameters()})


def random_tokens(batch: int, length: int) -> torch.Tensor:
    return torch.randint(VOCABULARY, (batch, length), device="cuda")


@torch.no_grad()
def check_logits(before: LlamaForCausalLM, after: LlamaForCausalLM) -> None:
    """Roundings add up over the layers, so both models are held against the same weights in float32."""
    in_float = copy.deepcopy(before).float()
    for batch, length in [(1, 1), (32, 1), (1, 512)]:
        tokens = random_tokens(batch, length)
        exact, theirs, ours = (model(tokens).logits.float() for model in (in_float, before, after))
        their_error, our_error, apart = (
            float(difference.norm() / exact.norm()) for difference in (theirs - exact, ours - exact, ours - theirs)
        )
        print(
            f"logits of {batch}×{length} tokens: PyTorch is {their_error:.2%} from float32, gpukit {our_error:.2%}, "
            f"and they are {apart:.2%} apart"
        )
        if not our_error < 1.25 * their_error:
            raise SystemExit("gpukit's logits are further from float32's than bfloat16's rounding explains")


def decoding(model: LlamaForCausalLM, tokens: torch.Tensor) -> Step:
    """Decodes the last of the tokens, again and again, with the others in a static cache."""
    length = tokens.shape[1]
    cache = StaticCache(config=model.config, max_cache_len=length)
    model(tokens[:, :-1], past_key_values=cache, logits_to_keep=1)
    lengths = [layer.cumulative_length for layer in cache.layers]
    last = tokens[:, -1:].contiguous()

    def step() -> torch.Tensor:
        chosen = model(last, past_key_values=cache).logits.argmax(-1)
        torch._foreach_sub_(lengths, 1)
        return chosen

    return step


def captured(step: Step) -> Step:
    graph = torch.cuda.CUDAGraph()
    step()
    with torch.cuda.graph(graph):
        step()
    return lambda: graph.replay()


def prefill(model: LlamaForCausalLM, tokens: torch.Tensor) -> Step:
    return lambda: model(tokens, logits_to_keep=1)


def training(model: LlamaForCausalLM, tokens: torch.Tensor) -> Step:
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-5)

    def step() -> None:
        model(tokens, labels=tokens, use_cache=False).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def race(title: str, steps: list[Step], seconds: float) -> None:
    """Each step ends with a wait for the device, so its time includes the host's, as it does for a user."""

    def with_wait(step: Step) -> Step:
        return lambda: (step(), torch.cuda.synchronize())

    compared = gpukit_torch.compare(*map(with_wait, steps), time_limit=500 * seconds)
    before, after = compared.results
    print(f"{title:32} {before.median:9.3f} {after.median:9.3f}  {compared.ratio()}, {len(after.samples)} turns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="8b", help="8b needs 60 GB of the card's memory")
    parser.add_argument("--context", type=int, default=128, help="the length of the cache in decoding")
    parser.add_argument("--tokens", type=int, default=2048, help="of the prefill and of the training step")
    parser.add_argument("--seconds", type=float, default=10, help="the time limit of each row")
    options = parser.parse_args()
    if options.context < 2 or options.tokens < 2:
        parser.error("--context and --tokens must be at least 2")

    torch.manual_seed(1)
    before = random_model(options.size).eval()
    after = gpukit_torch.accelerate(twin_of(before))
    models = before, after
    check_logits(before, after)

    print(f"{'':32} before ms  after ms")
    with torch.no_grad():
        for batch in (1, 32):
            tokens = random_tokens(batch, options.context)
            steps = [decoding(model, tokens) for model in models]
            race(f"decoding, batch {batch}, graph", [captured(step) for step in steps], options.seconds)
            race(f"decoding, batch {batch}, eager", steps, options.seconds)
        tokens = random_tokens(1, options.tokens)
        race(f"prefill, {options.tokens} tokens", [prefill(model, tokens) for model in models], options.seconds)
    race(f"training, {options.tokens} tokens", [training(model.train(), tokens) for model in models], options.seconds)


if __name__ == "__main__":
    main()
