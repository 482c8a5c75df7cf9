//! Follows the connections of a shader's inputs.

use rcsf_scene::{Extra, Wrap};

use crate::import::materials::texture_transform;
use crate::usd::stage::Prim;

/// Node graphs pass a value through a few interfaces. A longer chain is a loop.
const MOST_HOPS: usize = 32;

/// Where a value comes from: a shader's output, or an attribute that holds it.
pub(super) struct Input<'a> {
    pub prim: Prim<'a>,
    pub attribute: String,
}

impl<'a> Input<'a> {
    pub fn of(prim: Prim<'a>, attribute: &str) -> Self {
        let mut found = Self { prim, attribute: attribute.to_owned() };
        let mut next = prim.connection(attribute);
        for _ in 0..MOST_HOPS {
            let Some((prim, attribute)) = next else { break };
            next = prim.connection(&attribute);
            // An interface with no value leaves the last one standing.
            if prim.type_name() == "Shader" || prim.attribute(&attribute).is_some() {
                found = Self { prim, attribute };
            }
        }
        found
    }

    /// The kind of shader whose output it is.
    pub fn shader(&self) -> Option<&'a str> {
        self.prim.word("info:id").filter(|_| !self.attribute.starts_with("inputs:"))
    }

    /// Whether it is the output of a shader of this kind, or of its MaterialX twin.
    pub fn is(&self, kind: &str) -> bool {
        self.shader().is_some_and(|id| id.trim_start_matches("ND_").starts_with(kind))
    }

    pub fn numbers<const N: usize>(&self) -> Option<[f64; N]> {
        let numbers = self.prim.numbers(&self.attribute).first_chunk().copied();
        numbers.filter(|numbers: &[f64; N]| numbers.iter().all(|number| number.is_finite()))
    }

    pub fn word(&self) -> Option<&'a str> {
        self.prim.word(&self.attribute)
    }

    /// An input of the shader whose output it is.
    pub fn input(&self, name: &str) -> Self {
        Self::of(self.prim, &format!("inputs:{name}"))
    }

    /// Of a texture: the place of its one channel in RGBA, or zero.
    pub fn channel(&self) -> usize {
        ["outputs:g", "outputs:b", "outputs:a"]
            .iter()
            .position(|&name| name == self.attribute)
            .map_or(0, |place| place + 1)
    }

    /// Of a texture: what multiplies its channels.
    pub fn scale(&self) -> [f64; 4] {
        self.input("scale").numbers().unwrap_or([1.0; 4])
    }

    /// Of a texture.
    pub fn wrap(&self) -> [Wrap; 2] {
        ["wrapS", "wrapT"].map(|name| match self.input(name).word() {
            Some("mirror") => Wrap::Mirror,
            Some("clamp" | "black") => Wrap::Clamp,
            _ => Wrap::Repeat,
        })
    }

    /// Of a texture: the primvar that holds its coordinates, and their change as `KHR_texture_transform`.
    pub fn coordinates(&self) -> (&'a str, Extra) {
        let (mut source, mut extra) = (self.input("st"), Extra::new());
        if source.is("UsdTransform2d") {
            let [angle] = source.input("rotation").numbers().unwrap_or([0.0]).map(f64::to_radians);
            let scale = source.input("scale").numbers().unwrap_or([1.0; 2]);
            let shift = source.input("translation").numbers().unwrap_or([0.0; 2]);
            if (angle, scale, shift) != (0.0, [1.0; 2], [0.0; 2]) {
                extra = texture_transform(shift, angle, scale);
            }
            source = source.input("in");
        }
        (source.input("varname").word().unwrap_or("st"), extra)
    }
}
