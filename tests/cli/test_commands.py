import json
import subprocess
import wave

import numpy as np
import pytest
from PIL import Image, ImageOps

from command_line import BUILD, LABELS, MODEL, SEVEN
from command_line import command as gannet
from tflite_builder import Model
from tflite_metadata import with_metadata


@pytest.fixture
def echo(tmp_path):
    """Runs a model whose output is its input, and returns that. Standard error goes to the file `notes`."""

    def run(dtype, shape, file, *options, quantization=None):
        model = Model()
        model.graph.outputs.append(model.input(dtype, shape, quantization))
        (tmp_path / "echo.tflite").write_bytes(model.to_bytes())
        arguments = "run", tmp_path / "echo.tflite", file, "-o", tmp_path / "out.npy", *options
        with (tmp_path / "notes").open("w") as notes:
            done = subprocess.run([BUILD / "bin/gannet", *map(str, arguments)], stderr=notes)
        assert done.returncode == 0, (tmp_path / "notes").read_text()
        return np.load(tmp_path / "out.npy")

    return run


def test_classifies_the_example_picture():
    assert gannet("run", MODEL, SEVEN, "--labels", LABELS).split()[1] == "seven"
    report = json.loads(
        gannet("run", "--backends", "CpuRef", MODEL, SEVEN, "--labels", LABELS, "--json", "--top", 1)
    )
    assert [(entry["class"], entry["label"]) for entry in report["classes"]] == [(7, "seven")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_labels_as_editors_save_them(tmp_path, newline, encoding):
    (tmp_path / "labels").write_bytes((LABELS.read_text() + "\n").replace("\n", newline).encode(encoding))
    expected = gannet("run", MODEL, SEVEN, "--labels", LABELS)
    assert gannet("run", MODEL, SEVEN, "--labels", tmp_path / "labels") == expected


@pytest.mark.parametrize(
    "dtype",
    ["float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool", "uint32", "uint64", "float64"],
)
@pytest.mark.parametrize("shape", [(), (5,), (2, 3, 4), (0, 2)])
def test_npy_round_trip(tmp_path, echo, dtype, shape):
    array = np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)
    np.save(tmp_path / "in.npy", array)
    np.testing.assert_array_equal(echo(dtype, shape, tmp_path / "in.npy"), array, strict=True)


def test_npy_as_numpy_saves_it(tmp_path, echo):
    array = np.arange(24, dtype=np.float32).reshape(1, 2, 3, 4)
    for saved in np.asfortranarray(array), array.astype(">f4"), array.astype(np.float64), array[0]:
        np.save(tmp_path / "in.npy", saved)
        np.testing.assert_array_equal(echo("float32", array.shape, tmp_path / "in.npy"), array, strict=True)


@pytest.mark.parametrize("form", ["{} {}\n", "{}: {}\n", "{},{}\r\n", "{}\t{}\n\n", "{1}\n\n"])
@pytest.mark.parametrize("first", [0, 1])
def test_numbered_and_spaced_labels(tmp_path, form, first):
    lines = [form.format(number, label) for number, label in enumerate(LABELS.read_text().split(), first)]
    (tmp_path / "labels").write_text("".join(lines if form.startswith("{1}") else lines[::-1]))
    expected = gannet("run", MODEL, SEVEN, "--labels", LABELS)
    assert gannet("run", MODEL, SEVEN, "--labels", tmp_path / "labels") == expected


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -2\n3e2 4",
        "\ufeff1.5,-2\r\n\r\n300,4,\r\n",
        "1.5;-2\r300;+4",
        "# x\n[[1.5, -2],\n [300, 4]]",
        '"1.5"\t"-2"\n300\t4',
    ],
)
def test_text_as_people_save_it(tmp_path, echo, text):
    (tmp_path / "in.CSV").write_bytes(text.encode())
    np.testing.assert_array_equal(echo("float32", (None, 2), tmp_path / "in.CSV"), [[1.5, -2], [300, 4]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,5;2,5", "decimal commas"),
        ("1,5\t2,5", "decimal commas"),
        ('"1,5","2"', "decimal commas"),
        ("1,,2", "a cell is empty"),
        ("1,2\n#N/A", "line 2: '#N/A' is not a number"),
        ("x,y\n1,2", "line 1: 'x' is not a number"),
        ("1 2 3", "3 elements"),
        ("", "no numbers"),
        ("1 300", "300 does not fit int8"),
    ],
)
def test_doubtful_text_is_refused(tmp_path, echo, text, message):
    (tmp_path / "in.txt").write_text(text)
    with pytest.raises(AssertionError, match=message):
        echo("int8", (2,), tmp_path / "in.txt")


