//! Which samples a triangle or a line covers.

use glam::{DVec2, Vec3, Vec3A};

/// Calls `visit` with the index of each covered sample of a grid, and the share of each corner there.
/// Only the corners' X and Y count. Triangles that share an edge leave no gap and cover no sample twice.
#[inline]
pub(crate) fn fill(corners: [Vec3; 3], width: usize, height: usize, mut visit: impl FnMut(usize, Vec3A)) {
    let [a, b, c] = corners;
    let point = |corner: Vec3| DVec2::new(f64::from(corner.x), f64::from(corner.y));
    let (a, b, c) = (point(a), point(b), point(c));
    let area = (b - a).perp_dot(c - a);
    if !area.is_normal() {
        return;
    }
    let (upper, lower) = if a.y <= b.y { (a, b) } else { (b, a) };
    let (top, middle, bottom) = match c.y {
        y if y < upper.y => (c, upper, lower),
        y if y < lower.y => (upper, c, lower),
        _ => (upper, lower, c),
    };

    // How the shares of the second and third corners grow across and down the grid.
    let (second, third) = ((a - c).perp() / area, (b - a).perp() / area);
    for row in first_sample(top.y, height)..first_sample(bottom.y, height) {
        let y = row as f64 + 0.5;
        let crossing = |from: DVec2, to: DVec2| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        let long = crossing(top, bottom);
        let short = if y < middle.y { crossing(top, middle) } else { crossing(middle, bottom) };
        for column in first_sample(long.min(short), width)..first_sample(long.max(short), width) {
            let offset = DVec2::new(column as f64 + 0.5, y) - a;
            let (second, third) = (second.dot(offset) as f32, third.dot(offset) as f32);
            visit(row * width + column, Vec3A::new(1.0 - second - third, second, third));
        }
    }
}

/// Calls `visit` with the index of the samples along a line, and the line's Z there.
pub(crate) fn trace(from: Vec3, to: Vec3, width: usize, height: usize, mut visit: impl FnMut(usize, f32)) {
    let steps = ((to - from).truncate().abs().max_element() as usize).min(width + height) + 1;
    for step in 0..=steps {
        let point = from.lerp(to, step as f32 / steps as f32);
        if (0.0..width as f32).contains(&point.x) && (0.0..height as f32).contains(&point.y) {
            visit(point.y as usize * width + point.x as usize, point.z);
        }
    }
}

/// The first of `count` samples whose centre is past `edge`.
#[inline]
fn first_sample(edge: f64, count: usize) -> usize {
    ((edge + 0.5) as usize).min(count)
}
