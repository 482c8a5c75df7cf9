//! Typed indices into an Asset's lists. Items are only ever appended, so an id stays valid.

use std::ops::{Index, IndexMut};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);

        id!(@index $name, Vec<T>);
        id!(@index $name, [T]);
    };
    (@index $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;
            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0]
            }
        }
    };
}

id!(
    /// Index of a node, in the Asset or in any list with one entry per node.
    NodeId
);
id!(
    /// Index of a mesh.
    MeshId
);
id!(
    /// Index of a skin.
    SkinId
);
id!(
    /// Index of a material.
    MaterialId
);
id!(
    /// Index of a texture.
    TextureId
);
id!(
    /// Index of a texture sampler.
    SamplerId
);
id!(
    /// Index of an image.
    ImageId
);
