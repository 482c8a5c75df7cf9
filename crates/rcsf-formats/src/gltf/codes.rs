//! glTF's codes and names, and how the elements of an accessor lie in memory.

use rcsf_scene::{AlphaMode, Interpolation, Wrap};

// Each table is in the order of its enum's variants.
pub(super) const ALPHA_MODES: [(AlphaMode, &str); 3] =
    [(AlphaMode::Opaque, "OPAQUE"), (AlphaMode::Mask, "MASK"), (AlphaMode::Blend, "BLEND")];
pub(super) const WRAPS: [(Wrap, usize); 3] =
    [(Wrap::Repeat, 10497), (Wrap::Mirror, 33648), (Wrap::Clamp, 33071)];
pub(super) const INTERPOLATIONS: [(Interpolation, &str); 3] = [
    (Interpolation::Step, "STEP"),
    (Interpolation::Linear, "LINEAR"),
    (Interpolation::CubicSpline, "CUBICSPLINE"),
];

/// The type of one number. The discriminants are glTF's `componentType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    /// Not in glTF, but Draco streams and some exporters use it.
    I32 = 5124,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    pub fn from_code(code: usize) -> Option<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::U32, Self::F32];
        all.into_iter().find(|&component| component as usize == code)
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }
}

/// An accessor's `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub name: &'static str,
    pub columns: usize,
    pub rows: usize,
}

const fn shape(name: &'static str, columns: usize, rows: usize) -> Shape {
    Shape { name, columns, rows }
}

impl Shape {
    pub const SCALAR: Self = shape("SCALAR", 1, 1);
    pub const VEC2: Self = shape("VEC2", 1, 2);
    pub const VEC3: Self = shape("VEC3", 1, 3);
    pub const VEC4: Self = shape("VEC4", 1, 4);
    pub const MAT4: Self = shape("MAT4", 4, 4);
    pub const ALL: [Self; 7] = [
        Self::SCALAR,
        Self::VEC2,
        Self::VEC3,
        Self::VEC4,
        shape("MAT2", 2, 2),
        shape("MAT3", 3, 3),
        Self::MAT4,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|shape| shape.name == name)
    }

    /// Numbers in one element.
    pub fn width(self) -> usize {
        self.columns * self.rows
    }

    /// Bytes in one element. Each column of a matrix is padded to a multiple of four.
    pub fn bytes(self, component: Component) -> usize {
        let column = self.rows * component.bytes();
        if self.columns == 1 { column } else { self.columns * column.next_multiple_of(4) }
    }
}