@pytest.mark.parametrize(
    ("text", "shape", "rows"),
    [
        ("1,2,\n3,4,\n5,6,", (None, 3), "2"),
        ("1,2,3\n4,5,\n6,7,\n8,9,", (None, 3), "2 and 3"),
        ("1\t\t2\n3\t4\t5\n6", (None, 3), "1 and 2 and 3"),
        ("0,5\n1,6\n2,7", (1, None, 1), "2"),
    ],
)
def test_missing_or_extra_cells_do_not_change_an_open_size(tmp_path, echo, text, shape, rows):
    (tmp_path / "in.csv").write_text(text)
    with pytest.raises(AssertionError, match=f"rows of {rows} numbers"):
        echo("float32", shape, tmp_path / "in.csv")


def test_large_numbers_are_kept_or_refused(tmp_path, echo):
    (tmp_path / "in.txt").write_text("123456789 -1")
    with pytest.raises(AssertionError, match="123456789 does not fit float16"):
        echo("float16", (2,), tmp_path / "in.txt")
    echo("int32", (2,), tmp_path / "in.txt")
    assert gannet("run", tmp_path / "echo.tflite", tmp_path / "in.txt").split()[-2:] == ["123456789", "-1"]


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t"])
def test_labels_on_one_line(tmp_path, separator):
    (tmp_path / "labels").write_text(separator.join(LABELS.read_text().split()))
    assert gannet("run", MODEL, SEVEN, "--labels", tmp_path / "labels", "--top", 1).split()[1:] == ["seven"]


def test_outputs_go_into_a_folder_and_spare_the_inputs(tmp_path):
    for folder in f"{tmp_path}/new/", tmp_path:
        report = json.loads(gannet("run", MODEL, SEVEN, "--labels", LABELS, "-o", folder, "--json"))
        assert report["outputs"][0]["file"] == str(tmp_path / folder / "seven.png.npy")
        assert np.load(report["outputs"][0]["file"]).argmax() == 7
    assert "holds the inputs" in gannet("run", MODEL, tmp_path, "-o", tmp_path, code=1)


def test_real_values_are_quantized(tmp_path, echo):
    np.save(tmp_path / "in.npy", [1.0, -0.26, 99])
    (tmp_path / "real.txt").write_text("1.0 -0.26 99")
    (tmp_path / "whole.txt").write_text("1 2 3")
    for file, options, stored in [
        ("in.npy", [], [3, 0, 127]),
        ("real.txt", [], [3, 0, 127]),
        ("whole.txt", [], [1, 2, 3]),
        ("whole.txt", ["--quantize"], [3, 5, 7]),
    ]:
        assert echo("int8", (3,), tmp_path / file, *options, quantization=(0.5, 1)).tolist() == stored


def test_raw_bytes(tmp_path, echo):
    np.int16([1, -2, 3, 4]).tofile(tmp_path / "in.raw")
    assert echo("int16", (None, None, 2), tmp_path / "in.raw").tolist() == [[[1, -2], [3, 4]]]


def test_sound_is_mixed_and_fitted(tmp_path, echo):
    with wave.open(str(tmp_path / "in.wav"), "wb") as sound:
        sound.setparams((2, 2, 8000, 0, "NONE", ""))
        sound.writeframes(np.int16([[16384, 0], [-8192, -8192]]).tobytes())
    assert echo("float32", (1, 3), tmp_path / "in.wav").tolist() == [[0.25, -0.25, 0]]
    assert echo("int16", (None,), tmp_path / "in.wav").tolist() == [8192, -8192]
    with pytest.raises(AssertionError, match="one axis of samples"):
        echo("float32", (1, None, 2), tmp_path / "in.wav")


