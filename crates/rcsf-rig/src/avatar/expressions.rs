//! Binds VRM's preset expressions to morph targets that have the usual names.

use rcsf_motion::FaceShapes;
use rcsf_scene::{Asset, Code, Expression, ExpressionShape, Report};

const BOUND: Code = Code::assumed("expressions-bound");

/// Each preset, and for a vowel that no one shape can stand in for, the ARKit shapes that make it together.
const PRESETS: [(&str, &[(&str, f32)]); 18] = [
    ("happy", &[]),
    ("angry", &[]),
    ("sad", &[]),
    ("relaxed", &[]),
    ("surprised", &[]),
    ("aa", &[]),
    ("ih", &[("jawOpen", 0.15), ("mouthStretch", 0.6)]),
    ("ou", &[]),
    ("ee", &[("jawOpen", 0.4), ("mouthStretch", 0.4)]),
    ("oh", &[]),
    ("blink", &[]),
    ("blinkLeft", &[]),
    ("blinkRight", &[]),
    ("lookUp", &[]),
    ("lookDown", &[]),
    ("lookLeft", &[]),
    ("lookRight", &[]),
    ("neutral", &[]),
];

/// Gives an Asset the presets that its morph targets can make, unless its author has bound any expression.
pub fn bind_expressions(asset: &mut Asset, report: &mut Report) {
    if asset.expressions.iter().any(Expression::is_bound) {
        return;
    }
    let face = FaceShapes::of(asset);
    let mixed = |&(name, share): &(&str, f32)| {
        face.exactly(name)
            .into_iter()
            .map(move |shape| ExpressionShape { weight: shape.weight * share, ..shape })
    };
    let presets = PRESETS.iter().map(|&(name, mix)| {
        let own = Some(face.nearest(name)).filter(|shapes| !shapes.is_empty());
        let shapes = own.unwrap_or_else(|| mix.iter().flat_map(mixed).collect());
        Expression { name: name.to_owned(), shapes, ..Expression::default() }
    });
    let bound: Vec<Expression> = presets.filter(Expression::is_bound).collect();
    if bound.is_empty() {
        return;
    }
    let names: Vec<&str> = bound.iter().map(|expression| expression.name.as_str()).collect();
    report.add(
        BOUND,
        format!("expressions were bound by the names of its morph targets: {}", names.join(", ")),
    );
    asset.expressions.retain(|empty| !names.contains(&empty.name.as_str()));
    asset.expressions.extend(bound);
}
