"""Which device to compute on, and in what precision."""

import torch

from activelearn.training_settings import Precision


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def fast_dtype(device: torch.device, precision: Precision = "auto") -> torch.dtype:
    """Choose bf16 only where the hardware has it: emulated, it is ten times slower than fp32."""
    use_bf16 = _has_native_bf16(device) if precision == "auto" else precision == "bf16"
    return torch.bfloat16 if use_bf16 else torch.float32


def tokens_per_pass(device: torch.device) -> int:
    """How much to score at once. A CPU is fastest while a pass stays in its cache; a GPU needs more work."""
    return 2048 if device.type == "cpu" else 16384


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "cpu":
        return f"{torch.cpu.get_capabilities().get('cpu_name', 'CPU')}, threads: {torch.get_num_threads()}"
    return device.type


def _has_native_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
