"""Attaches metadata to a model, with the field numbers of TFLite's metadata schema."""

import io
import zipfile

import flatbuffers
import numpy as np
from tensorflow.lite.python import schema_py_generated as schema


def with_metadata(model, means, deviations, labels):
    """The model's file, with a normalization for its first input and labels for its first output."""
    builder = flatbuffers.Builder()

    def table(offsets, **small):
        builder.StartObject(8)
        for slot, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
        for slot, value in small.values():
            builder.PrependInt8Slot(slot, value, 0)
        return builder.EndObject()

    def one(offset):
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    numbers = [builder.CreateNumpyVector(np.float32(values)) for values in (means, deviations)]
    image = table({4: one(table({1: table(dict(enumerate(numbers)))}, kind=(0, 1)))})
    scores = table({6: one(table({0: builder.CreateString("labels.txt")}, purpose=(2, 2)))})
    builder.Finish(table({3: one(table({2: one(image), 3: one(scores)}))}), b"M001")

    buffer, entry = schema.BufferT(), schema.MetadataT()
    buffer.data = np.frombuffer(builder.Output(), np.uint8)
    entry.name, entry.buffer = "TFLITE_METADATA", len(model.model.buffers)
    model.model.buffers.append(buffer)
    model.model.metadata = [entry]
    file = io.BytesIO(model.to_bytes())
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("labels.txt", labels)
    return file.getvalue()