def test_inputs_by_name_and_from_an_archive(tmp_path):
    model = Model()
    model.op(
        "SUB", [model.input("float32", (1,), name=name) for name in ("a=b", "c:0")], [model.output("float32")]
    )
    (tmp_path / "sub.tflite").write_bytes(model.to_bytes())
    (tmp_path / "5.txt").write_text("5")
    (tmp_path / "2.txt").write_text("2")
    np.savez(tmp_path / "named.npz", **{"c:0": [2.0], "a=b": [5.0]})
    np.savez_compressed(tmp_path / "ordered.npz", [5.0], [2.0])
    for words in ["c:0=2.txt", "a=b=5.txt"], ["2.txt", "a=b=5.txt"], ["named.npz"], ["ordered.npz"]:
        assert json.loads(gannet("run", "sub.tflite", *words, "--json", cwd=tmp_path))["outputs"][0][
            "elements"
        ] == [3]
    assert "there is no input 'd'" in gannet("run", "sub.tflite", "d=2.txt", "5.txt", cwd=tmp_path, code=1)


def test_a_folder_goes_on_past_a_bad_file(tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    for name in "a.png", "c.png":
        (folder / name).write_bytes(SEVEN.read_bytes())
    (folder / ".hidden").touch()
    report = json.loads(gannet("run", MODEL, folder, "--labels", LABELS, "--json"))
    assert [entry["classes"][0]["label"] for entry in report["files"]] == ["seven", "seven"]
    (folder / "b.png").write_text("not a picture")
    assert "b.png: not a" in gannet("run", MODEL, folder, "-o", tmp_path / "out", code=1)
    assert {path.name: np.load(path).argmax() for path in (tmp_path / "out").iterdir()} == {
        "a.png.npy": 7,
        "c.png.npy": 7,
    }


def test_picture_values(tmp_path, echo):
    pixels = np.uint8([[[[0, 100, 255], [51, 102, 204]]]])
    Image.fromarray(pixels[0]).save(tmp_path / "in.png")
    arguments = pixels.shape, tmp_path / "in.png"
    np.testing.assert_array_equal(echo("uint8", *arguments), pixels)
    np.testing.assert_array_equal(echo("int8", *arguments), pixels - np.int16(128))
    np.testing.assert_allclose(echo("float32", *arguments), pixels / 255, rtol=1e-6)
    normalized = (pixels - np.float32([1, 2, 3])) / 4
    np.testing.assert_allclose(echo("float32", *arguments, "--mean", "1,2,3", "--std", 4), normalized)
    np.testing.assert_array_equal(
        echo("int8", *arguments, "--std", 255, quantization=(1 / 255, -128)), pixels - np.int16(128)
    )


def test_what_a_picture_loses_is_said(tmp_path, echo):
    Image.new("RGBA", (2, 1), (90, 90, 90, 0)).save(tmp_path / "in.png")
    stored = echo("int8", (1, 1, 2, 1), tmp_path / "in.png", "--std", 1, quantization=(0.5, 0))
    assert stored.ravel().tolist() == [127, 127]
    notes = (tmp_path / "notes").read_text()
    assert "transparency ignored; made grey; (pixel - 0) / 1; 2 values are out of range" in notes


def test_pictures_are_read_whole_or_refused(tmp_path, echo):
    (path := tmp_path / "in").write_bytes(b"P5\n# made by hand\n2 1\n255\n\x20\xff")
    assert echo("uint8", (1, 1, 2), path).tolist() == [[[32, 255]]]
    Image.new("RGB", (20, 20), "white").save(path, "BMP")
    assert echo("uint8", (1, 1, 2), path).tolist() == [[[255, 255]]]
    for content, message in [
        (path.read_bytes()[:600], "truncated"),
        (b"P5 2 1 255\n\0", "truncated"),
        (b"P5 2 1 15\n\0\x0f", "up to 255, and not 15"),
        (b"P5 2 1 65535\n\0\0\xff\0", "up to 255, and not 65535"),
    ]:
        path.write_bytes(content)
        with pytest.raises(AssertionError, match=message):
            echo("uint8", (1, 1, 2), path)


def test_plain_integers_take_pixels_whatever_the_metadata_says(tmp_path):
    model = Model()
    model.graph.outputs.append(model.input("uint8", (1, 1, 1, 1)))
    (tmp_path / "model").write_bytes(with_metadata(model, [127.5], [127.5], "grey"))
    Image.new("L", (1, 1), 200).save(tmp_path / "in.png")
    assert gannet("run", tmp_path / "model", tmp_path / "in.png").split() == ["200.0000", "grey"]


def test_a_picture_for_a_channels_first_model(tmp_path, echo):
    pixels = np.arange(90, dtype=np.uint8).reshape(5, 6, 3)
    Image.fromarray(pixels).save(tmp_path / "in.png")
    for shape in (1, 3, 5, 6), (None, 3, None, None):
        np.testing.assert_array_equal(echo("uint8", shape, tmp_path / "in.png")[0], pixels.transpose(2, 0, 1))


def test_labels_and_normalization_come_from_the_metadata(tmp_path):
    model = Model()
    model.graph.outputs.append(model.input("float32", (1, 1, 1, 3)))
    (tmp_path / "model").write_bytes(with_metadata(model, [10, 20, 30], [4], "red\r\ngreen\r\nblue\r\n"))
    Image.fromarray(np.uint8([[[18, 40, 26]]])).save(tmp_path / "in.png")
    printed = gannet("run", tmp_path / "model", tmp_path / "in.png")
    assert printed.split() == ["5.0000", "green", "2.0000", "red", "-1.0000", "blue"]
    assert gannet("run", tmp_path / "model", tmp_path / "in.png", "--std", 1).split()[0] == "40.0000"


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["in.jpg", "in.png"])
def test_a_photograph_is_turned_upright(tmp_path, echo, orientation, name):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.uint8([[0, 50, 100], [150, 200, 250]])).save(tmp_path / name, exif=exif, quality=100)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / name)), int)
    np.testing.assert_allclose(echo("uint8", (1, None, None, 1), tmp_path / name)[0, ..., 0], upright, atol=3)


