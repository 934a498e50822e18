"""The same model in int8 on ONNX Runtime, streamed as its maker does: 10 s of past, a 2 s step, 2 s of future.

The export is made as quick as we know how: a fixed shape, so that position keys fold into constants,
and pointwise convolutions as matrix products, so that they are quantised too.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime

from decoder_core.live.spectrum import LOG_GUARD, Spectrum
from decoder_core.live.vocabulary import spell
from decoder_core.model.source import REPOSITORY, REVISION, download_tokens
from decoder_core.network.sizes import BLANK, FRAME_S, FRAME_SAMPLES, JOINT_WIDTH, MEL_BANDS, MELS_PER_FRAME

PAST, STEP, FUTURE = 125, 25, 25  # frames
WINDOW = PAST + STEP + FUTURE


def export(folder):
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from transformers import AutoModelForTDT

    model = AutoModelForTDT.from_pretrained(REPOSITORY, revision=REVISION, attn_implementation="eager").eval()

    class Wrapped(torch.nn.Module):
        def __init__(self, function, *modules):
            super().__init__()
            self.forward, self.parts = function, torch.nn.ModuleList(modules)

    def as_product(convolution):
        linear = torch.nn.Linear(convolution.in_channels, convolution.out_channels, bias=False)
        linear.weight.data = convolution.weight.data[..., 0]
        return Wrapped(lambda x: linear(x.transpose(1, 2)).transpose(1, 2), linear)

    for layer in model.encoder.layers:
        layer.conv.pointwise_conv1 = as_product(layer.conv.pointwise_conv1)
        layer.conv.pointwise_conv2 = as_product(layer.conv.pointwise_conv2)
        attention, positions = layer.self_attn, model.encoder.encode_positions(torch.zeros(1, WINDOW, 1))
        keys = attention.relative_k_proj(positions).detach()
        attention.relative_k_proj = Wrapped(lambda _, keys=keys: keys)

    def predict(token, hidden, cell):
        output, (hidden, cell) = model.decoder.lstm(model.decoder.embedding(token), (hidden, cell))
        return model.decoder.decoder_projector(output), hidden, cell

    state, vector = torch.zeros(2, 1, JOINT_WIDTH), torch.zeros(1, 1, JOINT_WIDTH)
    parts = {
        "encoder": (
            lambda mels: model.encoder_projector(model.encoder(mels).last_hidden_state),
            (torch.zeros(1, WINDOW * MELS_PER_FRAME, MEL_BANDS),),
        ),
        "predictor": (predict, (torch.zeros(1, 1, dtype=torch.long), state, state.clone())),
        "joint": (lambda predicted, encoded: model.joint(predicted, encoded), (vector, vector.clone())),
    }
    for name, (function, example) in parts.items():
        with tempfile.TemporaryDirectory(dir=folder) as scratch, torch.no_grad():
            unquantised = str(Path(scratch) / "float.onnx")
            torch.onnx.export(Wrapped(function, model).eval(), example, unquantised, dynamo=False, opset_version=17)
            quantize_dynamic(unquantised, folder / f"{name}.onnx", ["MatMul", "LSTM"], True, False, QuantType.QInt8)


def load(folder):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1

    def session(name):
        loaded = onnxruntime.InferenceSession(folder / f"{name}.onnx", options)
        names = [each.name for each in loaded.get_inputs()]
        return lambda *arrays: loaded.run(None, dict(zip(names, arrays, strict=True)))

    encoder, predictor, joint = map(session, ("encoder", "predictor", "joint"))
    texts, empty = spell(download_tokens()), np.zeros((2, 1, JOINT_WIDTH), np.float32)
    start = predictor(np.array([[BLANK]]), empty, empty)

    def transcribe(stream):
        samples, started, pieces = stream.samples, time.process_time(), []
        frames = -(-len(samples) // (STEP * FRAME_SAMPLES)) * STEP
        padded = np.pad(samples, (0, (frames + FUTURE) * FRAME_SAMPLES - len(samples)))
        log_mels = np.log(Spectrum().push(padded) + np.float32(LOG_GUARD))
        (predicted, *state), text, frame, last_token_frame = start, "", 0, 0
        for step_start in range(0, frames, STEP):
            first = max(step_start - PAST, 0)
            mels = log_mels[first * MELS_PER_FRAME : (step_start + STEP + FUTURE) * MELS_PER_FRAME]
            mels = (mels - mels.mean(0)) / (mels.std(0) + np.float32(1e-5))
            (encoded,) = encoder(np.pad(mels, ((0, WINDOW * MELS_PER_FRAME - len(mels)), (0, 0)))[None])
            steps_done = step_start // STEP + 1
            shown_s = (step_start + STEP + FUTURE) * FRAME_S + (time.process_time() - started) / steps_done
            tokens_here = 0
            while frame < step_start + STEP:
                scores = joint(predicted, encoded[:, frame - first, None])[0].ravel()
                token, duration = scores[: BLANK + 1].argmax(), scores[BLANK + 1 :].argmax()
                if token != BLANK:
                    text, last_token_frame = text + texts[token], frame
                    pieces.append((texts[token], shown_s))
                    predicted, *state = predictor(np.array([[token]]), *state)
                # Not the maker's, but without our restarts it loses whole sentences.
                if (token != BLANK and text.endswith((".", "?", "!"))) or frame - last_token_frame > 13:
                    predicted, *state = start
                tokens_here = 0 if duration or token == BLANK or tokens_here > 5 else tokens_here + 1
                frame += duration or not tokens_here
        return pieces

    return transcribe
