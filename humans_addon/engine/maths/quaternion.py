"""Unit quaternions as `[..., 4]` arrays of w, x, y, z. Every function broadcasts; angles are radians."""

import numpy as np

from .arrays import FEW, Reals, cos_sin, cross, dot, length, unit, vectors

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def multiply(a: Reals, b: Reals) -> Reals:
    """The rotation `b` followed by `a`."""
    return _bilinear(a, b, _PRODUCT) if a.size + b.size < 2 * FEW else _multiplied(a, b)


def _multiplied(a: Reals, b: Reals) -> Reals:
    aw = a[..., 0]
    ax = a[..., 1]
    ay = a[..., 2]
    az = a[..., 3]
    bw = b[..., 0]
    bx = b[..., 1]
    by = b[..., 2]
    bz = b[..., 3]
    return vectors(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def inverse(q: Reals) -> Reals:
    return vectors(q[..., 0], -q[..., 1], -q[..., 2], -q[..., 3])


def relative(parent: Reals, child: Reals) -> Reals:
    """`child` as seen from `parent`."""
    if parent.size + child.size < 2 * FEW:
        return _bilinear(parent, child, _QUOTIENT)
    return _multiplied(inverse(parent), child)


def rotate(q: Reals, v: Reals) -> Reals:
    if q.ndim == 1:
        return (v.reshape(-1, 3) @ to_matrix(q).T).reshape(v.shape)
    if q.size + v.size < FEW:
        return v + (_bilinear(q, q, _TURNING).reshape(*q.shape[:-1], 3, 3) @ v[..., None])[..., 0]
    return _rotated(q, v)


def _rotated(q: Reals, v: Reals) -> Reals:
    """`v + w t + u x t`, with `t = 2 u x v`."""
    w = q[..., 0]
    x = q[..., 1]
    y = q[..., 2]
    z = q[..., 3]
    vx = v[..., 0]
    vy = v[..., 1]
    vz = v[..., 2]
    tx = 2 * (y * vz - z * vy)
    ty = 2 * (z * vx - x * vz)
    tz = 2 * (x * vy - y * vx)
    return vectors(y * tz - z * ty + w * tx + vx, z * tx - x * tz + w * ty + vy, x * ty - y * tx + w * tz + vz)


def _bilinear(a: Reals, b: Reals, table: Reals) -> Reals:
    """Sums of the 16 products of their components, weighted by a table's columns."""
    products = a[..., :, None] * b[..., None, :]
    return (products.reshape(-1, 16) @ table).reshape(*products.shape[:-2], table.shape[1])


def _turning() -> Reals:
    """The table of a rotation's matrix less the identity, by polarising that quadratic form."""
    plus, minus = (_rotated((_BASIS[:, None] + sign * _BASIS)[:, :, None], _AXES) for sign in (1, -1))
    return ((plus - minus) / 4).swapaxes(-1, -2).reshape(16, 9)


_AXES = np.eye(3)
_BASIS = np.eye(4)
_PRODUCT = _multiplied(_BASIS[:, None], _BASIS).reshape(16, 4)
_QUOTIENT = _multiplied(inverse(_BASIS)[:, None], _BASIS).reshape(16, 4)
_TURNING = _turning()


def normalised(q: Reals) -> Reals:
    return q / np.linalg.norm(q, axis=-1, keepdims=True)


def about(axis: Reals, angle: Reals | float) -> Reals:
    """The rotation by `angle` about the unit vector `axis`."""
    cosine, sine = cos_sin(0.5 * angle)
    return vectors(cosine, axis[..., 0] * sine, axis[..., 1] * sine, axis[..., 2] * sine)


def from_vector(v: Reals) -> Reals:
    """The rotation about `v` by its length."""
    return about(unit(v), length(v))


def to_vector(q: Reals) -> Reals:
    """The axis of `q` times its angle, the short way round."""
    angle = 2 * np.arctan2(length(q[..., 1:]), np.abs(q[..., 0]))
    return unit(q[..., 1:]) * np.copysign(angle, q[..., 0])[..., None]


def from_angles(roll: Reals | float, pitch: Reals | float, yaw: Reals | float) -> Reals:
    """Roll about X, then pitch about Y, then yaw about Z."""
    cr, sr = cos_sin(0.5 * roll)
    cp, sp = cos_sin(0.5 * pitch)
    cy, sy = cos_sin(0.5 * yaw)
    cc = cp * cy
    cs = cp * sy
    sc = sp * cy
    ss = sp * sy
    return vectors(cr * cc + sr * ss, sr * cc - cr * ss, cr * sc + sr * cs, cr * cs - sr * sc)


def between(a: Reals, b: Reals) -> Reals:
    """The shortest rotation that turns direction `a` into `b`; half a turn about some axis if they are opposite."""
    a, b = unit(a), unit(b)
    w, axis = 1 + dot(a, b), cross(a, b)
    if np.any(opposite := w < 1e-12):
        axis = np.where(opposite[..., None], cross(a, np.eye(3)[np.abs(a).argmin(-1)]), axis)
    return normalised(vectors(w, axis[..., 0], axis[..., 1], axis[..., 2]))


def slerp(a: Reals, b: Reals, share: Reals | float) -> Reals:
    return multiply(a, from_vector(to_vector(relative(a, b)) * np.asarray(share)[..., None]))


def nlerp(a: Reals, b: Reals, share: Reals) -> Reals:
    """Like `slerp`, but quicker, and not quite even in speed."""
    nearer = np.copysign(share, (a * b).sum(-1))
    return normalised(a * (1 - share[..., None]) + b * nearer[..., None])


def twist(q: Reals, axis: Reals) -> Reals:
    """The angle that `q` turns about the unit vector `axis`, once its swing is taken away."""
    return 2 * np.arctan2(dot(q[..., 1:], axis) * np.copysign(1, q[..., 0]), np.abs(q[..., 0]))


def to_matrix(q: Reals) -> Reals:
    if q.size < 2 * FEW:
        return _bilinear(q, q, _TURNING).reshape(*q.shape[:-1], 3, 3) + _AXES
    w = q[..., 0]
    x = q[..., 1]
    y = q[..., 2]
    z = q[..., 3]
    xx = x * x
    yy = y * y
    zz = z * z
    xy = x * y
    xz = x * z
    yz = y * z
    wx = w * x
    wy = w * y
    wz = w * z
    halves = vectors(0.5 - yy - zz, xy - wz, xz + wy, xy + wz, 0.5 - xx - zz, yz - wx, xz - wy, yz + wx, 0.5 - xx - yy)
    return (2 * halves).reshape(*q.shape[:-1], 3, 3)


def from_matrix(m: Reals) -> Reals:
    """The quaternion of a `[..., 3, 3]` rotation matrix."""
    xx = m[..., 0, 0]
    yy = m[..., 1, 1]
    zz = m[..., 2, 2]
    wx = m[..., 2, 1] - m[..., 1, 2]
    wy = m[..., 0, 2] - m[..., 2, 0]
    wz = m[..., 1, 0] - m[..., 0, 1]
    xy = m[..., 0, 1] + m[..., 1, 0]
    xz = m[..., 0, 2] + m[..., 2, 0]
    yz = m[..., 1, 2] + m[..., 2, 1]
    # Each row is the quaternion times one of its own components: the largest loses the least precision.
    diagonal = vectors(1 + xx + yy + zz, 1 + xx - yy - zz, 1 - xx + yy - zz, 1 - xx - yy + zz)
    rows = [
        vectors(diagonal[..., 0], wx, wy, wz),
        vectors(wx, diagonal[..., 1], xy, xz),
        vectors(wy, xy, diagonal[..., 2], yz),
        vectors(wz, xz, yz, diagonal[..., 3]),
    ]
    return normalised(np.choose(diagonal.argmax(-1)[..., None], rows))


def continuous(q: Reals) -> Reals:
    """`q` with signs chosen so that neighbours along the first axis never flip."""
    flips = np.where((q[1:] * q[:-1]).sum(-1) < 0, -1.0, 1.0)
    return np.concatenate([q[:1], q[1:] * np.cumprod(flips, axis=0)[..., None]])


def to_transform(q: Reals, shift: Reals) -> Reals:
    """`[..., 4, 4]` matrices that turn and then shift."""
    matrices = np.zeros((*np.broadcast_shapes(q.shape[:-1], shift.shape[:-1]), 4, 4))
    matrices[..., :3, :3] = to_matrix(q)
    matrices[..., :3, 3] = shift
    matrices[..., 3, 3] = 1
    return matrices


def of_transform(matrix: Reals) -> Reals:
    """The rotation of `[..., 4, 4]` matrices with a uniform scale."""
    axes = matrix[..., :3, :3]
    return from_matrix(axes / np.linalg.norm(axes, axis=-2, keepdims=True))


def of_axes(matrix: Reals) -> Reals:
    """The rotation of matrices with any scale and shear. Y runs along a bone, so it is the axis to keep."""
    y = unit(matrix[..., :3, 1].astype(float))
    z = unit(cross(matrix[..., :3, 0].astype(float), y))
    return from_matrix(np.stack([cross(y, z), y, z], axis=-1))


def apart(a: Reals, b: Reals) -> Reals:
    """The angle from one rotation to the other."""
    return length(to_vector(relative(a, b)))