def test_inspect():
    report = json.loads(gannet("inspect", MODEL, "--json"))
    assert [report["inputs"][0][key] for key in ("type", "shape")] == ["int8", [1, 8, 8, 1]]
    assert [node["op"] for node in report["nodes"]] == [
        "Conv",
        "Conv",
        "Conv",
        "Reshape",
        "FullyConnected",
        "Softmax",
    ]
    assert "6 of 6 nodes run on CpuAcc" in gannet("inspect", MODEL)


def test_names_from_a_model_stay_text(tmp_path):
    model = Model()
    model.graph.outputs.append(model.input("float32", (1,), name=b"{}\x1b[2J\xff"))
    (tmp_path / "odd.tflite").write_bytes(model.to_bytes())
    assert (
        json.loads(gannet("inspect", tmp_path / "odd.tflite", "--json"))["inputs"][0]["name"]
        == "{}\x1b[2J\ufffd"
    )
    assert "'{}\\x1b[2J\ufffd'" in gannet("run", tmp_path / "odd.tflite", code=1)


def test_bench():
    report = json.loads(gannet("bench", MODEL, "--seconds", 0.01, "--profile", "--json"))
    assert report["runs"] >= 3
    assert sum(len(kernel["nodes"]) for kernel in report["kernels"]) == 6
    assert gannet("bench", MODEL, SEVEN, "--seconds", 0.01).startswith("median ")


def test_errors_name_the_cause(tmp_path):
    np.save(tmp_path / "wide.npy", np.zeros((1, 8, 9, 1), np.int8))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "wide.npy").read_bytes()[:-1])
    (tmp_path / "few.txt").write_text("a\nb\n")
    (tmp_path / "utf16.txt").write_text(LABELS.read_text(), "utf-16")
    for arguments, message in [
        ([], "got 0 input files, but the model takes 1"),
        ([tmp_path / "absent.png"], "absent.png: No such file"),
        ([MODEL], "int8.tflite: not a .npy file, nor a PNG"),
        ([LABELS], "labels.txt: line 1: 'zero' is not a number"),
        ([tmp_path / "wide.npy"], "got int8[1,8,9,1], but takes int8[1,8,8,1]"),
        ([tmp_path / "cut.npy"], "cut.npy: shape [1,8,9,1] takes 72 bytes, but the file has 71"),
        ([SEVEN, "--labels", tmp_path / "few.txt"], "few.txt has 2 labels, but output"),
        ([SEVEN, "--labels", tmp_path / "utf16.txt"], "utf16.txt: it is not UTF-8"),
        ([SEVEN, "--signature", "absent"], "there is no signature 'absent'"),
        ([SEVEN, "-o", tmp_path / "absent/out.npy"], "cannot write"),
    ]:
        assert message in gannet("run", MODEL, *arguments, code=1)
    assert "--threads" in gannet("run", MODEL, SEVEN, "--threads", -1, code=2)
    assert "rnu" in gannet("rnu", code=2)
    assert "inspect" in gannet(code=2)
