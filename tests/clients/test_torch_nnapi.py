"""PyTorch's NNAPI backend as a client. These tests run where PyTorch is installed."""

import ctypes

import pytest

import nnapi

torch = pytest.importorskip("torch")
prepare = pytest.importorskip("torch.backends._nnapi.prepare")
nn = torch.nn
# PyTorch asks for the library by name. Once it is loaded, its SONAME answers to that.
ctypes.CDLL(str(nnapi.LIBRARY))


def layer(inputs, outputs, size=1, stride=1, groups=1):
    return [nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups), nn.ReLU()]


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        wide = 4 * width
        self.layers = nn.Sequential(
            *layer(width, wide), *layer(wide, wide, 3, 1, wide), nn.Conv2d(wide, width, 1)
        )
        self.skip = torch.ao.nn.quantized.FloatFunctional()

    def forward(self, x):
        return self.skip.add(x, self.layers(x))


def mobile_net():
    torch.manual_seed(0)
    layers = [*layer(3, 16, 3, 2), Block(16), *layer(16, 16, 3, 2, 16), *layer(16, 24), Block(24), Block(24)]
    model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Conv2d(24, 10, 1)).eval()
    for parameter in model.parameters():
        if parameter.dim() == 4:
            nn.init.kaiming_normal_(parameter)
    return model, torch.randn(1, 3, 64, 64)


def through_nnapi(model, x):
    with torch.no_grad():
        return prepare.convert_model_to_nnapi(torch.jit.trace(model, x), x)(x), model(x)


def channels_last(x):
    x = x.contiguous(memory_format=torch.channels_last)
    x.nnapi_nhwc = True
    return x


@pytest.mark.parametrize("layout", [torch.clone, channels_last])
def test_float_network(layout):
    model, image = mobile_net()
    actual, expected = through_nnapi(model, layout(image))
    torch.testing.assert_close(actual, expected, rtol=0, atol=1e-4 * expected.abs().max().item())


def test_quantized_network():
    quantization = torch.ao.quantization
    torch.backends.quantized.engine = "qnnpack"
    body, image = mobile_net()
    model = nn.Sequential(quantization.QuantStub(), body).eval()
    model.qconfig = quantization.get_default_qconfig("qnnpack")
    quantization.prepare(model, inplace=True)(image)
    quantization.convert(model, inplace=True)
    actual, expected = through_nnapi(model[1], channels_last(model[0](image)))
    assert expected.int_repr().unique().numel() > 5
    # QNNPACK rounds once where NNAPI rounds twice.
    assert (actual.int_repr().int() - expected.int_repr().int()).abs().max() <= 3
