import enum

from litho._operator import Operator

version: str
dtype_names: list[str]

class UnsupportedError(RuntimeError): ...

class TensorInfo:
    name: bytes
    dtype: str
    shape: list[int]
    shape_signature: list[int]
    scales: list[float]
    zero_points: list[int]
    quantized_axis: int
    is_constant: bool
    is_variable: bool
    def read(self) -> bytearray: ...

class SubgraphInfo:
    tensors: list[TensorInfo]
    operator_count: int
    inputs: list[int]
    outputs: list[int]

class Port:
    name: bytes
    tensor: int

class Signature:
    key: bytes
    subgraph: int
    inputs: list[Port]
    outputs: list[Port]

class Model:
    subgraphs: list[SubgraphInfo]
    signatures: list[Signature]
    @staticmethod
    def load(path: bytes, /) -> Model: ...
    @staticmethod
    def from_bytes(data: object, /) -> Model: ...
    def content(self) -> bytes: ...
    def operator_at(self, subgraph: int, index: int, /) -> Operator: ...

class Rounding(enum.Enum):
    litert = 0
    micro = 1

class Session:
    def __init__(self, model: Model, backends: list[str], threads: int, rounding: Rounding, /) -> None: ...
    def sibling(self, signature: bytes, /) -> Session: ...
    def input_shape(self, position: int, /) -> list[int]: ...
    def output_shape(self, position: int, /) -> list[int]: ...
    def resize_input(self, position: int, shape: list[int], /) -> None: ...
    def prepare(self) -> None: ...
    def run(self) -> None: ...
    def write_input(self, position: int, data: object, /) -> None: ...
    def write_strings(self, position: int, strings: list[bytes], /) -> None: ...
    def read_input(self, position: int, /) -> tuple[list[int], bytearray | list[bytes]]: ...
    def read_output(self, position: int, /) -> tuple[list[int], bytearray | list[bytes]]: ...
    def reset_state(self) -> None: ...
