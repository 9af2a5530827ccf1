"""What inspect, bench, compare and completion write."""

import json
from html.parser import HTMLParser

import numpy as np

import gannet
from command_line import BUILD, MODEL, SEVEN, command, shell
from gannet import Network, TensorType

HOSTILE = '"]; <script>&amp;\\N../'


def three_layers(path, quantized=False, third_weight=0.5):
    """Each layer halves its input."""
    network = Network()
    kind = TensorType("int8", (1, 4), 1 / 128) if quantized else TensorType("float32", (1, 4))
    x = network.input(HOSTILE, kind)
    for name, weight in ("first", 0.5), (HOSTILE, 0.5), ("third", third_weight):
        weights = (
            network.constant(np.eye(4, dtype=np.int8), weight)
            if quantized
            else np.eye(4, dtype=np.float32) * weight
        )
        x = network.add("FullyConnected", x, weights, name=name)
    network.output("y", x)
    network.save(path)
    return path


def test_dot_keeps_names_as_text(tmp_path):
    report = json.loads(
        command("inspect", three_layers(tmp_path / "m.gannet"), "--dot", tmp_path / "m.dot", "--json")
    )
    assert report["constant_bytes"] == 3 * 16 * 4
    assert report["arena_bytes"] > 0
    dot = (tmp_path / "m.dot").read_text()
    assert dot.count("->") == 4
    assert 'label="\\"]; <script>&amp;amp;\\\\N../"' in dot


def test_trace_and_page(tmp_path):
    (model := tmp_path / "<script>.tflite").write_bytes(MODEL.read_bytes())
    command(
        "bench",
        model,
        "--seconds",
        0.01,
        "--trace",
        tmp_path / "trace.json",
        "--html",
        tmp_path / "page.html",
    )
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    runs = [event for event in events if event["cat"] == "run"]
    assert any("Softmax" in event["name"] for event in events)
    assert all(any(0 <= event["ts"] - run["ts"] <= run["dur"] for run in runs) for event in events)

    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _attributes: tags.append(tag)
    parser.feed(page := (tmp_path / "page.html").read_text())
    assert "svg" in tags
    assert "script" not in tags
    assert "http" not in page


def test_backends_agree_and_every_tensor_is_dumped(tmp_path):
    assert "none of 6 layers diverges" in command("compare", MODEL, SEVEN)
    (tmp_path / "in.txt").write_text("8 16 -24 32")
    command(
        "compare", three_layers(tmp_path / "m.gannet", True), tmp_path / "in.txt", "--dump", tmp_path / "dump"
    )
    index = json.loads((tmp_path / "dump/index.json").read_text())
    assert [entry["name"] for entry in index] == [HOSTILE, "first", HOSTILE, "third"]
    assert [np.load(tmp_path / "dump" / entry["file"])[0, 2] for entry in index] == [-24, -12, -6, -3]


def test_finds_where_a_quantized_twin_diverges(tmp_path):
    real = three_layers(tmp_path / "real.gannet")
    (tmp_path / "in.txt").write_text("0.5 0.25 -0.5 0.125")
    arguments = "compare", real, three_layers(tmp_path / "twin.gannet", True, 0.25), tmp_path / "in.txt"
    report = json.loads(command(*arguments, "--json"))
    assert [layer["relative_error"] for layer in report["layers"]] == [0, 0, 1]
    assert report["first_divergence"]["name"] == "third"
    assert "node 2 'third'" in command(*arguments, "--tolerance", 0.5, code=3)


def test_twins_may_order_their_ports_differently(tmp_path):
    for file, step in ("a.gannet", 1), ("b.gannet", -1):
        network = Network()
        inputs = {name: network.input(name, TensorType("float32", [3])) for name in "xy"[::step]}
        for kind in ["Sub", "Div"][::step]:
            network.output(kind, network.add("Binary", inputs["x"], inputs["y"], kind=kind))
        network.save(tmp_path / file)
    report = json.loads(command("compare", tmp_path / "a.gannet", tmp_path / "b.gannet", "--json"))
    assert [layer["largest_error"] for layer in report["layers"]] == [0, 0]


def test_share_of_the_peak_counts_multiply_adds():
    runner = gannet.load(MODEL)
    runner.start_profile()
    runner.run(np.zeros((1, 8, 8, 1), np.int8))
    assert sum(kernel.real_multiply_adds for kernel in runner.profile()) == 0
    kernels = json.loads(command("bench", MODEL, "--seconds", 0.01, "--profile", "--json"))["kernels"]
    assert [k["share_of_peak"] > 0 for k in kernels] == [
        k.integer_multiply_adds > 0 for k in runner.profile()
    ]


def test_bash_completes_commands_and_options():
    def complete(*words):
        script = f"""source <({BUILD}/bin/gannet completion bash); COMP_WORDS=(gannet {" ".join(words)})
            COMP_CWORD={len(words)}; _gannet; echo "${{COMPREPLY[@]}}" """
        return shell("bash", "-c", script).split()

    assert complete("ins") == ["inspect"]
    assert complete("bench", "model", "--ht") == ["--html"]
    assert complete("run", "mod") == []
