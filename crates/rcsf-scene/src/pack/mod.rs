//! Values as bytes and back, exactly, to pass between processes of one version of rcsf.
//!
//! It is not serde, for two reasons: what an `Arc` shares must stay shared, since writers store such data once, and
//! several types already serialise as their part of a report, which leaves things out.

mod basics;
mod scene;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;

/// What can be packed. [`pack_structs`](crate::pack_structs) and [`pack_enums`](crate::pack_enums) implement it.
pub trait Pack: Sized {
    /// Appends it.
    fn pack(&self, to: &mut Packer);
    /// Takes the next value. `None` if the bytes are not one.
    fn unpack(from: &mut Unpacker<'_>) -> Option<Self>;
}

/// The bytes so far.
#[derive(Default)]
pub struct Packer {
    /// All that has been packed.
    pub bytes: Vec<u8>,
    /// The number of each shared value that has been packed, by its type and address.
    shared: HashMap<(TypeId, *const ()), usize>,
}

impl Packer {
    /// Appends bytes with their count.
    pub fn block(&mut self, bytes: &[u8]) {
        bytes.len().pack(self);
        self.bytes.extend_from_slice(bytes);
    }

    fn list<'a, T: Pack + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        items.len().pack(self);
        items.for_each(|item| item.pack(self));
    }

    /// Appends the number of a value that has been packed before, or else its content.
    fn share<T: ?Sized + 'static>(&mut self, value: &Arc<T>, content: impl FnOnce(&mut Self)) {
        let key = (TypeId::of::<T>(), Arc::as_ptr(value).cast());
        let number = self.shared.get(&key).copied();
        number.pack(self);
        if number.is_none() {
            content(self);
            self.shared.insert(key, self.shared.len());
        }
    }
}

/// The bytes that are left.
pub struct Unpacker<'a> {
    rest: &'a [u8],
    shared: Vec<Box<dyn Any>>,
}

impl<'a> Unpacker<'a> {
    /// Starts at the first of these.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, shared: Vec::new() }
    }

    /// Takes what [`Packer::block`] appended.
    pub fn block(&mut self) -> Option<&'a [u8]> {
        let count = usize::unpack(self)?;
        self.rest.split_off(..count)
    }

    /// The same as text.
    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.block()?).ok()
    }

    fn list<T: Pack, List: FromIterator<T>>(&mut self) -> Option<List> {
        (0..usize::unpack(self)?).map(|_| T::unpack(self)).collect()
    }

    fn share<T: ?Sized + 'static>(
        &mut self,
        content: impl FnOnce(&mut Self) -> Option<Arc<T>>,
    ) -> Option<Arc<T>> {
        if let Some(number) = Option::<usize>::unpack(self)? {
            return self.shared.get(number)?.downcast_ref().cloned();
        }
        let value = content(self)?;
        self.shared.push(Box::new(value.clone()));
        Some(value)
    }
}

/// Implements [`Pack`] for structs. Every field must be listed, so a new one cannot be forgotten.
#[macro_export]
macro_rules! pack_structs {
    ($($name:ident { $($field:ident),* $(,)? })*) => {$(
        impl $crate::Pack for $name {
            fn pack(&self, to: &mut $crate::Packer) {
                let Self { $($field),* } = self;
                $($crate::Pack::pack($field, to);)*
            }

            fn unpack(from: &mut $crate::Unpacker<'_>) -> Option<Self> {
                Some(Self { $($field: $crate::Pack::unpack(from)?),* })
            }
        }
    )*};
}

/// Implements [`Pack`] for enums, given a pattern for each variant.
#[macro_export]
macro_rules! pack_enums {
    ($($name:ident { $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)? })*) => {$(
        impl $crate::Pack for $name {
            fn pack(&self, to: &mut $crate::Packer) {
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        to.block(stringify!($variant).as_bytes());
                        $($($crate::Pack::pack($item, to);)*)?
                        $($($crate::Pack::pack($field, to);)*)?
                    }
                )*}
            }

            fn unpack(from: &mut $crate::Unpacker<'_>) -> Option<Self> {
                match from.text()? {
                    $(stringify!($variant) => {
                        $($(let $item = $crate::Pack::unpack(from)?;)*)?
                        $($(let $field = $crate::Pack::unpack(from)?;)*)?
                        Some(Self::$variant $(($($item),*))? $({ $($field),* })?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

/// Implements [`Pack`] for types by way of another: `Type as Other: to the other, and perhaps back`.
#[macro_export]
macro_rules! pack_through {
    ($($name:ty as $other:ty: $there:expr, $back:expr;)*) => {$(
        impl $crate::Pack for $name {
            fn pack(&self, to: &mut $crate::Packer) {
                let there: fn(&Self) -> $other = $there;
                $crate::Pack::pack(&there(self), to);
            }

            fn unpack(from: &mut $crate::Unpacker<'_>) -> Option<Self> {
                let back: fn($other) -> Option<Self> = $back;
                back($crate::Pack::unpack(from)?)
            }
        }
    )*};
}
