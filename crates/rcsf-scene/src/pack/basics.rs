//! Packing of numbers, text and containers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::{Pack, Packer, Unpacker};

macro_rules! pack_numbers {
    ($($number:ty),*) => {$(
        impl Pack for $number {
            #[inline]
            fn pack(&self, to: &mut Packer) {
                to.bytes.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
                let (bytes, rest) = from.rest.split_first_chunk()?;
                from.rest = rest;
                Some(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}

pack_numbers!(u8, u16, u32, u64, f32, f64);

crate::pack_through! {
    usize as u64: |&number| number as u64, |number| number.try_into().ok();
    bool as u8: |&flag| flag.into(), |number| Some(number != 0);
    String as Vec<u8>: |text| text.as_bytes().to_vec(), |bytes| String::from_utf8(bytes).ok();
    &'static str as String: |&name| name.to_owned(), |name| Some(interned(name));
}

/// Such names are the program's own constants, and so are few.
fn interned(name: String) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
    names.insert(name);
    name
}

impl<T: Pack> Pack for Option<T> {
    fn pack(&self, to: &mut Packer) {
        self.is_some().pack(to);
        self.iter().for_each(|value| value.pack(to));
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        if bool::unpack(from)? { T::unpack(from).map(Some) } else { Some(None) }
    }
}

impl<A: Pack, B: Pack> Pack for (A, B) {
    fn pack(&self, to: &mut Packer) {
        self.0.pack(to);
        self.1.pack(to);
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        Some((A::unpack(from)?, B::unpack(from)?))
    }
}

impl<T: Pack, const N: usize> Pack for [T; N] {
    fn pack(&self, to: &mut Packer) {
        self.iter().for_each(|item| item.pack(to));
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        let items = [(); N].map(|()| T::unpack(from));
        items.iter().all(Option::is_some).then(|| items.map(|item| item.expect("all are there")))
    }
}

impl<T: Pack> Pack for Vec<T> {
    fn pack(&self, to: &mut Packer) {
        to.list(self.iter());
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        from.list()
    }
}

impl<T: Pack + Ord> Pack for BTreeSet<T> {
    fn pack(&self, to: &mut Packer) {
        to.list(self.iter());
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        from.list()
    }
}

impl<K: Pack + Ord, V: Pack> Pack for BTreeMap<K, V> {
    fn pack(&self, to: &mut Packer) {
        self.len().pack(to);
        for (key, value) in self {
            key.pack(to);
            value.pack(to);
        }
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        from.list::<(K, V), _>()
    }
}

impl<T: Pack + 'static> Pack for Arc<T> {
    fn pack(&self, to: &mut Packer) {
        to.share(self, |to| T::pack(self, to));
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        from.share(|from| T::unpack(from).map(Arc::new))
    }
}

impl<T: Pack + 'static> Pack for Arc<[T]> {
    fn pack(&self, to: &mut Packer) {
        to.share(self, |to| to.list(self.iter()));
    }

    fn unpack(from: &mut Unpacker<'_>) -> Option<Self> {
        from.share(Unpacker::list::<T, Self>)
    }
}
