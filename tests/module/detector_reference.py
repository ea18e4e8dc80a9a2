"""What the networks' authors describe, in NumPy and ONNX Runtime. It shares nothing with the product."""

import cv2
import numpy as np
import onnxruntime


def session_of(model):
    return onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])


def run(session, image):
    name = session.get_inputs()[0].name
    return session.run(None, {name: np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32)})


def iou(box, others):
    corner = np.maximum(box[:2], others[:, :2])
    far = np.minimum(box[:2] + box[2:4], others[:, :2] + others[:, 2:4])
    shared = np.prod(np.clip(far - corner, 0, None), axis=1)
    return shared / (box[2] * box[3] + others[:, 2] * others[:, 3] - shared)


def suppressed(rows, overlap):
    """A row is x, y, width, height, score and class, and then any points."""
    rows = rows[np.argsort(-rows[:, 4], kind="stable")]
    kept = []
    while len(rows):
        kept.append(rows[0])
        rows = rows[1:][(rows[1:, 5] != rows[0, 5]) | (iou(rows[0], rows[1:]) <= overlap)]
    return np.array(kept).reshape(-1, rows.shape[1])


def clipped(rows, image):
    size = image.shape[1::-1]
    far = np.clip(rows[:, :2] + rows[:, 2:4], 0, size)
    rows[:, :2] = np.clip(rows[:, :2], 0, size)
    rows[:, 2:4] = far - rows[:, :2]
    return rows[(rows[:, 2:4] > 0).all(axis=1)]


def cells_of(width, height, stride):
    columns, rows = np.meshgrid(np.arange(width // stride), np.arange(height // stride))
    return np.stack([columns.ravel(), rows.ravel()], axis=1)


def letterbox(image, side, centred, step=None):
    height, width = image.shape[:2]
    ratio = min(side / width, side / height)
    whole = round if centred else lambda length: int(length + 1e-6)
    inner = np.array([whole(width * ratio), whole(height * ratio)])
    spare = (side - inner) % (step or side + 1)
    pad = spare // 2 if centred else spare * 0
    canvas = np.full((*(inner + spare)[::-1], 3), 114, np.uint8)
    canvas[pad[1] : pad[1] + inner[1], pad[0] : pad[0] + inner[0]] = cv2.resize(image, inner)
    return canvas, pad, inner / (width, height)


def yolo(session, image, layout, side, threshold, overlap, keypoints=0, step=None):
    is_yolox = layout.startswith("yolox")
    canvas, pad, scale = letterbox(image, side, not is_yolox, step)
    rows = run(session, canvas if is_yolox else canvas[..., ::-1] / 255)[0][0].astype(float)
    if layout == "yolov8":
        rows = np.insert(rows.T, 4, 1, axis=1)
    if layout == "yolox":
        cells = [cells_of(side, side, stride) for stride in (8, 16, 32)]
        strides = np.repeat([8, 16, 32], [len(each) for each in cells])[:, None]
        rows[:, :2] = (rows[:, :2] + np.concatenate(cells)) * strides
        rows[:, 2:4] = np.exp(rows[:, 2:4]) * strides
    first_point = rows.shape[1] - 3 * keypoints
    scores = rows[:, 4:5] * rows[:, 5:first_point]
    points = rows[:, first_point:].reshape(len(rows), keypoints, 3)
    points[..., :2] = (points[..., :2] - pad) / scale
    boxes = [(rows[:, :2] - rows[:, 2:4] / 2 - pad) / scale, rows[:, 2:4] / scale]
    rows = np.column_stack([*boxes, scores.max(axis=1), scores.argmax(axis=1), points.reshape(len(rows), -1)])
    covered = clipped(np.column_stack([rows[:, :4], np.arange(len(rows))]), image)[:, 4].astype(int)
    rows = rows[covered]
    return clipped(suppressed(rows[rows[:, 4] >= threshold], overlap), image)


def yunet(session, image, threshold, overlap):
    """At the image's own size alone."""
    padded = np.pad(image, ((0, -image.shape[0] % 32), (0, -image.shape[1] % 32), (0, 0)))
    outputs = dict(zip([each.name for each in session.get_outputs()], run(session, padded), strict=True))
    found = []
    for stride in (8, 16, 32):
        cls, obj, box, points = (outputs[f"{part}_{stride}"][0] for part in ("cls", "obj", "bbox", "kps"))
        cells = cells_of(padded.shape[1], padded.shape[0], stride)
        size = np.exp(box[:, 2:]) * stride
        corner = (box[:, :2] + cells) * stride - size / 2
        found.append(np.hstack([corner, size, np.sqrt(cls * obj), 0 * cls, (points + np.tile(cells, 5)) * stride]))
    rows = np.concatenate(found)
    rows = rows[clipped(np.column_stack([rows[:, :4], np.arange(len(rows))]), image)[:, 4].astype(int)]
    return clipped(suppressed(rows[rows[:, 4] >= threshold], overlap), image)


def square_around(image, box, side):
    """Gives the crop, and the corner and the length that it has in the image."""
    x, y, width, height = box
    length = 1.25 * max(width, height)
    corner = np.array([x + (width - length) / 2, y + (height - length) / 2])
    places = corner + (np.arange(side)[:, None] + 0.5) * length / side
    xs, ys = np.meshgrid(places[:, 0], places[:, 1])
    maps = [(each - 0.5).astype(np.float32) for each in (xs, ys)]
    crop = cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    crop[(xs < 0) | (ys < 0) | (xs > image.shape[1]) | (ys > image.shape[0])] = 0
    return crop, corner, length


def movenet(session, image, box):
    """From the trunk. Each keypoint is an x, a y and a score."""
    crop, corner, length = square_around(image, box, session.get_inputs()[0].shape[2])
    centres, heat, offsets, regression = (each[0] for each in run(session, crop[..., ::-1] / 127.5 - 1))
    cells = heat.shape[1]
    ys, xs = np.mgrid[:cells, :cells]

    def best(values, y, x):
        return np.unravel_index(np.argmax(values / (np.hypot(ys - y, xs - x) + 1.8)), values.shape)

    centre_y, centre_x = best(centres[0], cells // 2, cells // 2)
    keypoints = []
    for k in range(17):
        down, across = regression[2 * k : 2 * k + 2, centre_y, centre_x]
        y, x = best(heat[k], centre_y + down, centre_x + across)
        place = np.array([x + offsets[2 * k + 1, y, x], y + offsets[2 * k, y, x]]) / cells
        keypoints.append([*(corner + place * length), heat[k, y, x]])
    return np.array(keypoints)
