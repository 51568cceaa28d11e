//! How large buffers grow.

/// Makes room for `len` items in all, with an eighth to spare where doubling could waste half.
#[inline]
pub(crate) fn reserve<T>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() < len {
        buffer.reserve_exact(len + len / 8 + 64 - buffer.len());
    }
}

/// Makes a shorter `buffer` exactly `len` long.
pub(crate) fn extend<T: Default>(buffer: &mut Vec<T>, len: usize) {
    reserve(buffer, len);
    buffer.resize_with(len, T::default);
}

/// Makes `buffer` at least `len` long. It never shrinks, so nothing is filled in twice.
#[inline]
pub(crate) fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        fill(buffer, len);
    }
    buffer
}

#[cold]
fn fill<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    reserve(buffer, len);
    buffer.resize(buffer.capacity(), T::default());
}

/// An empty vector with the room of `buffer`, for items of the same size and alignment. It lets a
/// buffer of borrows last from tick to tick.
pub(crate) fn recycle<T, U>(mut buffer: Vec<T>) -> Vec<U> {
    const { assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() == align_of::<U>()) };
    buffer.clear();
    buffer.into_iter().map(|_| unreachable!("it is empty")).collect()
}
