import numpy as np

from stk.parsing.bundled._layers import Linear

class StackLSTM:
    def __init__(
        self, first_recurrent: Linear, second_input: Linear, second_recurrent: Linear, start_gates: np.ndarray
    ) -> None: ...

class Words:
    def __init__(self, vectors: np.ndarray, stack_gates: np.ndarray, hidden_terms: np.ndarray) -> None: ...

class TransitionParser:
    def __init__(
        self,
        *,
        stack_lstm: StackLSTM,
        history_lstm: StackLSTM,
        stack_input: Linear,
        compose: Linear,
        hidden_layer: Linear,
        output_layer: Linear,
        label_gates: np.ndarray,
        transition_gates: np.ndarray,
        root: int,
    ) -> None: ...
    def parse(
        self, words: Words, first_words: list[int], lengths: list[int]
    ) -> list[tuple[list[int], list[int]] | None]: ...
