import numpy as np
import pytest
from flatbuffers import flexbuffers

from oracle import Oracle, assert_same, every_runner
from tflite_builder import Model


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("per_class", [False, True])
def test_detection_post_process(draws, per_class, dtype):
    for draw in draws:
        model = Model()
        anchors, classes = draw.integer(1, 200), draw.integer(1, 5)
        # Among equal scores, the oracle's order of one box's classes is unspecified.
        reported = draw.integer(1, classes) if dtype == "float32" and not per_class else 1
        options = {
            "num_classes": classes,
            "max_detections": draw.integer(1, 20),
            "max_classes_per_detection": reported,
            "detections_per_class": draw.integer(1, 10),
            "use_regular_nms": per_class,
            "nms_score_threshold": draw.choice(0.0, 0.6, 0.95),
            "nms_iou_threshold": draw.choice(0.1, 0.5),
            "y_scale": 10.0,
            "x_scale": 9.0,
            "h_scale": 5.0,
            "w_scale": 4.0,
        }
        shapes = (1, anchors, 4), (1, anchors, classes + draw.flag()), (anchors, 4)
        if dtype == "uint8":
            scales = (0.03, 128), (1 / 256, 0), (1 / 256, 0)
            boxes, scores, priors = (draw.array(dtype, shape) for shape in shapes)
        else:
            scales = None, None, None
            boxes, scores, priors = (draw.random.random(shape, np.float32) for shape in shapes)
        inputs = [model.input(dtype, shapes[0], scales[0]), model.input(dtype, shapes[1], scales[1])]
        inputs.append(model.constant(priors, scales[2]))
        outputs = [model.output("float32") for _ in range(4)]
        model.op("TFLite_Detection_PostProcess", inputs, outputs, custom_options=flexbuffers.Dumps(options))

        expected = Oracle(model.to_bytes()).run(boxes, scores)
        # The oracle leaves the rows past the count as it found them.
        for array in expected[:3]:
            array[:, int(expected[3][0]) * reported :] = 0
        for label, runner in every_runner(model.to_bytes()):
            assert_same(runner.run(boxes, scores), expected, label)
