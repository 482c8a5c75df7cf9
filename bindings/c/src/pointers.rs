//! From the caller's pointers to references. Each must be null, or valid as the header asks.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use crate::status::{Failure, Outcome, RcsfStatus, guarded};

fn null(name: &str) -> Failure {
    Failure::misuse(RcsfStatus::NullPointer, format!("{name} is null"))
}

/// A name in a file may hold a zero byte, which would end the text.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub unsafe fn borrowed<'a, T>(pointer: *const T, name: &str) -> Outcome<&'a T> {
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

pub unsafe fn changed<'a, T>(pointer: *mut T, name: &str) -> Outcome<&'a mut T> {
    unsafe { pointer.as_mut() }.ok_or_else(|| null(name))
}

/// A place for a result, which need hold nothing yet.
pub unsafe fn slot<'a, T>(pointer: *mut T, name: &str) -> Outcome<&'a mut MaybeUninit<T>> {
    unsafe { changed(pointer.cast(), name) }
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    unsafe { borrowed(pointer, name) }?;
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Failure::invalid(format!("{name} is not UTF-8")))
}

pub unsafe fn list<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if pointer.is_null() {
        return Err(null(name));
    } else if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::invalid(format!("{name} cannot have {count} items")));
    }
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// The first `needed` places of a buffer.
pub unsafe fn room<'a, T>(
    pointer: *mut T,
    capacity: usize,
    needed: usize,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    if pointer.is_null() {
        return Err(null("out"));
    } else if capacity < needed {
        let cause = format!("out has room for {capacity} items, and {needed} are needed");
        return Err(Failure::misuse(RcsfStatus::ShortBuffer, cause));
    }
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer.cast(), needed) })
}

pub fn fill<T>(room: &mut [MaybeUninit<T>], items: impl IntoIterator<Item = T>) {
    for (place, item) in room.iter_mut().zip(items) {
        place.write(item);
    }
}

/// The body of a function that gives a value.
pub unsafe fn give<T>(out: *mut T, value: impl FnOnce() -> Outcome<T>) -> RcsfStatus {
    guarded(|| {
        unsafe { slot(out, "out") }?.write(value()?);
        Ok(())
    })
}

/// The body of a function that gives the caller an object, or null if it fails.
pub unsafe fn create<T>(out: *mut *mut T, make: impl FnOnce() -> Outcome<T>) -> RcsfStatus {
    guarded(|| {
        let out = unsafe { slot(out, "out") }?.write(std::ptr::null_mut());
        *out = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

/// Takes back what [`create`] gave.
pub unsafe fn destroy<T>(object: *mut T) {
    if !object.is_null() {
        drop(unsafe { Box::from_raw(object) });
    }
}
