//! Small pieces of vector geometry and statistics.

use glam::{DMat3, DQuat, DVec3};

/// The angle between two vectors in degrees, and 0 if either has no length.
pub fn degrees_between(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// The shortest turn from one direction to another. No turn if either has no length.
pub fn arc(from: DVec3, to: DVec3) -> DQuat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else { return DQuat::IDENTITY };
    // Unlike glam's, this does not round a very small turn down to none.
    match (from + to).try_normalize().filter(|_| from.dot(to) > -1.0 + 1e-12) {
        Some(half_way) => DQuat::from_vec4(from.cross(half_way).extend(from.dot(half_way))),
        None => DQuat::from_vec4(from.any_orthonormal_vector().extend(0.0)),
    }
}

/// The turn that takes `from[0]` along `to[0]` and brings `from[1]` as near `to[1]` as it can.
/// The shortest turn, if the second direction says nothing of the roll.
pub fn align(from: [DVec3; 2], to: [DVec3; 2]) -> DQuat {
    let frame = |[main, second]: [DVec3; 2]| {
        let main = main.try_normalize()?;
        let third =
            Some(main.cross(second.try_normalize()?)).filter(|third| third.length() > 1e-6)?.normalize();
        Some(DQuat::from_mat3(&DMat3::from_cols(main, third.cross(main), third)))
    };
    frame(from)
        .zip(frame(to))
        .map_or_else(|| arc(from[0], to[0]), |(from, to)| (to * from.conjugate()).normalize())
}

/// How far along the line from `start` to `end` a point lies, from 0 to 1 between them.
pub fn fraction_along(point: DVec3, start: DVec3, end: DVec3) -> f64 {
    (point - start).dot(end - start) / start.distance_squared(end).max(f64::MIN_POSITIVE)
}

/// The distance from a point to the nearest point between `start` and `end`.
pub fn distance_to_segment(point: DVec3, start: DVec3, end: DVec3) -> f64 {
    point.distance(start.lerp(end, fraction_along(point, start, end).clamp(0.0, 1.0)))
}

/// The least and the greatest corner of the box around some points.
pub fn bounds(points: impl Iterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points.map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The mean, or 0 of no numbers.
pub fn mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        numbers.into_iter().fold((0.0, 0.0), |(sum, count), number| (sum + number, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The number that `share` of the numbers lie below, from 0 to 1.
pub fn quantile(mut numbers: Vec<f64>, share: f64) -> Option<f64> {
    let place = (numbers.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*numbers.select_nth_unstable_by(place, f64::total_cmp).1)
}

/// The middle number, and the greater of two middle ones.
pub fn median(numbers: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(numbers.into_iter().collect(), 0.5)
}

/// The item with the highest score, and the first of equals.
pub fn best_by<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item)).filter(|(score, _)| !score.is_nan());
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
